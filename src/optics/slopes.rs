//! What the light needs to know of the water, for one row of pixels: the slope across, the slope
//! down and the shade that they and the curvature give, at each cell along that row.
//!
//! A young ring is a hundred times steeper than an old one, and both must show. So all three are
//! divided by `sqrt(1 + e^2)`, with `e` their joint size in units of a knee. Slope and curvature
//! peak a quarter of a wave apart, so `e` is the height of the train and crests keep their shape.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::view::Line;
use crate::math::Size;
use crate::wave::basin::Basin;
use crate::wave::field::{Field, LANES};
use crate::wave::physics::BASE_DETAIL;

/// Radians a cell of a typical ripple at the base detail; it puts curvature on the scale of slope.
const TYPICAL_WAVENUMBER: f32 = 0.75;
/// Ripples with `e` under this are exactly flat: too faint to see, they would still cost time and bytes.
const FAINT: f32 = 0.008;
/// Levels of the height pass to one unit of length.
const HEIGHT_LEVELS: f64 = 1e6;
/// The filter is at least one cell wide, and this share of a pixel where pixels are larger.
const PIXEL_SHARE: f64 = 0.72;
/// Spare cells at the end of a row, so that vector loads need no special last case.
const SLACK: usize = 4 * LANES;

/// The weights of a quadratic B-spline centred on `centre`, over the cells of `0..len` that it
/// reaches. It has no kinks, which bilinear filtering would show as facets at 4K.
pub fn taps(centre: f64, width: f64, len: usize) -> (usize, Vec<f32>) {
    let cell = |at: f64| (at.max(0.0) as usize).min(len - 1);
    let cells = cell((centre - 1.5 * width).floor() + 1.0)..=cell((centre + 1.5 * width).ceil() - 1.0);
    let weight = |cell: usize| match (cell as f64 - centre).abs() / width {
        t if t < 0.5 => 0.75 - t * t,
        t => 0.5 * crate::math::square((1.5 - t).max(0.0)),
    };
    let sum: f64 = cells.clone().map(weight).sum::<f64>().max(1e-9);
    (*cells.start(), cells.map(|cell| (weight(cell) / sum) as f32).collect())
}

/// How one row of pixels reads the grid.
pub struct Reading {
    first_row: usize,
    down: Vec<f32>,
    /// Smooths the row first where pixels are wider than cells; otherwise empty.
    across: Vec<f32>,
    cells: Range<usize>,
    /// The cell under the first pixel's centre, and the cells from one pixel to the next.
    pub start: f32,
    pub step: f32,
}

impl Reading {
    pub fn new(line: &Line, fade: f64, frame: Size, grid: Size) -> Self {
        let step = line.span / frame.width as f64;
        let width = (PIXEL_SHARE * line.rows / frame.height as f64).max(1.0);
        let (first_row, mut down) = taps(line.row, width, grid.height);
        down.iter_mut().for_each(|weight| *weight *= fade as f32);
        let extra = (crate::math::square(PIXEL_SHARE * step) - 1.0).max(0.0).sqrt();
        let reach = (1.5 * extra) as usize;
        let across = if reach > 0 { taps(reach as f64, extra, 2 * reach + 1).1 } else { Vec::new() };
        let cells = (line.left - 2.0) as usize..((line.left + line.span + 3.0) as usize).min(grid.width);
        Self { first_row, down, across, cells, start: (line.left + step / 2.0) as f32, step: step as f32 }
    }
}

/// The three quantities along a row of cells, as the three rows of a field.
pub type Triple = Field;

/// Works out rows of cells as pixels need them, and keeps the last few.
#[derive(Default)]
pub struct Slopes {
    kept: Vec<(Option<usize>, Triple)>,
    filtered: Triple,
    smoothed: Triple,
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

impl Slopes {
    /// Forgets the rows of the last frame.
    pub fn reset(&mut self, grid: Size, readings: &[Option<Reading>]) {
        let most = readings.iter().flatten().map(|reading| reading.down.len()).max().unwrap_or(0);
        let size = Size::new(grid.width + SLACK, 3);
        self.kept.resize_with(most.next_power_of_two().max(self.kept.len()), || (None, Field::new(size)));
        self.kept.iter_mut().for_each(|(row, _)| *row = None);
        self.filtered.resize(size);
        self.smoothed.resize(size);
    }

