//! The classic pond's optics: whole-pixel displacement and no light.

use super::{Pass, height_pixel, normal_pixel};
use crate::math::{simd, wrapped};
use crate::raster::{Canvas, Pixel};

/// Pixels that are tested together for being undisplaced, as most are.
const RUN: usize = 32;
/// In the normal pass, this difference between a pixel's neighbours is a slope of 1.
const NORMAL_SCALE: f32 = 512.0;

/// Draws the whole rows `out`, from the row `top` on.
pub fn draw(background: &Canvas, heights: &[i16], divisor: i32, pass: Pass, top: usize, out: &mut [Pixel]) {
    let size = background.size;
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
        let least = if pass == Pass::Color { divisor } else { 1 };
        simd::vectorised(
            #[inline(always)]
            || {
                for (x, out) in (1..).step_by(RUN).zip(out[1..size.width - 1].chunks_mut(RUN)) {
                    let len = out.len();
                    let (left, right) = (&row(y)[x - 1..][..len], &row(y)[x + 1..][..len]);
                    let (up, down) = (&row(y - 1)[x..][..len], &row(y + 1)[x..][..len]);
                    let steepest =
                        (0..len).fold(0, |most, i| right[i].abs_diff(left[i]).max(down[i].abs_diff(up[i])).max(most));
                    if i32::from(steepest) < least {
                        continue;
                    }
                    for (i, out) in out.iter_mut().enumerate() {
                        let across = i32::from(right[i]) - i32::from(left[i]);
                        let below = i32::from(down[i]) - i32::from(up[i]);
                        *out = match pass {
                            Pass::Color => background
                                .at(moved(x + i, across / divisor, size.width), moved(y, below / divisor, size.height)),
                            _ => normal_pixel(across as f32 / NORMAL_SCALE, below as f32 / NORMAL_SCALE),
                        };
                    }
                }
            },
        );
    }
}

#[inline(always)]
fn moved(from: usize, by: i32, len: usize) -> usize {
    let to = from as isize + by as isize;
    if (to as usize) < len { to as usize } else { wrapped(to, len) }
}
