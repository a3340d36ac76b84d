//! The shape that a touch leaves: a hollow with a raised rim, of no volume in all.
//!
//! It is `-(1 - q) * exp(-q)` with `q = r^2 / radius^2`. That is a sum of two products of a
//! function of `x` and one of `y`, so a stamp needs exponentials only along its sides.

use super::basin::{Basin, Edges};
use super::field::Field;
use crate::math::Point;

/// The stamp is cut off at this many radii, where it is under a ten-thousandth of its depth.
pub const REACH: f64 = 3.5;

/// `exp(-q)` to a few millionths, in plain arithmetic, which is faster than a call for each cell.
#[inline(always)]
fn falloff(q: f32) -> f32 {
    let x = q / 32.0;
    (0..5).fold(1.0 - x * (1.0 - x * (0.5 - x * (1.0 / 6.0 - x / 24.0))), |value, _| value * value)
}

/// One side of a stamp: `exp(-q)` and `(1/2 - q) * exp(-q)` from the cell `start` on.
#[derive(Clone, Default)]
struct Profile {
    start: usize,
    bell: Vec<f32>,
    hat: Vec<f32>,
}

impl Profile {
    fn fill(&mut self, basin: &Basin, len: usize, centre: f64, radius: f64) {
        let mut reach = (centre - REACH * radius).ceil() as isize..(centre + REACH * radius).floor() as isize + 1;
        let interior = basin.margin as isize..(len - basin.margin) as isize;
        // What passes a closed edge comes back in.
        let folds = basin.edges != Edges::Open && (reach.start < interior.start || reach.end > interior.end);
        if !folds {
            reach = reach.start.clamp(0, len as isize)..reach.end.clamp(0, len as isize);
        }
        let covered = if folds { interior } else { reach.clone() };
        self.start = covered.start as usize;
        for values in [&mut self.bell, &mut self.hat] {
            values.clear();
            values.resize(covered.len(), 0.0);
        }
        let (first, scale) = ((reach.start as f64 - centre) as f32, (1.0 / radius) as f32);
        let at = |offset: i32| {
            let q = (first + offset as f32) * scale * ((first + offset as f32) * scale);
            (falloff(q), (0.5 - q) * falloff(q))
        };
        if !folds {
            (0..)
                .zip(self.bell.iter_mut().zip(&mut self.hat))
                .for_each(|(offset, (bell, hat))| (*bell, *hat) = at(offset));
            return;
        }
        for (offset, index) in (0..).zip(reach) {
            let ((bell, hat), inside) = (at(offset), basin.inside(index, len) - self.start);
            self.bell[inside] += bell;
            self.hat[inside] += hat;
        }
    }
}

/// Keeps its buffers between touches.
#[derive(Clone, Default)]
pub struct Stamp {
    across: Profile,
    down: Profile,
    /// For each cell under the stamp, whether it is pressed.
    reached: Vec<bool>,
}

impl Stamp {
    /// Presses a hollow `depth` deep into the water around `at`. All lengths are in cells.
    pub fn press(&mut self, field: &mut Field, basin: &Basin, at: Point, radius: f64, depth: f64) {
        self.across.fill(basin, basin.size.width, at.x, radius);
        self.down.fill(basin, basin.size.height, at.y, radius);
        self.find_reach(basin, at);
        let Self { across, down, reached } = self;
        for (i, reached) in reached.chunks(across.bell.len().max(1)).enumerate() {
            let (bell, hat) = (down.bell[i] * depth as f32, down.hat[i] * depth as f32);
            let cells = field.cells_mut(down.start + i)[across.start..].iter_mut().zip(reached);
            for ((cell, &reached), (bell_x, hat_x)) in cells.zip(across.bell.iter().zip(&across.hat)) {
                *cell -= if reached { hat_x * bell + bell_x * hat } else { 0.0 };
            }
        }
    }

    /// Marks the water that joins `at` under the stamp, so that a drop beside a jetty does not
    /// stir its far side.
    fn find_reach(&mut self, basin: &Basin, at: Point) {
        let (left, top) = (self.across.start, self.down.start);
        let (width, height) = (self.across.bell.len(), self.down.bell.len());
        let all_water = (top..top + height).all(|y| {
            let (first, decay) = basin.decay(y);
            let under = left.checked_sub(first).and_then(|x| decay.get(x..x + width));
            under.is_some_and(|cells| cells.iter().fold(true, |wet, &d| wet & (d > 0.0)))
        });
        self.reached.clear();
        self.reached.resize(width * height, all_water);
        if all_water {
            return;
        }
        let (x, y) = (at.x.round() as usize, at.y.round() as usize);
        let mut open = vec![(x.wrapping_sub(left), y.wrapping_sub(top))];
        while let Some((x, y)) = open.pop() {
            if x < width && y < height && !self.reached[y * width + x] && basin.is_water(left + x, top + y) {
                self.reached[y * width + x] = true;
                open.extend([(x + 1, y), (x.wrapping_sub(1), y), (x, y + 1), (x, y.wrapping_sub(1))]);
            }
        }
    }
}
