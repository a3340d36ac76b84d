//! Looking the underlay up between its pixels, displaced by the slope of the water.

use fearless_simd::prelude::*;

use super::spread::Ripple;
use super::underlay::Underlay;
use super::{CHUNK, Lanes};
use crate::math::simd::ROUND;
use crate::raster::Pixel;

#[derive(Default)]
pub struct Sampler {
    /// The top left of the four pixels that each lookup falls between.
    index: Lanes<u32>,
    /// How far right and down of that one it falls, in 256ths.
    right: Lanes<u32>,
    down: Lanes<u32>,
    upper: Lanes<[Pixel; 2]>,
    lower: Lanes<[Pixel; 2]>,
}

impl Sampler {
    /// Fills `out` with the chunk at `x`, `y`. `shift` is the displacement in pixels, across and
    /// down, for a slope of 1.
    #[inline(always)]
    pub fn run<S: Simd>(
        &mut self,
        simd: S,
        underlay: &Underlay,
        ripple: &Ripple,
        shift: [f32; 2],
        (x, y, len): (usize, usize, usize),
        out: &mut Lanes<Pixel>,
    ) {
        let lanes = S::u32s::LEN;
        let len = len.next_multiple_of(lanes).min(CHUNK);
        let (padded, stride) = (&underlay.padded.pixels, underlay.padded.size.width);
        let lane = S::i32s::from_fn(simd, |lane| lane as i32);
        let origin = underlay.index(x, y) as i32;
        for at in (0..len).step_by(lanes) {
            let range = at..at + lanes;
            let across = offset(simd, &ripple.0[0].0[range.clone()], shift[0]);
            let down = offset(simd, &ripple.0[1].0[range.clone()], shift[1]);
            let index = (down >> 8) * stride as i32 + (across >> 8) + (lane + (origin + at as i32));
            index.cast_unsigned().store_slice(&mut self.index.0[range.clone()]);
            (across & 255).cast_unsigned().store_slice(&mut self.right.0[range.clone()]);
            (down & 255).cast_unsigned().store_slice(&mut self.down.0[range]);
        }

        // Plain loads beat the gather instructions of the processors that have any.
        let reach = padded.len() - stride;
        let (upper, lower) = (&padded[..reach], &padded[stride..][..reach]);
        let last = reach.checked_sub(2).expect("the underlay has an apron");
        for at in 0..len {
            let index = (self.index.0[at] as usize).min(last);
            self.upper.0[at].copy_from_slice(&upper[index..index + 2]);
            self.lower.0[at].copy_from_slice(&lower[index..index + 2]);
        }

        for at in (0..len).step_by(lanes) {
            let range = at..at + lanes;
            let right = S::u32s::from_slice(simd, &self.right.0[range.clone()]);
            let down = S::u32s::from_slice(simd, &self.down.0[range.clone()]);
            let (upper, lower) = (pairs(simd, &self.upper.0[range.clone()]), pairs(simd, &self.lower.0[range.clone()]));
            let pixel = if underlay.opaque {
                let (right, down) = (right | right << 16, down | down << 16);
                let (upper, lower) = (mix::<S>(upper, right, right), mix::<S>(lower, right, right));
                mix::<S>((upper, lower), down, down)
            } else {
                mix_covered::<S>((mix_covered::<S>(upper, right), mix_covered::<S>(lower, right)), down)
            };
            join::<S>(pixel).store_slice(&mut out.0[range]);
        }
    }
}

/// The displacement in 256ths of a pixel.
#[inline(always)]
fn offset<S: Simd>(simd: S, slopes: &[f32], shift: f32) -> S::i32s {
    ((S::f32s::from_slice(simd, slopes) * (256.0 * shift) + ROUND).to_bits() - ROUND.to_bits()).bitcast()
}

/// Pixels with each channel in 16 bits: red with blue, and green with alpha.
type Split<S> = [<S as Simd>::u16s; 2];

#[inline(always)]
fn pairs<S: Simd>(simd: S, pairs: &[[Pixel; 2]]) -> (Split<S>, Split<S>) {
    let (first, second) = pairs.as_flattened().split_at(S::u32s::LEN);
    let (left, right) = S::u32s::from_slice(simd, first).deinterleave(S::u32s::from_slice(simd, second));
    let (left, right): (S::u16s, S::u16s) = (left.bitcast(), right.bitcast());
    ([left & 255, left >> 8], [right & 255, right >> 8])
}

#[inline(always)]
fn join<S: Simd>([red_blue, green_alpha]: Split<S>) -> S::u32s {
    (red_blue | green_alpha << 8).bitcast()
}

/// Moves each half of `from` toward `to` by its own pair of shares, in 256ths.
#[inline(always)]
fn mix<S: Simd>((from, to): (Split<S>, Split<S>), red_blue: S::u32s, green_alpha: S::u32s) -> Split<S> {
    [
        from[0] + (((to[0] - from[0]) * red_blue.bitcast::<S::u16s>() + 128) >> 8) & 255,
        from[1] + (((to[1] - from[1]) * green_alpha.bitcast::<S::u16s>() + 128) >> 8) & 255,
    ]
}

/// Like [`mix`], but colours count by their coverage, so that a clear pixel lends none.
#[inline(always)]
fn mix_covered<S: Simd>((from, to): (Split<S>, Split<S>), share: S::u32s) -> Split<S> {
    let (from_alpha, to_alpha) = (from[1].bitcast::<S::u32s>() >> 16, to[1].bitcast::<S::u32s>() >> 16);
    let part: S::f32s = (to_alpha * share).cast_signed().to_float();
    let whole: S::f32s = (to_alpha * share + (from_alpha << 8) - from_alpha * share).max(1).cast_signed().to_float();
    let colour = (part * 256.0 / whole + ROUND).to_bits() & 511;
    mix::<S>((from, to), colour | colour << 16, colour | share << 16)
}
