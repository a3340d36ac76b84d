//! Looking the underlay up between its pixels, displaced by the slope of the water.
//!
//! Most water moves the picture by less than a pixel. There the four pixels around each lookup are
//! picked out of nine plain loads. Only under steeper waves are they fetched one by one, which is
//! still faster than a gather instruction. Both ways give the same four pixels.

use fearless_simd::prelude::*;

use super::spread::Ripple;
use super::underlay::Underlay;
use super::{CHUNK, Lanes};
use crate::math::simd::ROUND;
use crate::raster::Pixel;

#[derive(Default)]
pub struct Sampler {
    /// Where the chunk begins in the underlay.
    origin: usize,
    /// The displacement, in 256ths of a pixel.
    across: Lanes<i32>,
    down: Lanes<i32>,
    /// A bit for the first pixel of each vector whose pairs of pixels were fetched.
    fetched: u128,
    index: Lanes<u32>,
    upper: Lanes<[Pixel; 2]>,
    lower: Lanes<[Pixel; 2]>,
}

/// Red, green and blue in 256ths of a level, and alpha in the top byte.
pub struct Sampled<S: Simd> {
    pub colour: [S::u32s; 3],
    pub alpha: S::u32s,
}

impl Sampler {
    /// Readies the chunk of `len` pixels that begins at `origin` in the underlay. `shift` is the
    /// displacement in pixels, across and down, for a slope of 1.
    #[inline(always)]
    pub fn locate<S: Simd>(
        &mut self,
        simd: S,
        underlay: &Underlay,
        ripple: &Ripple,
        shift: [f32; 2],
        origin: usize,
        len: usize,
    ) {
        let (lanes, padded, stride) = (S::u32s::LEN, &underlay.padded.pixels, underlay.padded.size.width);
        let lane = S::i32s::from_fn(simd, |lane| lane as i32);
        let mut fetched = 0;
        for at in (0..len.min(CHUNK)).step_by(lanes) {
            let range = at..at + lanes;
            let across = offset(simd, &ripple.0[0].0[range.clone()], shift[0]);
            let down = offset(simd, &ripple.0[1].0[range.clone()], shift[1]);
            across.store_slice(&mut self.across.0[range.clone()]);
            down.store_slice(&mut self.down.0[range.clone()]);
            let index = (down >> 8) * stride as i32 + (across >> 8) + (lane + (origin + at) as i32);
            index.cast_unsigned().store_slice(&mut self.index.0[range]);
            fetched |= u128::from((((across + 256) | (down + 256)) & !511).simd_ne(0).any_true()) << at;
        }
        (self.origin, self.fetched) = (origin, fetched);

        let reach = padded.len() - stride;
        let (upper, lower) = (&padded[..reach], &padded[stride..][..reach]);
        while fetched != 0 {
            let range = fetched.trailing_zeros() as usize..fetched.trailing_zeros() as usize + lanes;
            fetched &= fetched - 1;
            let pairs = self.upper.0[range.clone()].iter_mut().zip(&mut self.lower.0[range.clone()]);
            for ((up, low), &index) in pairs.zip(&self.index.0[range]) {
                let pair = index as usize..index as usize + 2;
                up.copy_from_slice(&upper[pair.clone()]);
                low.copy_from_slice(&lower[pair]);
            }
        }
    }

    /// The vector of pixels from `at` on in the chunk.
    #[inline(always)]
    pub fn sample<S: Simd, const OPAQUE: bool>(&self, simd: S, underlay: &Underlay, at: usize) -> Sampled<S> {
        let (lanes, range) = (S::u32s::LEN, at..at + S::u32s::LEN);
        let across = S::i32s::from_slice(simd, &self.across.0[range.clone()]);
        let down = S::i32s::from_slice(simd, &self.down.0[range.clone()]);
        let ((a, b), (c, d)) = if self.fetched >> at & 1 == 1 {
            (columns(simd, &self.upper.0[range.clone()]), columns(simd, &self.lower.0[range]))
        } else {
            let stride = underlay.padded.size.width;
            let around = &underlay.padded.pixels[self.origin + at - stride - 1..][..2 * stride + lanes + 2];
            let (back, up) = (across.simd_lt(0), down.simd_lt(0));
            let (above, level, below) = (
                beside(simd, around, back),
                beside(simd, &around[stride..], back),
                beside(simd, &around[2 * stride..], back),
            );
            (
                (up.select(above.0, level.0), up.select(above.1, level.1)),
                (up.select(level.0, below.0), up.select(level.1, below.1)),
            )
        };

        // Each weight, in 256ths, stands in both halves of its lane.
        let (right, lower) = (twice::<S>(across.cast_unsigned() & 255), twice::<S>(down.cast_unsigned() & 255));
        let both = (right * lower + 128) >> 8;
        let weights = [both - right - lower + 256, right - both, lower - both, both];
        let (mut red_blue, mut green_alpha) = blend::<S>([a, b, c, d], weights);
        let mut alpha = S::u32s::splat(simd, 0xff00_0000);
        if !OPAQUE {
            alpha &= green_alpha + (128 << 16);
            (red_blue, green_alpha) = blend::<S>([a, b, c, d], by_coverage::<S>([a, b, c, d], weights));
        }
        Sampled { colour: [red_blue & 0xffff, green_alpha & 0xffff, red_blue >> 16], alpha }
    }
}

