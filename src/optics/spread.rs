//! Stretching a row of cells across a chunk of pixels, with the same quadratic B-spline that
//! `filter` uses downward.

use fearless_simd::prelude::*;

use super::filter::Reading;
use super::slopes::Triple;
use super::{CHUNK, Lanes};
use crate::math::fixed::product;

/// The slope across, the slope down and the shade at each pixel of a chunk.
#[derive(Default)]
pub struct Ripple([Lanes<i16>; 3]);

impl Ripple {
    /// The three, for the vector of pixels from `at` on.
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S, at: usize) -> [S::i16s; 3] {
        let ([across, down, shade], range) = (&self.0, at..at + S::i16s::LEN);
        [
            S::i16s::from_slice(simd, &across.0[range.clone()]),
            S::i16s::from_slice(simd, &down.0[range.clone()]),
            S::i16s::from_slice(simd, &shade.0[range]),
        ]
    }

    /// The first two, pixel by pixel.
    #[inline(always)]
    pub fn pairs(&self) -> impl Iterator<Item = (i16, i16)> {
        self.0[0].0.iter().copied().zip(self.0[1].0.iter().copied())
    }
}

/// Places along a row are counted in these parts of a cell.
const CELL: usize = 1 << 16;

/// One row of cells, ready to be stretched.
pub struct Spread<'a, S: Simd> {
    rows: [&'a [i16]; 3],
    reading: &'a Reading,
    /// From one pixel to the next, and from a vector's first to each of its own, in whole cells and parts.
    step: usize,
    wholes: S::u16s,
    parts: S::u16s,
}

impl<'a, S: Simd> Spread<'a, S> {
    #[inline(always)]
    pub fn new(simd: S, cells: &'a Triple, reading: &'a Reading) -> Self {
        let step = (reading.step * CELL as f64 + 0.5) as usize;
        Self {
            rows: [cells.row(0), cells.row(1), cells.row(2)],
            reading,
            step,
            wholes: S::u16s::from_fn(simd, |lane| (lane * step / CELL) as u16),
            parts: S::u16s::from_fn(simd, |lane| lane as u16) * step as u16,
        }
    }

    /// The place of the chunk that begins at `x`, whose whole part is the first of the three cells that it reads.
    #[inline(always)]
    fn start(&self, x: usize) -> usize {
        ((self.reading.start - 0.5 + x as f64 * self.reading.step) * CELL as f64 + 0.5) as i64 as usize
    }

    /// Whether the water under the chunk of `len` pixels from `x` on is exactly flat.
    #[inline(always)]
    pub fn is_flat(&self, x: usize, len: usize) -> bool {
        let under = self.start(x) / CELL..(self.start(x) + (len - 1) * self.step) / CELL + 3;
        let mut flat = true;
        for row in self.rows {
            // Moving water nearly always shows in the first cell, which spares the rest of the search.
            let row = &row[under.clone()];
            flat = flat && row[0] == 0 && row.iter().fold(0, |bits, value| bits | value) == 0;
        }
        flat
    }

    /// Lanes past `len` get some slope or other.
    #[inline(always)]
    pub fn run(&self, x: usize, len: usize, out: &mut Ripple) {
        let lanes = S::i16s::LEN;
        match (lanes - 1) * self.step <= (lanes - 3) * CELL {
            true => self.stretch::<true>(x, len, out),
            false => self.stretch::<false>(x, len, out),
        }
    }

    /// With `NARROW`, the cells under a vector of pixels fit in one vector.
    #[inline(always)]
    fn stretch<const NARROW: bool>(&self, x: usize, len: usize, out: &mut Ripple) {
        let (simd, lanes, start) = (self.parts.token(), S::i16s::LEN, self.start(x));
        for at in (0..len.min(CHUNK)).step_by(lanes) {
            let place = start + at * self.step;
            let part = self.parts + place as u16;
            let cell = part.simd_lt(self.parts).select(self.wholes + 1, self.wholes);
            let t = (part >> 1).cast_signed();
            let after = product::<S>(t, t >> 1);
            let before = after - t + (1 << 14);
            // Adding `i16::MIN` wraps round to adding 1.
            let own = -(before + after) + i16::MIN;
            let cells = [cell, cell + 1, cell + 2];
            let reach = if NARROW { 0 } else { (place % CELL + (lanes.min(len - at) - 1) * self.step) / CELL + 3 };
            for (row, out) in self.rows.into_iter().zip(&mut out.0) {
                let [left, middle, right] = pick::<S, NARROW>(simd, &row[place / CELL..], cells, reach);
                let sum =
                    (product::<S>(left, before) + product::<S>(right, after)).saturating_add(product::<S>(middle, own));
                sum.store_slice(&mut out.0[at..at + lanes]);
            }
        }
    }
}

/// The values of `row` at `cells`, as far as those are below `reach`.
#[inline(always)]
fn pick<S: Simd, const NARROW: bool>(simd: S, row: &[i16], cells: [S::u16s; 3], reach: usize) -> [S::i16s; 3] {
    let (lanes, mut picked) = (S::i16s::LEN, [S::i16s::splat(simd, 0); 3]);
    for from in (0..reach.max(1)).step_by(lanes) {
        let window = S::i16s::from_slice(simd, &row[from..][..lanes]);
        for (picked, cell) in picked.iter_mut().zip(cells) {
            let lane = if NARROW { cell } else { cell & (lanes as u16 - 1) };
            let found = window.swizzle_dyn((lane * 0x0202 + 0x0100).bitcast::<S::u8s>());
            *picked = if NARROW { found } else { cell.simd_ge(from as u16).select(found, *picked) };
        }
    }
    picked
}
