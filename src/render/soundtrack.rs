//! A scene's sound: the same schedule of impacts that the water gets, through the mixer.

use std::ops::Range;

use crate::diag::Result;
use crate::encode::{Clip, Soundtrack};
use crate::progress::{Progress, proceed};
use crate::scene::{FileName, Sound};
use crate::sound::{self, Hit, Mixer, Music, Sample, samples};
use crate::sources::{Touch, Voice};
use crate::stage::Waters;

/// A mix that would peak above this is turned down as a whole. Lossy codecs overshoot a little.
const CEILING: f32 = 0.89;

pub struct Mix {
    mixer: Mixer,
    drops: f64,
}

impl Mix {
    pub fn new(sound: &Sound, timeline: crate::math::Timeline) -> Result<Self> {
        let read =
            |file: &FileName, seconds| sound::Clip::read(&file.path, seconds).map_err(|error| error.at(&file.span));
        let clips = sound.clips.iter().map(|file| read(file, Sound::LONGEST_CLIP)).collect::<Result<_>>()?;
        let music = sound.music.as_ref().map(|file| read(file, timeline.length() + Mixer::SPARE)).transpose()?;
        let music =
            music.map(|clip| Music { clip, volume: sound.volume, fade_in: sound.fade_in, fade_out: sound.fade_out });
        Ok(Self { mixer: Mixer::new(clips, music, timeline.length(), timeline.looping), drops: sound.drops })
    }

    /// The samples `range` of the scene, before they are turned down.
    fn run(
        &self,
        waters: &Waters,
        range: Range<i64>,
        progress: &dyn Progress,
        mut take: impl FnMut(&[Sample]) -> Result<()>,
    ) -> Result<()> {
        let (schedule, clock) = (&waters.schedule, waters.schedule.clock);
        let start_of = |tick: i64| match clock.period {
            Some((ticks, _)) => {
                tick.div_euclid(ticks) * self.mixer.length + samples(tick.rem_euclid(ticks) as f64 / clock.rate)
            }
            None => samples(tick as f64 / clock.rate),
        };
        let (mut tick, mut flights) =
            (clock.tick((range.start - self.mixer.tail()) as f64 / f64::from(sound::RATE)) - 1, schedule.flights());
        let hits = |end: i64, all: &mut Vec<Hit>| {
            while start_of(tick) < end {
                let mut hear = |Touch { at, radius, strength, voice, .. }| {
                    let (clip, loudness) = match voice {
                        Voice::Silent => return,
                        Voice::Drop => (None, self.drops),
                        Voice::Clip(index) => (Some(index as usize), 1.0),
                    };
                    if waters.is_water(at) {
                        all.push(Hit {
                            start: start_of(tick),
                            clip,
                            radius,
                            gain: loudness * strength.abs().min(4.0).sqrt(),
                            pan: at.x,
                        });
                    }
                };
                schedule.impacts(tick, &mut hear);
                schedule.landings(&mut flights, tick, &mut hear);
                tick += 1;
            }
        };
        self.mixer.run(range, hits, |block| proceed(progress).and_then(|()| take(block)))
    }
}

pub struct Track<'a> {
    pub mix: &'a Mix,
    pub waters: &'a Waters,
}

impl Soundtrack for Track<'_> {
    fn play(&self, clip: &Clip, progress: &dyn Progress, take: &mut dyn FnMut(&[Sample]) -> Result<()>) -> Result<()> {
        // The whole scene decides the level, so that any range of frames sounds as it does there.
        let mut peak = CEILING;
        self.mix.run(self.waters, 0..self.mix.mixer.length, progress, |block| {
            peak = block.as_flattened().iter().fold(peak, |peak, value| value.abs().max(peak));
            Ok(())
        })?;
        let [start, end] = [clip.frames.start, clip.frames.end].map(|frame| samples(clip.timeline.fps.time(frame)));
        let mut levelled = |block: &[Sample]| {
            take(&block.iter().map(|sample| sample.map(|value| value * (CEILING / peak))).collect::<Vec<_>>())
        };
        (0..clip.repeat).try_for_each(|_| self.mix.run(self.waters, start..end, progress, &mut levelled))
    }
}
