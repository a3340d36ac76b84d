//! Looking the underlay up between its pixels, displaced by the slope of the water.
//!
//! Most water moves the picture by less than a pixel. There the four pixels around each lookup are
//! picked out of nine plain loads. Only under steeper waves are they fetched one by one, which is
//! still faster than a gather instruction. Both ways give the same four pixels.

use fearless_simd::prelude::*;

use super::slopes::UNIT_BITS;
use super::spread::Ripple;
use super::underlay::Underlay;
use super::{CHUNK, Lanes};
use crate::math::Point;
use crate::math::fixed::{self, product};
use crate::math::simd::ROUND;
use crate::raster::Pixel;

/// How far slopes displace the picture.
#[derive(Clone, Copy)]
pub struct Shift {
    factors: [i16; 2],
    /// A displacement has this many bits after the point: eight, unless it is too long for that.
    bits: u32,
}

impl Shift {
    /// `pixels` is the displacement for a slope of 1.
    pub fn new(pixels: Point) -> Self {
        let bits = (UNIT_BITS - 1 - (pixels.x.abs().max(pixels.y.abs()) as u32 | 1).ilog2()).min(8);
        Self { factors: [pixels.x, pixels.y].map(|pixels| fixed::of(pixels, bits + 15 - UNIT_BITS)), bits }
    }

    /// The most whole rows that it reaches.
    #[inline(always)]
    pub fn down(self) -> usize {
        usize::from(self.factors[1].unsigned_abs()) >> (self.bits + 15 - UNIT_BITS)
    }

    #[inline(always)]
    fn of<S: Simd>(self, [across, down, _]: [S::i16s; 3]) -> (S::i16s, S::i16s) {
        (product::<S>(across, self.factors[0]), product::<S>(down, self.factors[1]))
    }
}

/// The lookups of one chunk.
#[derive(Clone, Copy)]
pub struct Lookup<'a> {
    pub underlay: &'a Underlay,
    /// Where the chunk begins in the underlay.
    pub origin: usize,
    pub shift: Shift,
}

/// The pixels that were fetched for a chunk.
#[derive(Default)]
pub struct Fetched {
    /// A bit for each vector of pixels that was.
    vectors: u32,
    index: Lanes<u32>,
    upper: Lanes<[Pixel; 2]>,
    lower: Lanes<[Pixel; 2]>,
}

/// Red, green and blue in 256ths of a level, and alpha in the high byte.
pub struct Sampled<S: Simd> {
    pub colour: [S::u16s; 3],
    pub alpha: S::u16s,
}

