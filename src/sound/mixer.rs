//! Adding up the hits and the music, a block at a time, so that memory does not grow with length.

use std::f64::consts::FRAC_PI_2;
use std::ops::Range;

use super::{Clip, Sample, drop, samples};
use crate::diag::Result;
use crate::math::smoothstep;

const BLOCK: i64 = 4800;
/// Seconds over which music that a loop cuts off runs on, fading, into its own beginning.
const OVERLAP: f64 = 1.0;

/// One impact.
pub struct Hit {
    /// The sample at which it begins; before 0 for a tail that wraps round a loop.
    pub start: i64,
    /// An index into the mixer's clips, or else the built-in drop.
    pub clip: Option<usize>,
    pub radius: f64,
    pub gain: f64,
    /// From 0 at the left of the frame to 1 at the right.
    pub pan: f64,
}

pub struct Music {
    pub clip: Clip,
    pub volume: f64,
    /// Seconds.
    pub fade_in: f64,
    pub fade_out: f64,
}

pub struct Mixer {
    drop: Clip,
    clips: Vec<Clip>,
    music: Option<Music>,
    /// The samples in the scene.
    pub length: i64,
    looping: bool,
}

impl Mixer {
    /// The seconds of music that are needed beyond the scene's own.
    pub const SPARE: f64 = OVERLAP;

    pub fn new(clips: Vec<Clip>, music: Option<Music>, seconds: f64, looping: bool) -> Self {
        Self { drop: drop::clip(), clips, music, length: samples(seconds).max(1), looping }
    }

    /// The most samples that a hit lasts.
    pub fn tail(&self) -> i64 {
        self.clips.iter().map(|clip| clip.0.len()).fold((self.drop.0.len() as f64 / drop::SLOWEST) as usize, usize::max)
            as i64
    }

    /// Mixes the samples `range`. `hits(end, all)` adds the hits that begin before `end` and were not given yet.
    pub fn run(
        &self,
        range: Range<i64>,
        mut hits: impl FnMut(i64, &mut Vec<Hit>),
        mut take: impl FnMut(&[Sample]) -> Result<()>,
    ) -> Result<()> {
        let (mut sounding, mut block) = (Vec::new(), Vec::new());
        for start in range.clone().step_by(BLOCK as usize) {
            let end = (start + BLOCK).min(range.end);
            block.clear();
            block.extend((start..end).map(|at| self.music.as_ref().map_or([0.0; 2], |music| self.music_at(music, at))));
            hits(end, &mut sounding);
            sounding.retain(|hit| self.add(hit, start, &mut block));
            take(&block)?;
        }
        Ok(())
    }

    /// Music that is shorter than the scene repeats.
    fn music_at(&self, music: &Music, at: i64) -> Sample {
        let (length, source) = (self.length as f64, |at: i64| music.clip.0[at as usize % music.clip.0.len()]);
        let fade = |seconds: f64, from_edge: f64| {
            if seconds > 0.0 { smoothstep(0.0, samples(seconds) as f64, from_edge) } else { 1.0 }
        };
        let mut gains =
            [music.volume * fade(music.fade_in, at as f64) * fade(music.fade_out, length - 1.0 - at as f64), 0.0];
        let overlap = samples(OVERLAP).min(self.length / 4);
        let jumps = self.looping && music.fade_out == 0.0 && !(self.length as usize).is_multiple_of(music.clip.0.len());
        if jumps && at < overlap {
            let (sin, cos) = libm::sincos(FRAC_PI_2 * at as f64 / overlap as f64);
            gains = [gains[0] * sin, music.volume * cos];
        }
        [0, 1].map(|side| source(at)[side] * gains[0] as f32 + source(at + self.length)[side] * gains[1] as f32)
    }

    /// Adds `hit` to the block that begins at `start`, and tells whether it lasts beyond it.
    fn add(&self, hit: &Hit, start: i64, block: &mut [Sample]) -> bool {
        let (clip, speed) = hit.clip.map_or((&self.drop, drop::speed(hit.radius)), |clip| (&self.clips[clip], 1.0));
        // Nothing is panned all the way, which is tiring on headphones.
        let (right, left) = libm::sincos(FRAC_PI_2 * (0.1 + 0.8 * hit.pan.clamp(0.0, 1.0)));
        let gains = [left, right].map(|side| (side * hit.gain * std::f64::consts::SQRT_2) as f32);
        for (age, out) in (start - hit.start..).zip(block).skip_while(|(age, _)| *age < 0) {
            let position = age as f64 * speed;
            let Some(from) = clip.0.get(position as usize) else { return false };
            let (to, share) = (
                clip.0.get(position as usize + 1).unwrap_or(&[0.0; 2]),
                (position - (position as usize) as f64) as f32,
            );
            (0..2).for_each(|side| out[side] += (from[side] + (to[side] - from[side]) * share) * gains[side]);
        }
        true
    }
}
