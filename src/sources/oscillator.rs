//! A point that bobs up and down and sends out a steady train of rings.

use std::f64::consts::TAU;

use super::{Clock, Touch, Voice};
use crate::math::{Interval, Keys, Point};
use crate::wave::surface::Force;

/// The depth of its hollow, as a share of a drop's.
const DEPTH: f64 = 0.075;

#[derive(Debug, Clone)]
pub struct Oscillator {
    pub at: Keys<Point>,
    /// Cycles a second; in a loop, a whole number to the period.
    pub frequency: f64,
    /// Degrees.
    pub phase: f64,
    pub radius: f64,
    pub strength: Keys<f64>,
    pub span: Interval,
}

impl Oscillator {
    /// `time` is within the first period of a loop.
    pub(super) fn force(&self, clock: &Clock, time: f64) -> Touch {
        let swing = libm::sin(TAU * self.frequency * time + self.phase.to_radians());
        let presence = self.span.presence(time, 1.0 / self.frequency, clock.length());
        let strength = DEPTH * swing * presence * self.strength.at(time);
        Touch { force: Force::Press, at: self.at.at(time), radius: self.radius, strength, voice: Voice::Silent }
    }
}
