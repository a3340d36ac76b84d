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
use super::field::{Block, Field};
use super::physics::Physics;

/// Adding this and taking it off again rounds away what is under 1e-12. Denormal floats are very slow,
/// and at usual speeds it takes more steps than `FLUSH_EVERY` to fall from there to one.
const FLUSH: f32 = 1e-5;
const FLUSH_EVERY: u64 = 4;
/// A band of fewer blocks costs more to hand to a thread than to step.
const LEAST_BAND: usize = 2048;

/// A sixth of `w` is `own * h - around * B(h) + n * v`, where `B` is the blur of [`Blur`].
#[derive(Clone, Copy)]
struct Terms {
    own: f32,
    around: f32,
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
    /// `count` is the number of steps so far.
    pub fn run(&self, count: u64, h: &mut Field, v: &mut Field, scratch: &mut Vec<Block>) {
        let Physics { a, b, n, .. } = *self.physics;
        let terms = Terms { own: (a / 6.0 + b) as f32, around: (b / 36.0) as f32, n: (n / 6.0) as f32 };
        let (stride, last) = (h.stride, self.basin.size.height - 1);
        scratch.resize(self.bands.len() * SCRATCH_ROWS * stride, Block::default());
        for (band, w) in self.bands.iter().zip(scratch.chunks_mut(SCRATCH_ROWS * stride)) {
            let borders = [band.start - 1, band.start, band.end - 1, band.end];
            for (y, w) in borders.into_iter().zip(w.chunks_mut(stride)) {
                let rows = [y.saturating_sub(1), y, (y + 1).min(last)].map(|y| h.row(y));
                dispatch!(self.level, simd => inner(simd, terms, rows, v.row(y), self.basin.rows[y].reach.clone(), w));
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
        jobs.into_par_iter().for_each(|(rows, h, v, w)| match count % FLUSH_EVERY {
            0 => dispatch!(self.level, simd => self.band::<_, true>(simd, terms, rows, h, v, w)),
            _ => dispatch!(self.level, simd => self.band::<_, false>(simd, terms, rows, h, v, w)),
        });
    }

    #[inline(always)]
    fn band<S: Simd, const FLUSHES: bool>(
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
                inner(simd, terms, heights, &v[at(i + 1)], self.basin.rows[y + 1].reach.clone(), below);
            } else {
                below.copy_from_slice(&bottom[at(y + 2 - rows.end)]);
            }
            let row = &self.basin.rows[y];
            let (h, v) = (&mut h[at(i)][row.wet.clone()], &mut v[at(i)][row.wet.clone()]);
            let mut blur = Blur::new(simd, [above, here, below], row.wet.clone());
            let (w, decay) = (&here[row.wet.clone()], &row.decay[..h.len()]);
            for at in 0..h.len() {
                let d = decay[at].load(simd);
                let moved = d * (v[at].load(simd) + (blur.next(at) - w[at].load(simd) * 36.0));
                let moved = if FLUSHES { (moved + FLUSH) - FLUSH } else { moved };
                let height = d * h[at].load(simd) + moved;
                (v[at].0, h[at].0) = (moved.into(), if FLUSHES { (height + FLUSH) - FLUSH } else { height }.into());
            }
            (above, here, below) = (here, below, above);
        }
    }
}

/// A sixth of `w`, for the blocks `reach` of the middle one of three rows.
#[inline(always)]
fn inner<S: Simd>(simd: S, terms: Terms, rows: [&[Block]; 3], v: &[Block], reach: Range<usize>, w: &mut [Block]) {
    let mut blur = Blur::new(simd, rows, reach.clone());
    let (h, v, w) = (&rows[1][reach.clone()], &v[reach.clone()], &mut w[reach]);
    for at in 0..w.len() {
        w[at].0 = ((h[at].load(simd) * terms.own + v[at].load(simd) * terms.n) - blur.next(at) * terms.around).into();
    }
}

/// `[1 4 1]` down times `[1 4 1]` across, along a row, a block at a time. Less 36 in the middle, that is
/// six times `L`. Column sums slide through registers, so every load is aligned.
struct Blur<'a, S: Simd> {
    /// From the second block on.
    rows: [&'a [Block]; 3],
    before: f32x16<S>,
    here: f32x16<S>,
}

impl<'a, S: Simd> Blur<'a, S> {
    #[inline(always)]
    fn new(simd: S, rows: [&'a [Block]; 3], Range { start, end }: Range<usize>) -> Self {
        let before = if start > 0 { column(simd, rows, start - 1) } else { f32x16::splat(simd, 0.0) };
        let (here, [above, level, below], len) = (column(simd, rows, start), rows, end - start);
        Self {
            rows: [&above[start + 1..][..len], &level[start + 1..][..len], &below[start + 1..][..len]],
            before,
            here,
        }
    }

    /// `at` counts the blocks, which must be taken in turn.
    #[inline(always)]
    fn next(&mut self, at: usize) -> f32x16<S> {
        let Self { rows, before, here } = *self;
        let after = column(here.simd, rows, at);
        (self.before, self.here) = (here, after);
        one_four_one(before.slide::<15>(here), here, here.slide::<1>(after))
    }
}

#[inline(always)]
fn column<S: Simd>(simd: S, rows: [&[Block]; 3], at: usize) -> f32x16<S> {
    one_four_one(rows[0][at].load(simd), rows[1][at].load(simd), rows[2][at].load(simd))
}

#[inline(always)]
#[expect(clippy::disallowed_methods, reason = "times four is exact, so fusing it changes no bit")]
fn one_four_one<S: Simd>(first: f32x16<S>, middle: f32x16<S>, last: f32x16<S>) -> f32x16<S> {
    middle.mul_add(4.0, first + last)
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
        stepper.run(0, &mut new_h, &mut new_v, &mut Vec::new());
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
            (0..20).for_each(|count| stepper.run(count, &mut h, &mut v, &mut scratch));
            h.blocks
        };
        let whole = run(Level::baseline(), &bands(&basin, 1));
        for (name, level) in simd::levels() {
            assert!(run(level, &[1..3, 3..6, 6..20, 20..22]) == whole, "{name}");
        }
    }
}
