//! What is worked out once from the calm picture.

use super::tone::{LEVEL, Tone};
use crate::encode::source::FrameSource;
use crate::math::simd;
use crate::raster::{Canvas, Pixel, Plane, over};

/// GIF has no partial transparency: a pixel is clear, which is 0, or else opaque over the matte.
#[inline(always)]
pub fn binary(pixel: Pixel, matte: Pixel) -> Pixel {
    if pixel >> 31 == 0 { 0 } else { over(pixel, matte) }
}

pub fn make_binary(source: &dyn FrameSource, pixels: &mut [Pixel]) {
    let matte = source.clip().matte;
    if !source.opaque() {
        simd::vectorised(
            #[inline(always)]
            || pixels.iter_mut().for_each(|pixel| *pixel = binary(*pixel, matte)),
        );
    }
}

/// How much error the detail around each pixel hides, in sixteenths of what a smooth sky does.
pub fn masking(picture: &Canvas) -> Plane<u8> {
    let size = picture.size;
    let around = |at: usize, len: usize| [at.saturating_sub(1), at, (at + 1).min(len - 1)];
    let light = Plane::from_fn(size, |x, y| Tone::of(picture.at(x, y)).0[0] as i16);
    let edges = Plane::from_rows(size, |y, out| {
        let [above, row, below] = around(y, size.height).map(|y| light.row(y));
        for (x, out) in out.iter_mut().enumerate() {
            let [left, _, right] = around(x, size.width);
            *out =
                [row[left], row[right], above[x], below[x]].map(|near| near.abs_diff(row[x])).iter().sum::<u16>() / 4;
        }
    });
    Plane::from_rows(size, |y, out| {
        let [above, row, below] = around(y, size.height).map(|y| edges.row(y));
        let columns: Vec<_> =
            (0..size.width).map(|x| (above[x] + row[x] + below[x], above[x].min(row[x]).min(below[x]))).collect();
        for (x, out) in out.iter_mut().enumerate() {
            let [left, here, right] = around(x, size.width).map(|x| columns[x]);
            // The mean and the least, because a lone edge hides little on its smooth side.
            let detail = i32::from((left.0 + here.0 + right.0) / 9 + left.1.min(here.1).min(right.1));
            *out = (16 + 12 * detail / (5 * LEVEL)).min(255) as u8;
        }
    })
}