#[inline(always)]
fn offset<S: Simd>(simd: S, slopes: &[f32], shift: f32) -> S::i32s {
    ((S::f32s::from_slice(simd, slopes) * (256.0 * shift) + ROUND).to_bits() - ROUND.to_bits()).bitcast()
}

#[inline(always)]
fn twice<S: Simd>(value: S::u32s) -> S::u16s {
    (value | value << 16).bitcast()
}

/// The left and the right pixels of a vector of pairs.
#[inline(always)]
fn columns<S: Simd>(simd: S, pairs: &[[Pixel; 2]]) -> (S::u32s, S::u32s) {
    let (first, second) = pairs.as_flattened().split_at(S::u32s::LEN);
    S::u32s::from_slice(simd, first).deinterleave(S::u32s::from_slice(simd, second))
}

/// The same from a row that begins one pixel early, for lookups that fall `back` of their pixel or not.
#[inline(always)]
fn beside<S: Simd>(simd: S, row: &[Pixel], back: S::mask32s) -> (S::u32s, S::u32s) {
    let (lanes, row) = (S::u32s::LEN, &row[..S::u32s::LEN + 2]);
    let middle = S::u32s::from_slice(simd, &row[1..][..lanes]);
    (
        back.select(S::u32s::from_slice(simd, &row[..lanes]), middle),
        back.select(middle, S::u32s::from_slice(simd, &row[2..])),
    )
}

/// The weighted sums of red with blue and of green with alpha, 16 bits each.
#[inline(always)]
fn blend<S: Simd>(pixels: [S::u32s; 4], weights: [S::u16s; 4]) -> (S::u32s, S::u32s) {
    let [a, b, c, d]: [S::u16s; 4] =
        [pixels[0].bitcast(), pixels[1].bitcast(), pixels[2].bitcast(), pixels[3].bitcast()];
    let high = ((a >> 8) * weights[0] + (b >> 8) * weights[1]) + ((c >> 8) * weights[2] + (d >> 8) * weights[3]);
    // The high bytes wrap round in these products; taking their sum off again beats masking each.
    let both = (a * weights[0] + b * weights[1]) + (c * weights[2] + d * weights[3]);
    ((both - (high << 8)).bitcast(), high.bitcast())
}

/// Scales the weights by the pixels' alpha, so that a clear pixel lends no colour. They still add up to 256.
#[inline(always)]
fn by_coverage<S: Simd>(pixels: [S::u32s; 4], weights: [S::u16s; 4]) -> [S::u16s; 4] {
    let mut running = [S::f32s::splat(pixels[0].token(), 0.0); 4];
    for i in 0..4 {
        // Where all four are clear, the small addition leaves the weights as they were.
        let alpha = (pixels[i] >> 24).cast_signed().to_float::<S::f32s>() + 1.0 / 4096.0;
        running[i] = running[i.max(1) - 1] + alpha * (weights[i].bitcast::<S::i32s>() >> 16).to_float::<S::f32s>();
    }
    let (scale, mut scaled) = (running[3].recip() * 256.0, weights);
    let mut before = S::u16s::splat(pixels[0].token(), 0);
    for i in 0..4 {
        let so_far = twice::<S>((running[i] * scale + ROUND).to_bits() & 511);
        (scaled[i], before) = (so_far - before, so_far);
    }
    scaled
}
