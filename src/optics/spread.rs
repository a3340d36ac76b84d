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

#[inline(always)]
pub fn run<S: Simd>(simd: S, cells: &Triple, reading: &Reading, x: usize, len: usize, out: &mut Ripple) {
    let lanes = S::f32s::LEN;
    let lane = S::f32s::from_fn(simd, |lane| lane as f32);
    let rows = [cells.cells(0), cells.cells(1), cells.cells(2)];
    for at in (0..len.min(CHUNK)).step_by(lanes) {
        // Lanes past the end repeat the last pixel, so that they read nothing stale.
        let position = (lane + (x + at) as f32).min((x + len - 1) as f32) * reading.step + reading.start;
        let rounded = position + ROUND;
        let t = position - (rounded - ROUND);
        let (before, after) = ((t - 0.5) * (t - 0.5) * 0.5, (t + 0.5) * (t + 0.5) * 0.5);
        let first = nearest_cell(reading, x + at);
        let cell = rounded.to_bits() - (ROUND.to_bits() + first as u32);
        let bytes: S::u8s = (cell * 0x0404_0404 + 0x0302_0100).bitcast();
        for (row, out) in rows.into_iter().zip(&mut out.0) {
            let (left, middle, right);
            if reading.step < 0.999 {
                // The cells under one vector of pixels fit in one vector, so a shuffle fetches them.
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