impl Lookup<'_> {
    /// Fetches what the steep parts of `len` pixels need.
    #[inline(always)]
    pub fn fetch<S: Simd>(self, simd: S, ripple: &Ripple, len: usize, out: &mut Fetched) {
        let (padded, stride) = (&self.underlay.padded.pixels, self.underlay.padded.size.width);
        let (lanes, bits, lane) = (S::u32s::LEN, self.shift.bits, S::i32s::from_fn(simd, |lane| lane as i32));
        let mut vectors = 0;
        for at in (0..len.min(CHUNK)).step_by(2 * lanes) {
            let (across, down) = self.shift.of::<S>(ripple.load(simd, at));
            let steep = ((across + (1 << bits)) | (down + (1 << bits))).cast_unsigned().simd_ge(2 << bits).to_bitmask();
            if steep != 0 {
                vectors |= (u32::from(steep % (1 << lanes) != 0) | u32::from(steep >> lanes != 0) << 1) << (at / lanes);
                let (across, down) = ((across >> bits).widen(), (down >> bits).widen());
                for (at, across, down) in [(at, across.0, down.0), (at + lanes, across.1, down.1)] {
                    let index = down * stride as i32 + across + (lane + (self.origin + at) as i32);
                    index.cast_unsigned().store_slice(&mut out.index.0[at..at + lanes]);
                }
            }
        }
        out.vectors = vectors;
        let reach = padded.len() - stride;
        let (upper, lower) = (&padded[..reach], &padded[stride..][..reach]);
        while vectors != 0 {
            let at = vectors.trailing_zeros() as usize * lanes;
            vectors &= vectors - 1;
            let pairs = out.upper.0[at..at + lanes].iter_mut().zip(&mut out.lower.0[at..at + lanes]);
            for ((up, low), &index) in pairs.zip(&out.index.0[at..at + lanes]) {
                let pair = index as usize..index as usize + 2;
                up.copy_from_slice(&upper[pair.clone()]);
                low.copy_from_slice(&lower[pair]);
            }
        }
    }

    /// The four pixels around each of a vector of lookups from `at` on, which fall `back` and `up` of their own or not.
    #[inline(always)]
    fn around<S: Simd>(self, simd: S, fetched: &Fetched, at: usize, [back, up]: [S::mask32s; 2]) -> [S::u16s; 4] {
        let (lanes, stride) = (S::u32s::LEN, self.underlay.padded.size.width);
        let ((a, b), (c, d)) = if fetched.vectors >> (at / lanes) & 1 == 1 {
            (columns(simd, &fetched.upper.0[at..at + lanes]), columns(simd, &fetched.lower.0[at..at + lanes]))
        } else {
            let near = &self.underlay.padded.pixels[self.origin + at - stride - 1..][..2 * stride + lanes + 2];
            let (above, level, below) = (
                beside(simd, near, back),
                beside(simd, &near[stride..], back),
                beside(simd, &near[2 * stride..], back),
            );
            (
                (up.select(above.0, level.0), up.select(above.1, level.1)),
                (up.select(level.0, below.0), up.select(level.1, below.1)),
            )
        };
        [a.bitcast(), b.bitcast(), c.bitcast(), d.bitcast()]
    }

    /// The pixels from `at` on in the chunk, where the water has the slopes `ripple`.
    #[inline(always)]
    pub fn sample<S: Simd, const OPAQUE: bool>(
        self,
        simd: S,
        fetched: &Fetched,
        at: usize,
        ripple: [S::i16s; 3],
    ) -> Sampled<S> {
        let (across, down) = self.shift.of::<S>(ripple);
        let (back, up) = (across.simd_lt(0).widen(), down.simd_lt(0).widen());
        let first = self.around(simd, fetched, at, [back.0, up.0]);
        let second = self.around(simd, fetched, at + S::u32s::LEN, [back.1, up.1]);
        let (mut red_green, mut blue_alpha) = (first, first);
        for corner in 0..4 {
            (red_green[corner], blue_alpha[corner]) = first[corner].deinterleave(second[corner]);
        }
        // The weights are in 256ths.
        let (right, lower) = ((across << (8 - self.shift.bits)) & 255, (down << (8 - self.shift.bits)) & 255);
        let (right, lower, both) =
            (right.cast_unsigned(), lower.cast_unsigned(), product::<S>(right << 7, lower).cast_unsigned());
        let mut weights = [both - right - lower + 256, right - both, lower - both, both];
        let mut alpha = S::u16s::splat(simd, 0xff00);
        if !OPAQUE {
            alpha &= weighed::<S>(high::<S>(blue_alpha), weights) + 128;
            weights = by_coverage::<S>(high::<S>(blue_alpha), weights);
        }
        // The high bytes wrap round in the sum of both. Taking them off again beats masking each,
        // and those of an opaque alpha wrap round to nothing.
        let green = weighed::<S>(high::<S>(red_green), weights);
        let (red, mut blue) = (weighed::<S>(red_green, weights) - (green << 8), weighed::<S>(blue_alpha, weights));
        if !OPAQUE {
            blue -= weighed::<S>(high::<S>(blue_alpha), weights) << 8;
        }
        Sampled { colour: [red, green, blue], alpha }
    }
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

#[inline(always)]
fn high<S: Simd>([a, b, c, d]: [S::u16s; 4]) -> [S::u16s; 4] {
    [a >> 8, b >> 8, c >> 8, d >> 8]
}

#[inline(always)]
fn weighed<S: Simd>([a, b, c, d]: [S::u16s; 4], weights: [S::u16s; 4]) -> S::u16s {
    (a * weights[0] + b * weights[1]) + (c * weights[2] + d * weights[3])
}

/// Scales the weights by the pixels' alpha, so that a clear pixel lends no colour. They still add up to 256.
#[inline(always)]
fn by_coverage<S: Simd>(alphas: [S::u16s; 4], weights: [S::u16s; 4]) -> [S::u16s; 4] {
    let (simd, [a, b, c, d]) = (weights[0].token(), alphas);
    if ((a ^ b) | (a ^ c) | (a ^ d)).simd_eq(0).all_true() {
        return weights;
    }
    let (total, zero) = (weighed::<S>(alphas, weights), S::u16s::splat(simd, 0));
    let (totals, mut scaled, mut running, mut before) = (total.max(1).widen(), weights, zero, zero);
    for corner in 0..4 {
        running += alphas[corner] * weights[corner];
        let parts = running.widen();
        let so_far = share::<S>(parts.0, totals.0).narrow(share::<S>(parts.1, totals.1));
        (scaled[corner], before) = (total.simd_eq(0).select(weights[corner], so_far - before), so_far);
    }
    scaled
}

/// `part` in 256ths of `whole`, in the low half of each lane.
#[inline(always)]
fn share<S: Simd>(part: S::u32s, whole: S::u32s) -> S::u32s {
    (part.cast_signed().to_float::<S::f32s>() * (whole.cast_signed().to_float::<S::f32s>().recip() * 256.0) + ROUND)
        .to_bits()
}
