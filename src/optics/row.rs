//! The row kernel: one row of pixels from its row of cells.

use fearless_simd::prelude::*;

use super::light::Lighting;
use super::runs::{CHUNK, RUN, RUNS, Runs, Values};
use super::sample::{Fetched, Lookup, Sampled, Shift, take_channel};
use super::slopes::UNIT_BITS;
use super::spread::{Ripple, Spread};
use super::underlay::Underlay;
use super::{Pass, height_pixel, normal_pixel};
use crate::math::simd;
use crate::raster::Pixel;

/// The normal pass shows the softened slope, times 0.6.
const NORMAL_SLOPE: f32 = 0.6 / (1 << UNIT_BITS) as f32;

/// The buffers of one chunk.
#[derive(Default)]
pub struct Chunk {
    ripple: Ripple,
    fetched: Fetched,
    /// The second is for the red and the blue of a fringe.
    sampled: [Sampled; 2],
}

pub struct Row<'a> {
    pub underlay: &'a Underlay,
    pub lighting: &'a Lighting,
    /// For red, green and blue.
    pub shifts: [Shift; 3],
    pub pass: Pass,
    pub y: usize,
}

/// Flat water, or land, from `x` on.
#[inline(always)]
pub fn calm(underlay: &Underlay, pass: Pass, x: usize, y: usize, out: &mut [Pixel]) {
    match pass {
        Pass::Color => out.copy_from_slice(&underlay.row(y)[x..][..out.len()]),
        _ => out.fill(pass.calm()),
    }
}

#[inline(always)]
fn pixels_of(run: usize, chunk: &mut [Pixel]) -> &mut [Pixel] {
    let end = chunk.len().min((run + 1) * RUN);
    &mut chunk[run * RUN..end]
}

impl Row<'_> {
    #[inline(always)]
    pub fn draw<S: Simd>(&self, simd: S, spread: Spread, chunk: &mut Chunk, out: &mut [Pixel]) {
        let Self { underlay, pass, shifts, y, .. } = *self;
        // Blue is bent most.
        let (stirred, gentle) = (spread.stirred(simd), shifts[2].gentle());
        for (x, out) in (0..).step_by(CHUNK).zip(out.chunks_mut(CHUNK)) {
            let below = |run: usize| ((1u128 << run.saturating_sub(x / RUN).min(out.len().div_ceil(RUN))) - 1) as u64;
            let (all, [water, land]) = (below(x / RUN + RUNS), underlay.cover(x, y));
            let wet = Runs(water.0 & below(stirred.end) & !below(stirred.start));
            // Lookups reach into rows below too sparsely for the processor to see them coming.
            let ahead =
                underlay.padded.pixels.get(underlay.index(x, y + shifts[1].rows() / 2 + 3)..).unwrap_or_default();
            let [moving, steep] = spread.run(
                simd,
                (x, out.len()),
                wet,
                gentle,
                &mut chunk.ripple,
                #[inline(always)]
                |run| {
                    simd::prefetch(simd, ahead.get(run * RUN..(run + 1) * RUN).unwrap_or_default());
                    simd::prefetch(simd, out.get(run * RUN..(run + 1) * RUN).unwrap_or_default());
                },
            );
            if moving.0 == 0 {
                calm(underlay, pass, x, y, out);
                continue;
            }
            for run in Runs(all & !moving.0) {
                // A whole run has a known length, and so is copied without a call.
                match out[run * RUN..].first_chunk_mut::<RUN>() {
                    Some(whole) => calm(underlay, pass, x + run * RUN, y, whole),
                    None => calm(underlay, pass, x + run * RUN, y, &mut out[run * RUN..]),
                }
            }
            if pass != Pass::Color {
                for run in moving {
                    self.data(simd, &chunk.ripple.0[run], x + run * RUN, pixels_of(run, out));
                }
                continue;
            }
            match underlay.opaque {
                true => self.colour::<S, true>(simd, x, [moving, steep], chunk, out),
                false => self.colour::<S, false>(simd, x, [moving, steep], chunk, out),
            }
            for run in Runs(moving.0 & land.0) {
                underlay.blend_shore(x + run * RUN, y, pixels_of(run, out));
            }
        }
    }

    #[inline(always)]
    fn colour<S: Simd, const OPAQUE: bool>(
        &self,
        simd: S,
        x: usize,
        [moving, steep]: [Runs; 2],
        chunk: &mut Chunk,
        out: &mut [Pixel],
    ) {
        let (Chunk { ripple, fetched, sampled: [sampled, other] }, lighting) = (chunk, *self.lighting);
        let (underlay, origin) = (self.underlay, self.underlay.index(x, self.y));
        for &channel in if lighting.dispersion > 0.0 { &[1, 0, 2][..] } else { &[1] } {
            let lookup = Lookup { underlay, origin, shift: self.shifts[channel], ripple };
            let target = if channel == 1 { &mut *sampled } else { &mut *other };
            simd::apart(
                simd,
                #[inline(always)]
                || lookup.near::<S, OPAQUE>(simd, Runs(moving.0 & !steep.0), target),
            );
            simd::apart(
                simd,
                #[inline(always)]
                || lookup.far::<S, OPAQUE>(simd, steep, fetched, target),
            );
            if channel != 1 {
                take_channel::<S, OPAQUE>(simd, moving, channel, other, sampled);
            }
        }
        simd::apart(
            simd,
            #[inline(always)]
            move || {
                let ((whole, rest), mut last) = (out.as_chunks_mut(), [0; RUN]);
                for run in moving {
                    lighting.apply::<S, OPAQUE>(
                        simd,
                        &ripple.0[run],
                        &sampled.0[run],
                        whole.get_mut(run).unwrap_or(&mut last),
                    );
                }
                if !rest.is_empty() && moving.0 >> whole.len() != 0 {
                    rest.copy_from_slice(&last[..rest.len()]);
                }
            },
        );
    }

    /// One run of the height or the normal pass.
    #[inline(always)]
    fn data<S: Simd>(&self, simd: S, [first, second, _]: &[Values; 3], x: usize, out: &mut [Pixel]) {
        let weights = self.underlay.weights(x..x + out.len(), self.y).unwrap_or(&[255; RUN]);
        let (first, second) = (first.pixels(simd), second.pixels(simd));
        for ((out, &weight), (&first, &second)) in out.iter_mut().zip(weights).zip(first.iter().zip(&second)) {
            let weight = f32::from(weight) / 255.0;
            let (first, second) = (f32::from(first) * weight, f32::from(second) * weight);
            *out = match self.pass {
                Pass::Height => height_pixel(first),
                _ => normal_pixel(first * NORMAL_SLOPE, second * NORMAL_SLOPE),
            };
        }
    }
}
