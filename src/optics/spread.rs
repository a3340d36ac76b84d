//! Stretching a row of cells across a chunk of pixels, with the same quadratic B-spline that
//! `filter` uses downward.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::filter::Reading;
use super::runs::{Buffer, RUN, Runs, vectors};
use super::slopes::Triple;
use crate::math::fixed::product;

/// The slope across, the slope down and the shade at each pixel of a chunk.
pub type Ripple = Buffer<3>;

/// Places along a row are counted in these parts of a cell.
const CELL: usize = 1 << 16;

/// One row of cells, ready to be stretched.
pub struct Spread<'a, S: Simd> {
    rows: [&'a [i16]; 3],
    /// The place of the first pixel, whose whole part is the first of the three cells that it reads,
    /// and the way to the next pixel. Both are in parts of parts, so that no error builds up.
    start: u64,
    step: u64,
    /// From a vector's first pixel to each of its own, in whole cells and in parts. The limit on cells
    /// keeps the first within sixteen bits.
    wholes: S::u16s,
    parts: S::u16s,
}

impl<'a, S: Simd> Spread<'a, S> {
    #[inline(always)]
    pub fn new(simd: S, cells: &'a Triple, reading: &Reading) -> Self {
        let fine = |cells: f64| (cells * CELL as f64 * CELL as f64) as u64;
        let (start, step, len) = (fine(reading.start - 0.5), fine(reading.step), cells.row(0).len());
        let (lane, near) = (S::u16s::from_fn(simd, |lane| lane as u16), step as usize / CELL);
        Self {
            rows: [cells.row(0), &cells.row(1)[..len], &cells.row(2)[..len]],
            start,
            step,
            wholes: S::u16s::from_fn(simd, |lane| (lane * near / CELL) as u16),
            parts: lane * near as u16,
        }
    }

    /// The runs of the row outside which the water is exactly flat.
    #[inline(always)]
    pub fn stirred(&self) -> Range<usize> {
        let (simd, lanes) = (self.parts.token(), S::i16s::LEN);
        let (mut first, mut end) = (usize::MAX, 0);
        for at in (0..self.rows[0].len() / lanes).map(|vector| vector * lanes) {
            let [a, b, c] = [&self.rows[0][at..][..lanes], &self.rows[1][at..][..lanes], &self.rows[2][at..][..lanes]];
            let any = S::i16s::from_slice(simd, a) | S::i16s::from_slice(simd, b) | S::i16s::from_slice(simd, c);
            (first, end) = if any.simd_ne(0).any_true() { (first.min(at), at + lanes) } else { (first, end) };
        }
        let run = |cell: usize| ((cell as u64) << 32).saturating_sub(self.start) / (self.step * RUN as u64).max(1);
        if end == 0 { 0..0 } else { run(first.saturating_sub(3)) as usize..run(end + 1) as usize + 1 }
    }

    /// Fills `runs` of the chunk of `len` pixels from `x` on; past its end they are flat.
    /// `each` hears of every one, so that it can ask for memory while this keeps the processor busy.
    /// Returns those that are not flat, and those with a slope over `gentle`, across or down.
    #[inline(always)]
    pub fn run(
        &self,
        (x, len): (usize, usize),
        runs: Runs,
        gentle: [i16; 2],
        out: &mut Ripple,
        each: impl Fn(usize),
    ) -> [Runs; 2] {
        let lanes = S::i16s::LEN;
        match (lanes - 1) * (self.step as usize / CELL) <= (lanes - 3) * CELL {
            true => self.stretch::<true>((x, len), runs, gentle, out, each),
            false => self.stretch::<false>((x, len), runs, gentle, out, each),
        }
    }

