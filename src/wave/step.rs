//! One step of the equation in `physics`, in place, over bands of rows.
//!
//! The inner term `w = a*h - b*L(h) + n*v` is kept for three rows only, one row ahead of the update,
//! so each cell is read and written once. The two rows of `w` that straddle each border between
//! bands are worked out first, from the old state; a band then needs nothing of its neighbours, and
//! where the borders fall cannot change a bit.

use std::ops::Range;

use fearless_simd::{Level, dispatch, f32x16, prelude::*};
use rayon::prelude::*;

use super::basin::Basin;
use super::field::{Block, Field, LANES};
use super::physics::Physics;

/// Adding this and taking it off again rounds away what is under 1e-12. Denormal floats are very slow.
const FLUSH: f32 = 1e-5;
/// A band of fewer blocks costs more to hand to a thread than to step.
const LEAST_BAND: usize = 2048;

/// The coefficients, with the Laplacian's divisor of 6 taken in.
#[derive(Clone, Copy)]
struct Terms {
    a: f32,
    b: f32,
    n: f32,
}

/// The rows of each band, cut so that all have about as many wet blocks.
pub fn bands(basin: &Basin, threads: usize) -> Vec<Range<usize>> {
    let total: usize = basin.rows.iter().map(|row| row.wet.len()).sum();
    let share = total.div_ceil(threads.min(total / LEAST_BAND).max(1));
    let last = basin.size.height - 1;
    let (mut bands, mut start, mut blocks) = (Vec::new(), 1, 0);
    for y in 1..last {
        blocks += basin.rows[y].wet.len();
        if blocks >= share.max(1) && y > start && y + 3 <= last {
            bands.push(start..y + 1);
            (start, blocks) = (y + 1, 0);
        }
    }
    bands.push(start..last);
    bands
}

/// Five rows of `w` for each band: those around its top, those around its bottom, and a spare.
const SCRATCH_ROWS: usize = 5;

pub struct Stepper<'a> {
    pub level: Level,
    pub basin: &'a Basin,
    pub physics: &'a Physics,
    pub bands: &'a [Range<usize>],
}

impl Stepper<'_> {
    pub fn run(&self, h: &mut Field, v: &mut Field, scratch: &mut Vec<Block>) {
        let Physics { a, b, n, .. } = *self.physics;
        let terms = Terms { a: (a / 6.0) as f32, b: (b / 36.0) as f32, n: (n / 6.0) as f32 };
        let (stride, last) = (h.stride, self.basin.size.height - 1);
        scratch.resize(self.bands.len() * SCRATCH_ROWS * stride, Block::default());
        for (band, w) in self.bands.iter().zip(scratch.chunks_mut(SCRATCH_ROWS * stride)) {
            let borders = [band.start - 1, band.start, band.end - 1, band.end];
            for (y, w) in borders.into_iter().zip(w.chunks_mut(stride)) {
                let rows = [y.saturating_sub(1), y, (y + 1).min(last)].map(|y| h.row(y));
                dispatch!(self.level, simd => inner(simd, terms, rows, v.row(y), self.reach(y), w));
            }
        }
        let (mut h, mut v) = (&mut h.blocks[stride..], &mut v.blocks[stride..]);
        let mut jobs = Vec::with_capacity(self.bands.len());
        for (band, w) in self.bands.iter().zip(scratch.chunks_mut(SCRATCH_ROWS * stride)) {
            let (own_h, own_v);
            (own_h, h) = h.split_at_mut(band.len() * stride);
            (own_v, v) = v.split_at_mut(band.len() * stride);
            jobs.push((band.clone(), own_h, own_v, w));
        }
        jobs.into_par_iter()
            .for_each(|(rows, h, v, w)| dispatch!(self.level, simd => self.band(simd, terms, rows, h, v, w)));
    }

    /// The blocks of row `y` whose `w` the update reads.
    fn reach(&self, y: usize) -> Range<usize> {
        let near = &self.basin.rows[y.saturating_sub(1)..(y + 2).min(self.basin.size.height)];
        let wet = near.iter().map(|row| row.wet.clone()).filter(|wet| !wet.is_empty());
        let stride = self.basin.size.width.div_ceil(LANES);
        wet.reduce(|all, wet| all.start.min(wet.start)..all.end.max(wet.end))
            .map_or(0..0, |wet| wet.start.saturating_sub(1)..(wet.end + 1).min(stride))
    }

    #[inline(always)]
    fn band<S: Simd>(
        &self,
        simd: S,
        terms: Terms,
        rows: Range<usize>,
        h: &mut [Block],
        v: &mut [Block],
        w: &mut [Block],
    ) {
        let stride = w.len() / SCRATCH_ROWS;
        let (mut above, w) = w.split_at_mut(stride);
        let (mut here, w) = w.split_at_mut(stride);
        let (bottom, mut below) = w.split_at_mut(2 * stride);
        for (i, y) in rows.clone().enumerate() {
            let at = |i: usize| i * stride..(i + 1) * stride;
            if y + 2 < rows.end {
                let heights = [&h[at(i)], &h[at(i + 1)], &h[at(i + 2)]];
                inner(simd, terms, heights, &v[at(i + 1)], self.reach(y + 1), below);
            } else {
                below.copy_from_slice(&bottom[at(y + 2 - rows.end)]);
            }
            let row = &self.basin.rows[y];
            let (h, v) = (&mut h[at(i)][row.wet.clone()], &mut v[at(i)][row.wet.clone()]);
            let mut laplacian = Laplacian::new(simd, [above, here, below], row.wet.start);
            for ((h, v), d) in h.iter_mut().zip(v).zip(row.decay.iter()) {
                let d = d.load(simd);
                let moved = flush(d * (v.load(simd) + laplacian.next()));
                v.0 = moved.into();
                h.0 = flush(d * h.load(simd) + moved).into();
            }
            (above, here, below) = (here, below, above);
        }
    }
}

