//! A finger or a boat: a pressure that moves along a smoothed path and leaves a wake.

use super::{Clock, Touch, Voice};
use crate::math::{Ease, Interval, Keys, Mix, Point};
use crate::wave::surface::Force;

/// Straight pieces that stand for the curve between two of a path's points.
const PIECES: usize = 16;
/// Seconds in which the finger goes in and comes out.
const RAMP: f64 = 0.08;
/// The depth of a finger's hollow, as a share of a drop's.
const DEPTH: f64 = 0.55;
/// The most touches in one tick, however fast the stroke.
const MOST_TOUCHES: f64 = 256.0;

/// A smooth curve, by distance along it.
#[derive(Debug, Clone)]
pub struct Path {
    places: Keys<Point>,
    /// In units of the frame's shorter side.
    pub length: f64,
}

impl Path {
    /// The centripetal Catmull-Rom curve through `points`, which neither loops nor overshoots where
    /// they are unevenly spaced. `shape` is the frame's.
    pub fn through(points: &[Point], shape: Point) -> Self {
        let gap = |a: Point, b: Point| (b - a).times(shape).length();
        let mut points = points.to_vec();
        points.dedup_by(|a, b| gap(*a, *b) < 1e-9);
        let last = points.len() - 1;
        let (mut length, mut places) = (0.0, vec![(0.0, points[0])]);
        for i in 0..last {
            let (from, to) = (points[i], points[i + 1]);
            let before = if i > 0 { points[i - 1] } else { from + (from - to) };
            let after = if i + 1 < last { points[i + 2] } else { to + (to - from) };
            let [d0, d1, d2] = [gap(before, from), gap(from, to), gap(to, after)].map(f64::sqrt);
            for piece in 1..=PIECES {
                let t = d1 * piece as f64 / PIECES as f64;
                let (a, b, c) = (before.mix(from, 1.0 + t / d0), from.mix(to, t / d1), to.mix(after, (t - d1) / d2));
                let place = a.mix(b, (t + d0) / (d0 + d1)).mix(b.mix(c, t / (d1 + d2)), t / d1);
                length += gap(places[places.len() - 1].1, place).max(1e-12);
                places.push((length, place));
            }
        }
        Self { places: Keys::new(&places, Ease::Linear), length }
    }

    pub fn points(&self) -> impl Iterator<Item = Point> {
        self.places.values()
    }
}

#[derive(Debug, Clone)]
pub struct Stroke {
    pub path: Path,
    pub span: Interval,
    /// When it stops, which is before the end of `span` if the scene is cut short.
    pub until: f64,
    pub radius: f64,
    pub strength: Keys<f64>,
    pub ease: Ease,
}

impl Stroke {
    pub(super) fn forces(&self, clock: &Clock, tick: i64, emit: &mut dyn FnMut(Touch)) {
        let (window, Interval { start, end }) = (clock.window(tick), self.span);
        let (from, to) = (window.start.max(start), window.end.min(self.until));
        if from >= to {
            return;
        }
        let covered = |time: f64| self.path.length * self.ease.apply((time - start) / (end - start));
        let (behind, ahead) = (covered(from), covered(to));
        let touches = ((ahead - behind) / (0.75 * self.radius)).ceil().clamp(1.0, MOST_TOUCHES);
        let middle = (from + to) / 2.0;
        // The classic pond takes whole discs; the capillary water shares one tick's pressure out.
        let share = match clock.frames {
            true => 0.5,
            false => DEPTH * self.span.presence(middle, RAMP, None) * (to - from) * clock.rate / touches,
        };
        let strength = share * self.strength.at(clock.wrap(middle));
        for touch in 0..touches as usize {
            let at = self.path.places.at(behind.mix(ahead, (touch as f64 + 0.5) / touches));
            emit(Touch { force: Force::Press, at, radius: self.radius, strength, voice: Voice::Silent });
        }
    }

    /// An upper bound on its touches, at `rate` ticks a second.
    pub fn touches(&self, rate: f64) -> f64 {
        let ticks = (self.until - self.span.start) * rate + 1.0;
        (ticks + self.path.length / (0.75 * self.radius)).min(ticks * MOST_TOUCHES)
    }
}
