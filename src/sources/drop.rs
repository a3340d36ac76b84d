//! Single drops and dripping taps.

use super::{Clock, Touch, Voice};
use crate::math::{Keys, Point};
use crate::wave::surface::Force;

#[derive(Debug, Clone)]
pub struct Drop {
    pub time: f64,
    pub touch: Touch,
}

/// A drop that repeats.
#[derive(Debug, Clone)]
pub struct Tap {
    pub first: f64,
    pub every: f64,
    pub count: u64,
    pub at: Keys<Point>,
    pub radius: f64,
    pub strength: Keys<f64>,
    pub voice: Voice,
}

impl Tap {
    pub(super) fn impacts(&self, clock: &Clock, tick: i64, emit: &mut dyn FnMut(Touch)) {
        let window = clock.window(tick);
        let index = |time: f64| ((time - self.first) / self.every) as u64;
        for index in index(window.start)..(index(window.end) + 2).min(self.count) {
            let time = self.first + index as f64 * self.every;
            if clock.tick(time) == tick {
                let time = clock.wrap(time);
                emit(Touch {
                    force: Force::Dent,
                    at: self.at.at(time),
                    radius: self.radius,
                    strength: self.strength.at(time),
                    voice: self.voice,
                });
            }
        }
    }
}