    /// With `NARROW`, the cells under a vector of pixels fit in one vector.
    #[inline(always)]
    fn stretch<const NARROW: bool>(
        &self,
        (x, len): (usize, usize),
        runs: Runs,
        gentle: [i16; 2],
        out: &mut Ripple,
        each: impl Fn(usize),
    ) -> [Runs; 2] {
        let Self { rows, start, step, wholes, parts } = *self;
        let (simd, lanes, near) = (parts.token(), S::i16s::LEN, step as usize / CELL);
        let (mut moving, mut steep) = (0, 0);
        for run in runs {
            each(run);
            let (mut any, mut excess) = (S::i16s::splat(simd, 0), S::i16s::splat(simd, 0));
            for at in vectors::<S>() {
                let left = len - run * RUN;
                let place = ((start + (x + run * RUN) as u64 * step) / CELL as u64) as usize
                    + if at < left { at * near } else { 0 };
                let part = parts + place as u16;
                let cell = part.simd_lt(parts).select(wholes + 1, wholes);
                let t = (part >> 1).cast_signed();
                let after = product::<S>(t, t >> 1);
                let before = after - t + (1 << 14);
                // Adding `i16::MIN` wraps round to adding 1.
                let weights = [before, -(before + after) + i16::MIN, after];
                let reach = if NARROW {
                    1
                } else {
                    (place % CELL + (left.saturating_sub(at).clamp(1, lanes) - 1) * near) / CELL + 3
                };
                let mut sums = [any; 3];
                for (sum, row) in sums.iter_mut().zip(rows) {
                    let [a, b, c] = pick::<S, NARROW>(simd, &row[place / CELL..], cell, reach);
                    *sum = (product::<S>(a, weights[0]) + product::<S>(c, weights[2]))
                        .saturating_add(product::<S>(b, weights[1]));
                }
                if left < RUN {
                    let inside =
                        S::u16s::from_fn(simd, |lane| lane as u16).simd_lt(left.saturating_sub(at).min(RUN) as u16);
                    sums = sums.map(
                        #[inline(always)]
                        |sum| inside.select(sum, S::i16s::splat(simd, 0)),
                    );
                }
                for (out, sum) in out.0[run].iter_mut().zip(sums) {
                    out.store::<S>(at, sum);
                }
                any |= sums[0] | sums[1] | sums[2];
                excess |= (-sums[0].abs() + gentle[0]) | (-sums[1].abs() + gentle[1]);
            }
            moving |= u64::from(any.simd_ne(0).any_true()) << run;
            steep |= u64::from(excess.simd_lt(0).any_true()) << run;
        }
        [Runs(moving), Runs(steep)]
    }
}

/// The values of `row` at `cell` and the two after it, as far as those are below `reach`.
#[inline(always)]
fn pick<S: Simd, const NARROW: bool>(simd: S, row: &[i16], cell: S::u16s, reach: usize) -> [S::i16s; 3] {
    let (lanes, mut picked) = (S::i16s::LEN, [S::i16s::splat(simd, 0); 3]);
    for from in (0..reach.div_ceil(lanes)).map(|window| window * lanes) {
        let window = S::i16s::from_slice(simd, &row[from..][..lanes]);
        for (after, picked) in (0..3).zip(&mut picked) {
            let bytes = cell * 0x0202 + (0x0100 + 0x0202 * after);
            *picked = match NARROW {
                true => window.swizzle_dyn(bytes.bitcast::<S::u8s>()),
                false => {
                    let bytes = ((cell + after) & (lanes as u16 - 1)) * 0x0202 + 0x0100;
                    (cell + after).simd_ge(from as u16).select(window.swizzle_dyn(bytes.bitcast::<S::u8s>()), *picked)
                }
            };
        }
    }
    picked
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::{Random, Size, simd, square};
    use crate::optics::view::Line;

    #[test]
    fn pixels_lie_on_the_spline_through_the_cells() {
        const LEN: usize = 333;
        let (mut cells, mut random) = (Triple::default(), Random::at(&[1]));
        cells.resize(3000);
        cells.rows_mut().into_iter().flatten().for_each(|cell| *cell = random.between(-16e3, 16e3) as i16);
        for step in [0.02, 0.3333, 0.71, 0.94, 1.0, 2.0, 8.3] {
            let line = Line { y: 0.5, row: 9.0, left: 5.5, span: step * LEN as f64, rows: 1.0, rho: 1.0 };
            let reading = Reading::new(&line, 1.0, Size::new(LEN, 1), Size::new(3000, 20));
            for (name, level) in simd::levels() {
                let (mut ripple, all) = (Ripple::default(), Runs((1 << LEN.div_ceil(RUN)) - 1));
                fearless_simd::dispatch!(level, simd => {
                    Spread::new(simd, &cells, &reading).run((0, LEN), all, [0; 2], &mut ripple, drop)
                });
                for (x, index) in (0..LEN).flat_map(|x| [0, 1, 2].map(|index| (x, index))) {
                    let place = 5.5 + (x as f64 + 0.5) * step;
                    let (t, near) = (place - place.round(), &cells.row(index)[place.round() as usize - 1..]);
                    let weights = [square(t - 0.5) / 2.0, 0.75 - t * t, square(t + 0.5) / 2.0];
                    let exact: f64 = weights.iter().zip(near).map(|(weight, &cell)| weight * f64::from(cell)).sum();
                    let found = ripple.0[x / RUN][index].iter().nth(x % RUN).unwrap();
                    assert!((f64::from(found) - exact).abs() < 20.0, "{name}, step {step}, pixel {x}");
                }
            }
        }
    }
}
