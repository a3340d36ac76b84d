//! Stretching a row of cells across a chunk of pixels, with the same quadratic B-spline that
//! `slopes` uses downward.

use fearless_simd::prelude::*;

use super::slopes::{Reading, Triple};
use super::{CHUNK, Lanes};
use crate::math::simd::ROUND;

/// The slope across, the slope down and the shade at each pixel of a chunk.
#[derive(Default)]
pub struct Ripple(pub [Lanes<f32>; 3]);

#[inline(always)]
fn nearest_cell(reading: &Reading, x: usize) -> usize {
    ((reading.start + x as f32 * reading.step + ROUND).to_bits() - ROUND.to_bits()) as usize
}

/// Whether the water under `len` pixels from `x` on is exactly flat.
#[inline(always)]
pub fn is_flat(cells: &Triple, reading: &Reading, x: usize, len: usize) -> bool {
    let under = nearest_cell(reading, x) - 1..nearest_cell(reading, x + len - 1) + 2;
    let mut flat = true;
    for index in 0..3 {
        // Moving water nearly always shows in the first cell, which spares the rest of the search.
        let row = &cells.cells(index)[under.clone()];
        flat = flat && row[0] == 0.0 && row.iter().fold(0, |bits, value| bits | value.to_bits()) << 1 == 0;
    }
    flat
}

/// Where each pixel of a row falls among the cells. Seen from above, all rows share one.
#[derive(Default)]
pub struct Weights {
    /// The start and the step of the reading that these are for.
    of: Option<(f32, f32)>,
    /// For each chunk, the weights of the cells before and after each pixel's own, and its own: as the
    /// bytes that pick it out of a vector, or else counted from the vector's first.
    chunks: Vec<([Lanes<f32>; 2], Lanes<u32>)>,
    /// The cell of each vector's first pixel.
    firsts: Vec<u32>,
}

/// Times a lane's number, plus `PICKS`, this gives the numbers of its four bytes.
const LANE_BYTES: u32 = 0x0404_0404;
const PICKS: u32 = 0x0302_0100;

/// Whether the cells under one vector of pixels fit in one vector, so that a shuffle fetches them.
#[inline(always)]
fn shuffles(reading: &Reading) -> bool {
    reading.step < 0.999
}

impl Weights {
    #[inline(always)]
    pub fn prepare<S: Simd>(&mut self, simd: S, reading: &Reading, width: usize) {
        if self.of.replace((reading.start, reading.step)) == Some((reading.start, reading.step)) {
            return;
        }
        let (lanes, lane) = (S::f32s::LEN, S::f32s::from_fn(simd, |lane| lane as f32));
        self.chunks.resize_with(width.div_ceil(CHUNK), Default::default);
        self.firsts.resize(width.div_ceil(lanes), 0);
        for (x, first) in (0..width).step_by(lanes).zip(&mut self.firsts) {
            let (([before, after], picks), at) = (&mut self.chunks[x / CHUNK], x % CHUNK..x % CHUNK + lanes);
            // Lanes past the end repeat the last pixel, so that they read nothing stale.
            let position = (lane + x as f32).min((width - 1) as f32) * reading.step + reading.start;
            let rounded = position + ROUND;
            let t = position - (rounded - ROUND);
            ((t - 0.5) * (t - 0.5) * 0.5).store_slice(&mut before.0[at.clone()]);
            ((t + 0.5) * (t + 0.5) * 0.5).store_slice(&mut after.0[at.clone()]);
            *first = nearest_cell(reading, x) as u32;
            let cell = rounded.to_bits() - (ROUND.to_bits() + *first);
            if shuffles(reading) { cell * LANE_BYTES + PICKS } else { cell }.store_slice(&mut picks.0[at]);
        }
    }
}

#[inline(always)]
pub fn run<S: Simd>(
    simd: S,
    cells: &Triple,
    reading: &Reading,
    weights: &Weights,
    (x, len): (usize, usize),
    out: &mut Ripple,
) {
    let (lanes, ([before, after], picks)) = (S::f32s::LEN, &weights.chunks[x / CHUNK]);
    let rows = [cells.cells(0), cells.cells(1), cells.cells(2)];
    for (at, &first) in (0..len.min(CHUNK)).step_by(lanes).zip(&weights.firsts[x / lanes..]) {
        let (before, after) =
            (S::f32s::from_slice(simd, &before.0[at..at + lanes]), S::f32s::from_slice(simd, &after.0[at..at + lanes]));
        let (cell, first) = (S::u32s::from_slice(simd, &picks.0[at..at + lanes]), first as usize);
        let bytes: S::u8s = cell.bitcast();
        for (row, out) in rows.into_iter().zip(&mut out.0) {
            let (left, middle, right);
            if shuffles(reading) {
                let window = &row[first - 1..][..lanes + 2];
                left = S::f32s::from_slice(simd, &window[..lanes]).swizzle_dyn(bytes);
                middle = S::f32s::from_slice(simd, &window[1..][..lanes]).swizzle_dyn(bytes);
                right = S::f32s::from_slice(simd, &window[2..]).swizzle_dyn(bytes);
            } else {
                let mut near = [S::f32s::splat(simd, 0.0); 3];
                for (lane, &cell) in cell.as_slice().iter().enumerate() {
                    let window = &row[first + cell as usize - 1..][..3];
                    (near[0][lane], near[1][lane], near[2][lane]) = (window[0], window[1], window[2]);
                }
                [left, middle, right] = near;
            }
            (middle + ((left - middle) * before + (right - middle) * after)).store_slice(&mut out.0[at..at + lanes]);
        }
    }
}
