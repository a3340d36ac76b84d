//! The classic pond: the two-buffer integer ripple of 1990s demos, one cell a pixel.
//!
//! ```text
//! next = ((up + down + left + right) / 2 - previous) * damping / 256
//! ```
//!
//! Division truncates toward zero, stores saturate, and the border stays 0.

use rayon::prelude::*;

use crate::math::{Point, Size, simd};

/// What a scene says of the classic pond.
#[derive(Debug, Clone, Copy)]
pub struct Classic {
    /// Out of 256, and less than that.
    pub damping: i32,
    /// Height difference for one pixel of displacement.
    pub divisor: i32,
}

impl Classic {
    /// The frames in which a wave falls to 2^-14 of its height. Each takes `sqrt(damping / 256)`.
    pub fn run_up(self) -> u64 {
        (-28.0 / libm::log2(f64::from(self.damping.max(1)) / 256.0)).ceil() as u64
    }
}

/// A clone is a checkpoint.
#[derive(Clone)]
pub struct Pond {
    size: Size,
    current: Vec<i16>,
    previous: Vec<i16>,
}

impl Pond {
    pub fn calm(size: Size) -> Self {
        Self { size, current: vec![0; size.area()], previous: vec![0; size.area()] }
    }

    /// Raises a disc. `at` is in fractions of the frame and `radius` of its shorter side.
    pub fn splash(&mut self, at: Point, radius: f64, strength: f64) {
        let (width, height) = (self.size.width as i64, self.size.height as i64);
        let (x, y) = ((at.x * width as f64).floor() as i64, (at.y * height as f64).floor() as i64);
        let r = (radius * self.size.shorter() as f64).round() as i64;
        let rise = (512.0 * strength).round() as i32;
        for row in (y - r).max(1)..=(y + r).min(height - 2) {
            let reach = (r * r - (row - y) * (row - y)).isqrt();
            for column in (x - reach).max(1)..=(x + reach).min(width - 2) {
                for buffer in [&mut self.current, &mut self.previous] {
                    let cell = &mut buffer[(row * width + column) as usize];
                    *cell = saturate(i32::from(*cell) + rise);
                }
            }
        }
    }

    pub fn step(&mut self, damping: i32) {
        let Size { width, height } = self.size;
        if width < 3 || height < 3 {
            return;
        }
        let current = &self.current;
        let rows = self.previous[width..(height - 1) * width].par_chunks_mut(width).with_min_len(64);
        rows.enumerate().for_each(|(y, row)| {
            let inner = width - 2;
            let near = |down: usize, right: usize| &current[(y + down) * width + right..][..inner];
            let (up, down, left, right) = (near(0, 1), near(2, 1), near(1, 0), near(1, 2));
            let row = &mut row[1..][..inner];
            simd::vectorised(
                #[inline(always)]
                || {
                    for x in 0..inner {
                        let sum = i32::from(up[x]) + i32::from(down[x]) + i32::from(left[x]) + i32::from(right[x]);
                        row[x] = saturate((sum / 2 - i32::from(row[x])).wrapping_mul(damping) / 256);
                    }
                },
            );
        });
        std::mem::swap(&mut self.current, &mut self.previous);
    }

    pub fn heights(&self) -> &[i16] {
        &self.current
    }
}

#[inline(always)]
fn saturate(value: i32) -> i16 {
    value.clamp(i16::MIN.into(), i16::MAX.into()) as i16
}