/// `w` for the blocks `reach` of the middle one of three rows.
#[inline(always)]
fn inner<S: Simd>(simd: S, terms: Terms, h: [&[Block]; 3], v: &[Block], reach: Range<usize>, w: &mut [Block]) {
    let mut laplacian = Laplacian::new(simd, h, reach.start);
    for ((w, h), v) in w[reach.clone()].iter_mut().zip(&h[1][reach.clone()]).zip(&v[reach]) {
        w.0 = (h.load(simd) * terms.a - laplacian.next() * terms.b + v.load(simd) * terms.n).into();
    }
}

/// Six times `L` along a row, a block at a time. The stencil is `[1 4 1]` down times `[1 4 1]`
/// across, less 36 in the middle, so column sums slide through registers and every load is aligned.
struct Laplacian<'a, S: Simd> {
    rows: [&'a [Block]; 3],
    at: usize,
    before: f32x16<S>,
    here: f32x16<S>,
}

impl<'a, S: Simd> Laplacian<'a, S> {
    #[inline(always)]
    fn new(simd: S, rows: [&'a [Block]; 3], at: usize) -> Self {
        let len = rows[1].len();
        let rows = [&rows[0][..len], rows[1], &rows[2][..len]];
        Self { rows, at, before: column(simd, rows, at.wrapping_sub(1)), here: column(simd, rows, at) }
    }

    #[inline(always)]
    fn next(&mut self) -> f32x16<S> {
        let Self { rows, at, before, here } = *self;
        let after = column(here.simd, rows, at + 1);
        (self.at, self.before, self.here) = (at + 1, here, after);
        (before.slide::<15>(here) + here.slide::<1>(after)) + (here * 4.0 - rows[1][at].load(here.simd) * 36.0)
    }
}

#[inline(always)]
fn column<S: Simd>(simd: S, rows: [&[Block]; 3], at: usize) -> f32x16<S> {
    if at < rows[1].len() {
        (rows[0][at].load(simd) + rows[2][at].load(simd)) + rows[1][at].load(simd) * 4.0
    } else {
        f32x16::splat(simd, 0.0)
    }
}

#[inline(always)]
fn flush<S: Simd>(value: f32x16<S>) -> f32x16<S> {
    (value + FLUSH) - FLUSH
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::{Fps, Random, Size, Timeline, simd};
    use crate::wave::basin::{Bed, Edges};
    use crate::wave::physics::Medium;

    const SIZE: Size = Size::new(75, 23);

    /// A wedge of water with an island, and noise on it.
    fn setting() -> (Physics, Basin, [Field; 2]) {
        let timeline = Timeline { fps: Fps::new(30, 1), frames: 1, looping: false };
        let physics = Physics::new(Medium { speed: 1.0, half_life: 1.0, detail: 360.0 }, timeline);
        let bed = |x: usize, y: usize| match x < 2 * y || x == 0 || (x / 4, y / 4) == (13, 2) {
            true => Bed::Land,
            false => Bed::Water { outside: x as f64 - 60.0 },
        };
        let basin = Basin::new(SIZE, Edges::Open, &physics, |y| (0..SIZE.width).map(|x| bed(x, y)).collect());
        let mut random = Random::at(&[1]);
        let state = [(); 2].map(|()| {
            let mut field = Field::new(SIZE);
            for (x, y) in cells().filter(|&(x, y)| basin.is_water(x, y)) {
                field.cells_mut(y)[x] = random.between(-1.0, 1.0) as f32;
            }
            field
        });
        (physics, basin, state)
    }

    fn cells() -> impl Iterator<Item = (usize, usize)> {
        (0..SIZE.area()).map(|i| (i % SIZE.width, i / SIZE.width))
    }

    fn laplacian(f: &dyn Fn(usize, usize) -> f64, x: usize, y: usize) -> f64 {
        let (left, up) = (x.wrapping_sub(1), y.wrapping_sub(1));
        let sides = f(left, y) + f(x + 1, y) + f(x, up) + f(x, y + 1);
        let corners = f(left, up) + f(x + 1, up) + f(left, y + 1) + f(x + 1, y + 1);
        (corners + 4.0 * sides - 20.0 * f(x, y)) / 6.0
    }

    #[test]
    fn the_step_is_the_equation() {
        let (physics, basin, [h, v]) = setting();
        let (mut new_h, mut new_v) = (h.clone(), v.clone());
        let stepper = Stepper { level: simd::level(), basin: &basin, physics: &physics, bands: &bands(&basin, 1) };
        stepper.run(&mut new_h, &mut new_v, &mut Vec::new());
        let get = |field: &Field, x: usize, y: usize| {
            if x < SIZE.width && y < SIZE.height { f64::from(field.cells(y)[x]) } else { 0.0 }
        };
        let height = |x, y| get(&h, x, y);
        let w = |x, y| physics.a * height(x, y) - physics.b * laplacian(&height, x, y) + physics.n * get(&v, x, y);
        for (x, y) in cells() {
            let (start, decay) = basin.decay(y);
            let d = f64::from(decay.get(x.wrapping_sub(start)).copied().unwrap_or(0.0));
            let moved = if d > 0.0 { d * (get(&v, x, y) + laplacian(&w, x, y)) } else { 0.0 };
            assert!((get(&new_v, x, y) - moved).abs() < 1e-5, "v at {x}, {y}");
            assert!((get(&new_h, x, y) - (d * height(x, y) + moved)).abs() < 1e-5, "h at {x}, {y}");
        }
    }

    #[test]
    fn neither_bands_nor_simd_level_change_a_bit() {
        let (physics, basin, state) = setting();
        let run = |level, bands: &[Range<usize>]| {
            let ([mut h, mut v], mut scratch) = (state.clone(), Vec::new());
            let stepper = Stepper { level, basin: &basin, physics: &physics, bands };
            (0..20).for_each(|_| stepper.run(&mut h, &mut v, &mut scratch));
            h.blocks
        };
        let whole = run(Level::baseline(), &bands(&basin, 1));
        for (name, level) in simd::levels() {
            assert!(run(level, &[1..3, 3..6, 6..20, 20..22]) == whole, "{name}");
        }
    }
}