    #[inline(always)]
    pub fn read<S: Simd>(&mut self, simd: S, quantity: Quantity, reading: &Reading) -> &Triple {
        let slots = reading.down.len().next_power_of_two();
        let slot = |tap: usize| (reading.first_row + tap) & (slots - 1);
        for tap in 0..reading.down.len() {
            let (kept, triple) = &mut self.kept[slot(tap)];
            if kept.replace(reading.first_row + tap) != Some(reading.first_row + tap) {
                quantity.fill(reading.first_row + tap, triple);
            }
        }
        let (first, stride) = (reading.cells.start / LANES, self.filtered.stride);
        let len = reading.cells.end.div_ceil(LANES) - first;
        // Three taps at a time, which is all of them unless pixels are larger than cells.
        for tap in (0..reading.down.len()).step_by(3) {
            let weights = [0, 1, 2].map(|i| reading.down.get(tap + i).copied().unwrap_or(0.0));
            let rows = [0, 1, 2].map(|i| &self.kept[slot((tap + i).min(reading.down.len() - 1))].1.blocks);
            for start in [first, stride + first, 2 * stride + first] {
                let (a, b, c) = (&rows[0][start..][..len], &rows[1][start..][..len], &rows[2][start..][..len]);
                for (i, out) in self.filtered.blocks[start..][..len].iter_mut().enumerate() {
                    let sum =
                        a[i].load(simd) * weights[0] + b[i].load(simd) * weights[1] + c[i].load(simd) * weights[2];
                    out.0 = if tap == 0 { sum } else { sum + out.load(simd) }.into();
                }
            }
        }
        if reading.across.is_empty() {
            return &self.filtered;
        }
        let (cells, reach) = (&reading.cells, reading.across.len() / 2);
        for index in 0..3 {
            let (from, out) = (self.filtered.cells(index), self.smoothed.cells_mut(index));
            out[cells.clone()].fill(0.0);
            for (tap, &weight) in reading.across.iter().enumerate() {
                let start = (cells.start + reach).saturating_sub(tap).max(cells.start);
                let source = from.get(start + tap - reach..cells.end).unwrap_or_default();
                out[start.min(cells.end)..cells.end]
                    .iter_mut()
                    .zip(source)
                    .for_each(|(out, value)| *out += value * weight);
            }
        }
        &self.smoothed
    }
}

impl Quantity<'_> {
    #[inline(always)]
    fn fill(self, y: usize, out: &mut Triple) {
        let (wet, size) = (&self.basin.rows[y].wet, self.basin.size);
        let cells = (wet.start * LANES).max(1)..(wet.end * LANES).clamp(1, size.width - 1);
        let (stride, len) = (out.stride * LANES, cells.len());
        let (across, rest) = bytemuck::cast_slice_mut::<_, f32>(&mut out.blocks).split_at_mut(stride);
        let (down, shade) = rest.split_at_mut(stride);
        for row in [&mut *across, &mut *down, &mut *shade] {
            row[..cells.start].fill(0.0);
            row[cells.end..].fill(0.0);
        }
        if len == 0 {
            return;
        }
        let (across, down, shade) =
            (&mut across[cells.start..][..len], &mut down[cells.start..][..len], &mut shade[cells.start..][..len]);
        let at = |row: usize, right: usize| &self.heights.cells(y + row - 1)[cells.start + right - 1..][..len];
        let (nw, n, ne, w, c, e, sw, s, se) =
            (at(0, 0), at(0, 1), at(0, 2), at(1, 0), at(1, 1), at(1, 2), at(2, 0), at(2, 1), at(2, 2));
        if self.plain {
            let levels = (HEIGHT_LEVELS / self.detail) as f32;
            across.iter_mut().zip(c).for_each(|(out, height)| *out = height * levels);
            return;
        }
        let [tilt_x, tilt_y, caustics] = self.shading;
        let slope = 1.0 / (12.0 * self.knee);
        let bend = (self.detail / BASE_DETAIL) as f32 / (6.0 * self.knee * TYPICAL_WAVENUMBER);
        for x in 0..len {
            let (rising, falling) = (se[x] - nw[x], ne[x] - sw[x]);
            let gx = ((rising + falling) + 4.0 * (e[x] - w[x])) * slope;
            let gy = ((rising - falling) + 4.0 * (s[x] - n[x])) * slope;
            let corners = (nw[x] + se[x]) + (ne[x] + sw[x]);
            let crest = (20.0 * c[x] - (corners + 4.0 * ((n[x] + s[x]) + (w[x] + e[x])))) * bend;
            let size = gx * gx + gy * gy + crest * crest;
            let size = if size > FAINT * FAINT { size } else { FAINT * FAINT };
            let scale = (size - FAINT * FAINT) / (size * (1.0 + size).sqrt());
            (across[x], down[x], shade[x]) =
                (gx * scale, gy * scale, (gx * tilt_x + gy * tilt_y + crest * caustics) * scale);
        }
    }
}
