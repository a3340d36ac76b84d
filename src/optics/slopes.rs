//! What the light needs to know of each cell of the water: the slope across, the slope down, and
//! the shade that they and the curvature give.
//!
//! A young ring is a hundred times steeper than an old one, and both must show. So all three are
//! divided by `sqrt(1 + e^2)`, with `e` their joint size in units of a knee. Slope and curvature
//! peak a quarter of a wave apart, so `e` is the height of the train and crests keep their shape.

use fearless_simd::prelude::*;

use super::runs::{RUN, Values};
use crate::math::simd::{ROUND, load, store};
use crate::wave::basin::Basin;
use crate::wave::field::{Field, LANES};
use crate::wave::physics::BASE_DETAIL;

/// Radians a cell of a typical ripple at the base detail; it puts curvature on the scale of slope.
const TYPICAL_WAVENUMBER: f32 = 0.75;
/// Ripples with `e` under this are exactly flat: too faint to see, they would still cost time and bytes.
const FAINT: f32 = 0.008;
/// Levels of the height pass to one unit of length.
const HEIGHT_LEVELS: f64 = 1e6;
/// The bits after the point of the three quantities, which run from -1 to 1.
pub const UNIT_BITS: u32 = 14;

/// The cells that are worked out at a time.
const STRETCH: usize = 128;

/// The three quantities along a row of cells. Each has spare cells at its end, so that vector loads
/// need no special last case.
#[derive(Default)]
pub struct Triple([Vec<Values>; 3]);

impl Triple {
    pub fn resize(&mut self, cells: usize) {
        self.0.iter_mut().for_each(|row| row.resize(cells / RUN + 3, Values::default()));
    }

    #[inline(always)]
    pub fn row(&self, index: usize) -> &[i16] {
        bytemuck::cast_slice(&self.0[index])
    }

    #[inline(always)]
    pub fn rows_mut(&mut self) -> [&mut [i16]; 3] {
        let [across, down, shade] = &mut self.0;
        [bytemuck::cast_slice_mut(across), bytemuck::cast_slice_mut(down), bytemuck::cast_slice_mut(shade)]
    }
}

/// What to read from the heights.
#[derive(Clone, Copy)]
pub struct Quantity<'a> {
    pub heights: &'a Field,
    pub basin: &'a Basin,
    pub detail: f64,
    /// The slope above which waves stop looking much steeper.
    pub knee: f32,
    /// What each of the three adds to the shade, which takes the place of the curvature.
    pub shading: [f32; 3],
    /// Only the height, in levels of the height pass, in place of the first quantity.
    pub plain: bool,
}

#[inline(always)]
fn nearest(value: f32) -> i16 {
    (value + ROUND).to_bits() as i16
}

/// The nearest whole numbers to a vector of products.
#[inline(always)]
fn scaled<S: Simd>(simd: S, values: &[f32; STRETCH], scale: &[f32; STRETCH], at: usize) -> S::i32s {
    let product = load::<S, S::f32s>(simd, values, at) * load::<S, S::f32s>(simd, scale, at);
    (product + ROUND).bitcast::<S::i32s>() - ROUND.to_bits() as i32
}

/// The factor for a cell with this `e^2`.
#[inline(always)]
fn softening(size: f32) -> f32 {
    let size = if size > FAINT * FAINT { size } else { FAINT * FAINT };
    (size - FAINT * FAINT) * (1 << UNIT_BITS) as f32 / (size * (1.0 + size).sqrt())
}

impl Quantity<'_> {
    #[inline(always)]
    pub fn fill<S: Simd>(self, simd: S, y: usize, out: &mut Triple) {
        let (wet, size) = (&self.basin.rows[y].wet, self.basin.size);
        let cells = (wet.start * LANES).max(1)..(wet.end * LANES).clamp(1, size.width - 1);
        let (len, [across, down, shade]) = (cells.len(), out.rows_mut());
        for row in [&mut *across, &mut *down, &mut *shade] {
            row[..cells.start].fill(0);
            row[cells.end..].fill(0);
        }
        if len == 0 {
            return;
        }
        let (across, down, shade) = (&mut across[cells.start..], &mut down[cells.start..], &mut shade[cells.start..]);
        let at = |row: usize, right: usize| &self.heights.cells(y + row - 1)[cells.start + right - 1..][..len];
        let around = [at(0, 0), at(0, 1), at(0, 2), at(1, 0), at(1, 1), at(1, 2), at(2, 0), at(2, 1), at(2, 2)];
        if self.plain {
            let levels = (HEIGHT_LEVELS / self.detail) as f32;
            across
                .iter_mut()
                .zip(at(1, 1))
                .for_each(|(out, height)| *out = nearest((height * levels).clamp(-32767.0, 32767.0)));
            return;
        }
        let [tilt_x, tilt_y, caustics] = self.shading;
        let slope = 1.0 / (12.0 * self.knee);
        let bend = (self.detail / BASE_DETAIL) as f32 / (6.0 * self.knee * TYPICAL_WAVENUMBER);
        // In one loop, the root and the quotient would keep the processor waiting.
        let [mut gx, mut gy, mut lit, mut scale] = [[0.0; STRETCH]; 4];
        for first in (0..len).step_by(STRETCH) {
            let count = (len - first).min(STRETCH);
            let [nw, n, ne, w, c, e, sw, s, se] = around.map(
                #[inline(always)]
                |row| &row[first..][..count],
            );
            for x in 0..count {
                let (rising, falling) = (se[x] - nw[x], ne[x] - sw[x]);
                gx[x] = ((rising + falling) + 4.0 * (e[x] - w[x])) * slope;
                gy[x] = ((rising - falling) + 4.0 * (s[x] - n[x])) * slope;
                let corners = (nw[x] + se[x]) + (ne[x] + sw[x]);
                let crest = (20.0 * c[x] - (corners + 4.0 * ((n[x] + s[x]) + (w[x] + e[x])))) * bend;
                scale[x] = gx[x] * gx[x] + gy[x] * gy[x] + crest * crest;
                lit[x] = gx[x] * tilt_x + gy[x] * tilt_y + crest * caustics;
            }
            scale[..count].iter_mut().for_each(|size| *size = softening(*size));
            scale[count..].fill(0.0);
            for (out, values) in [(&mut *across, &gx), (&mut *down, &gy), (&mut *shade, &lit)] {
                for at in (0..count.div_ceil(S::i16s::LEN)).map(|vector| vector * S::i16s::LEN) {
                    let (low, high) =
                        (scaled(simd, values, &scale, at), scaled(simd, values, &scale, at + S::f32s::LEN));
                    store(low.relaxed_narrow(high), out, first + at);
                }
            }
        }
    }
}
