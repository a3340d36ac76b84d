//! The classic pond's optics: whole-pixel displacement and no light.

use fearless_simd::{dispatch, i16x32, prelude::*};

use super::underlay::Underlay;
use super::{Pass, height_pixel, normal_pixel};
use crate::math::{simd, wrapped};
use crate::raster::Pixel;

/// Pixels that are tested together for being undisplaced, as most are.
const RUN: usize = 32;
/// In the normal pass, this difference between a pixel's neighbours is a slope of 1.
const NORMAL_SCALE: f32 = 512.0;

/// Draws the whole rows `out`, from the row `top` on.
pub fn draw(background: &Underlay, heights: &[i16], divisor: i32, pass: Pass, top: usize, out: &mut [Pixel]) {
    let size = background.still.size;
    // A multiplication in place of the division, which is exact for numbers of sixteen bits.
    let reciprocal = (1u64 << 32).div_ceil(divisor as u64);
    let divided = |value: i32| ((u64::from(value.unsigned_abs()) * reciprocal) >> 32) as i32 * value.signum();
    let row = |y: usize| &heights[y * size.width..][..size.width];
    for (y, out) in (top..).zip(out.chunks_mut(size.width)) {
        match pass {
            Pass::Color => out.copy_from_slice(background.row(y)),
            Pass::Height => out.iter_mut().zip(row(y)).for_each(|(out, &height)| *out = height_pixel(height.into())),
            Pass::Normal => out.fill(pass.calm()),
        }
        if pass == Pass::Height || y == 0 || y + 1 == size.height || size.width < 3 {
            continue;
        }
        let least = if pass == Pass::Color { divisor.min(i16::MAX.into()) as i16 } else { 1 };
        let (above, level, below) = (row(y - 1), row(y), row(y + 1));
        for x in dispatch!(simd::level(), simd => steep_runs(simd, [above, level, below], least)) {
            for x in x..(x + RUN).min(size.width - 1) {
                let (across, down) =
                    (i32::from(level[x + 1]) - i32::from(level[x - 1]), i32::from(below[x]) - i32::from(above[x]));
                out[x] = match pass {
                    Pass::Color => {
                        background.padded.pixels[background
                            .index(moved(x, divided(across), size.width), moved(y, divided(down), size.height))]
                    }
                    _ => normal_pixel(across as f32 / NORMAL_SCALE, down as f32 / NORMAL_SCALE),
                };
            }
        }
    }
}

/// The first pixel of each run that may hold a difference of `least` or more.
#[inline(always)]
fn steep_runs<S: Simd>(simd: S, [above, level, below]: [&[i16]; 3], least: i16) -> Vec<usize> {
    let mut runs = Vec::new();
    for x in (1..level.len() - 1).step_by(RUN) {
        // The short run at the end of a row is not worth a test.
        if x + RUN < level.len() {
            let across = i16x32::from_slice(simd, &level[x + 1..][..RUN])
                .saturating_sub(i16x32::from_slice(simd, &level[x - 1..][..RUN]));
            let down = i16x32::from_slice(simd, &below[x..][..RUN])
                .saturating_sub(i16x32::from_slice(simd, &above[x..][..RUN]));
            if across.saturating_abs().max(down.saturating_abs()).simd_lt(least).all_true() {
                continue;
            }
        }
        runs.push(x);
    }
    runs
}

#[inline(always)]
fn moved(from: usize, by: i32, len: usize) -> usize {
    let to = from as isize + by as isize;
    if (to as usize) < len { to as usize } else { wrapped(to, len) }
}
