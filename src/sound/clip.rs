//! Reading WAV, FLAC, Ogg Vorbis and MP3, at any rate and with any channels.

use std::f64::consts::PI;
use std::path::Path;

use rayon::prelude::*;
use symphonia::core::errors::Error as Fault;
use symphonia::core::formats::TrackType;
use symphonia::core::io::MediaSourceStream;

use super::{RATE, Sample};
use crate::diag::{Error, Result};
use crate::limits;

/// The resampler's filter has this many zero crossings on each side, and this many steps to each.
const CROSSINGS: usize = 16;
const STEPS: usize = 256;

#[derive(Default)]
pub struct Clip(pub Vec<Sample>);

/// With more than two channels, the first two are left and right, and both get the rest.
fn stereo(channels: &[f32]) -> Sample {
    let rest = channels.iter().skip(2).sum::<f32>() * 0.5;
    [channels[0] + rest, channels[channels.len().min(2) - 1] + rest]
        .map(|value| if value.is_finite() { value } else { 0.0 })
}

impl Clip {
    /// Reads at most the first `seconds` of the file.
    pub fn read(path: &Path, seconds: f64) -> Result<Self> {
        let file = std::fs::File::open(path).map_err(|cause| Error::io("read", path, &cause))?;
        let unreadable = |cause: Fault| {
            Error::new(
                format!("{} is not a sound that millpond can read: {cause}", path.display()),
                "save it anew as WAV, FLAC, Ogg Vorbis or MP3",
            )
        };
        let stream = MediaSourceStream::new(Box::new(file), Default::default());
        let mut format = symphonia::default::get_probe()
            .probe(&Default::default(), stream, Default::default(), Default::default())
            .map_err(unreadable)?;
        let track = format
            .default_track(TrackType::Audio)
            .and_then(|track| Some((track.id, track.codec_params.as_ref()?.audio()?)));
        let (id, parameters) = track.ok_or(Fault::Unsupported("it has no sound track")).map_err(unreadable)?;
        let mut decoder =
            symphonia::default::get_codecs().make_audio_decoder(parameters, &Default::default()).map_err(unreadable)?;
        // A WAV that was written to a pipe states no length, or the largest that it can.
        let endless = format
            .default_track(TrackType::Audio)
            .and_then(|track| track.num_frames)
            .is_none_or(|frames| frames >= 1 << 28);
        let (mut samples, mut interleaved, mut rate) = (Vec::new(), Vec::<f32>::new(), RATE);
        while samples.len() as f64 <= (seconds + 0.1) * f64::from(rate) {
            let packet = match format.next_packet() {
                Err(Fault::IoError(cause)) if endless && cause.kind() == std::io::ErrorKind::UnexpectedEof => None,
                other => other.map_err(unreadable)?,
            };
            let Some(packet) = packet else { break };
            if packet.track_id == id {
                let decoded = decoder.decode(&packet).map_err(unreadable)?;
                decoded.copy_to_vec_interleaved(&mut interleaved);
                rate = decoded.spec().rate().max(1);
                samples.extend(interleaved.chunks(decoded.spec().channels().count().max(1)).map(stereo));
                let length = samples.len() as f64 / f64::from(rate);
                limits::CLIP_SECONDS
                    .check(length, &format!("cut {} shorter; music repeats by itself", path.display()))?;
            }
        }
        if samples.is_empty() {
            return Err(unreadable(Fault::Unsupported("it is empty")));
        }
        Ok(Self(if rate == RATE { samples } else { resampled(&samples, rate) }))
    }
}

/// A windowed sinc, in plain arithmetic so that every machine gets the same samples.
fn resampled(samples: &[Sample], rate: u32) -> Vec<Sample> {
    let weight = |step: usize| {
        let (x, window) = (PI * step as f64 / STEPS as f64, PI * step as f64 / (STEPS * CROSSINGS) as f64);
        (if step == 0 { 1.0 } else { libm::sin(x) / x }
            * (0.42 + 0.5 * libm::cos(window) + 0.08 * libm::cos(2.0 * window))) as f32
    };
    let filter: Vec<f32> = (0..=STEPS * CROSSINGS + 1).map(weight).collect();
    let stride = f64::from(rate) / f64::from(RATE);
    let cutoff = 0.95 / stride.max(1.0);
    let at = |index: usize| {
        let (centre, reach, mut sum) = (index as f64 * stride, CROSSINGS as f64 / cutoff, [0.0; 2]);
        let first = (centre - reach).ceil() as usize;
        for (from, sample) in
            (first..).zip(&samples[first.min(samples.len())..((centre + reach) as usize + 1).min(samples.len())])
        {
            let position = ((from as f64 - centre).abs() * cutoff * STEPS as f64) as f32;
            let step = (position as usize).min(STEPS * CROSSINGS);
            let weight = (filter[step] + (filter[step + 1] - filter[step]) * (position - step as f32)) * cutoff as f32;
            sum = [sum[0] + sample[0] * weight, sum[1] + sample[1] * weight];
        }
        sum
    };
    (0..((samples.len() as f64 / stride).round() as usize).max(1)).into_par_iter().map(at).collect()
}
