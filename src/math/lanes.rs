//! Between two vectors of pixels and vectors of sixteen-bit numbers, one for each of those pixels.
//!
//! The pixels of the first vector get the even lanes, and those of the second the odd ones. Nothing
//! then moves from one half of a register to the other, which is slow with AVX2.

use fearless_simd::prelude::*;

/// The pixel that a sixteen-bit lane stands for.
#[inline(always)]
pub fn pixel_of<S: Simd>(lane: usize) -> usize {
    lane / 2 + lane % 2 * S::u32s::LEN
}

/// The sixteen-bit lane that stands for a pixel.
#[inline(always)]
pub fn lane_of<S: Simd>(pixel: usize) -> usize {
    pixel % S::u32s::LEN * 2 + pixel / S::u32s::LEN
}

/// The low halves of the pixels, and their high halves.
#[inline(always)]
pub fn split<S: Simd>([first, second]: [S::u32s; 2]) -> [S::u16s; 2] {
    [(first & 0xffff | second << 16).bitcast(), (first >> 16 | second & 0xffff_0000).bitcast()]
}

/// Undoes [`split`].
#[inline(always)]
pub fn join<S: Simd>(low: S::i16s, high: S::i16s) -> [S::u32s; 2] {
    let [first, second] = split::<S>([low.bitcast(), high.bitcast()]);
    [first.bitcast(), second.bitcast()]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::{scramble, simd};

    #[inline(always)]
    fn agrees<S: Simd>(simd: S, pixels: &[u32]) -> bool {
        let [low, high] = split::<S>(simd::pair(simd, pixels, 0));
        let joined = join::<S>(low.cast_signed(), high.cast_signed());
        (0..S::u16s::LEN).all(|x| {
            let lane = lane_of::<S>(x);
            pixel_of::<S>(lane) == x
                && u32::from(low[lane]) | u32::from(high[lane]) << 16 == pixels[x]
                && joined[x / S::u32s::LEN][x % S::u32s::LEN] == pixels[x]
        })
    }

    #[test]
    fn each_pixel_has_its_lane() {
        let pixels: Vec<_> = (0..64).map(|x| scramble(x) as u32).collect();
        for (name, level) in simd::levels() {
            assert!(fearless_simd::dispatch!(level, simd => agrees(simd, &pixels)), "{name}");
        }
    }
}
