//! The sound of a drop. What one hears is not the impact but the bubble that it traps, which rings
//! at a pitch inversely proportional to its size, and rises in pitch as it nears the surface.

use std::f64::consts::TAU;

use super::{Clip, RATE};

/// The drop that [`clip`] is the sound of, and the pitch at which it begins.
const RADIUS: f64 = 0.01;
const PITCH: f64 = 880.0;
const SECONDS: f64 = 0.3;
/// Seconds in which the ringing falls to `1/e`, and how much the pitch rises in a second.
const DECAY: f64 = 0.032;
const RISE: f64 = 11.0;

pub fn clip() -> Clip {
    let at = |index: usize| {
        let t = index as f64 / f64::from(RATE);
        let ring = libm::sin(TAU * PITCH * t * (1.0 + RISE * t / 2.0))
            * libm::exp(-t / DECAY)
            * (1.0 - libm::exp(-t / 0.0012));
        let tap = libm::sin(TAU * 3.7 * PITCH * t) * libm::exp(-t / 0.0015);
        [((0.3 * ring + 0.06 * tap) * (1.0 - t / SECONDS)) as f32; 2]
    };
    Clip((0..super::samples(SECONDS) as usize).map(at).collect())
}

/// How much faster than [`clip`] a drop of `radius` plays.
pub fn speed(radius: f64) -> f64 {
    (RADIUS / radius).clamp(SLOWEST, 4.0)
}

pub const SLOWEST: f64 = 0.2;
