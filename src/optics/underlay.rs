//! What the water shows: the background, with its land painted out and an apron around it.
//!
//! With the land painted out, a displaced lookup finds water wherever it falls, so no piece of a
//! rock is smeared into the lake. With the apron, the kernel needs no test for the frame's edge.

use std::ops::Range;
use std::sync::Arc;

use super::runs::{RUN, Runs};
use super::shoreline::Shoreline;
use crate::math::Size;
use crate::raster::{Canvas, Pixel, Plane};

#[derive(Clone)]
pub struct Underlay {
    /// The frame as it is when the water is calm. A repainted copy keeps this up only if there is a shore.
    pub still: Canvas,
    pub opaque: bool,
    pub(super) padded: Canvas,
    apron: Size,
    shore: Option<Arc<Shoreline>>,
    fold: fn(isize, usize) -> usize,
    /// The rows in which this copy differs from the one that it was made from.
    painted: Range<usize>,
}

impl Underlay {
    /// `water` is the coverage of each pixel, if there is any land. `fold` maps places in the apron
    /// to places in the frame.
    pub fn new(still: Canvas, water: Option<Plane<u8>>, apron: Size, fold: fn(isize, usize) -> usize) -> Self {
        let size = still.size;
        let mut painted_out = None;
        let shore = water.map(|water| Arc::new(Shoreline::new(water, painted_out.insert(still.clone()), apron.height)));
        let mut padded =
            Canvas::filled(Size::new(size.width + 2 * apron.width + RUN, size.height + 2 * apron.height), 0);
        padded.paste(painted_out.as_ref().unwrap_or(&still), apron.width, apron.height);
        let mut underlay = Self { opaque: still.is_opaque(), still, padded, apron, shore, fold, painted: 0..0 };
        underlay.fill_apron(|_| true);
        underlay
    }

    /// Makes this copy of `base` show it with something painted on the rows `rows`. `paint` gets
    /// pixels from the first of those rows on, and the distance from one row to the next.
    pub fn repaint(&mut self, base: &Self, rows: Range<usize>, paint: impl Fn(&mut [Pixel], usize)) {
        let (width, stride) = (self.still.size.width, self.padded.size.width);
        let stale = std::mem::replace(&mut self.painted, rows.clone());
        let padded = self.index(0, stale.start)..self.index(0, stale.end);
        self.padded.pixels[padded.clone()].copy_from_slice(&base.padded.pixels[padded]);
        paint(&mut self.padded.pixels[base.index(0, rows.start)..], stride);
        if let Some(shore) = &self.shore {
            let still = stale.start * width..stale.end * width;
            self.still.pixels[still.clone()].copy_from_slice(&base.still.pixels[still]);
            paint(&mut self.still.pixels[rows.start * width..], width);
            // What lies on land must not be smeared into the water either.
            for y in rows.clone() {
                let clean = shore.weight.row(y).iter().zip(&base.padded.pixels[base.index(0, y)..]);
                for (out, (&weight, &clean)) in self.padded.pixels[base.index(0, y)..].iter_mut().zip(clean) {
                    *out = if weight == 0 { clean } else { *out };
                }
            }
        }
        self.fill_apron(|y| rows.contains(&y) || stale.contains(&y));
    }

    /// Fills those parts of the apron that stand for rows which have `changed`.
    fn fill_apron(&mut self, changed: impl Fn(usize) -> bool) {
        let (size, apron, stride, fold) = (self.still.size, self.apron, self.padded.size.width, self.fold);
        // A frame's last run may run past it, so the apron is wider on the right.
        let columns: Vec<_> = (0..apron.width)
            .chain(apron.width + size.width..stride)
            .map(|x| (x, apron.width + fold(x as isize - apron.width as isize, size.width)))
            .collect();
        for row in self
            .padded
            .pixels
            .chunks_mut(stride)
            .skip(apron.height)
            .take(size.height)
            .enumerate()
            .filter(|(y, _)| changed(*y))
        {
            columns.iter().for_each(|&(x, from)| row.1[x] = row.1[from]);
        }
        for y in (0..apron.height).chain(apron.height + size.height..self.padded.size.height) {
            let from = fold(y as isize - apron.height as isize, size.height);
            if changed(from) {
                self.padded
                    .pixels
                    .copy_within((apron.height + from) * stride..(apron.height + from + 1) * stride, y * stride);
            }
        }
    }

    /// A row as it is when the water is calm. Without a shore that is the row that lookups read, which
    /// spares the cache a second picture.
    #[inline(always)]
    pub(super) fn row(&self, y: usize) -> &[Pixel] {
        if self.shore.is_some() {
            self.still.row(y)
        } else {
            &self.padded.pixels[self.index(0, y)..][..self.still.size.width]
        }
    }

    /// Where the frame's pixel `x`, `y` is in `padded`.
    pub(super) fn index(&self, x: usize, y: usize) -> usize {
        (y + self.apron.height) * self.padded.size.width + self.apron.width + x
    }

    /// Of the chunk from `x` on, the runs with any water, and those with any land.
    pub(super) fn cover(&self, x: usize, y: usize) -> [Runs; 2] {
        self.shore.as_ref().map_or([Runs(u64::MAX), Runs(0)], |shore| shore.cover(x, y))
    }

    /// The weights of the pixels `columns` of row `y`, if there is any land.
    pub(super) fn weights(&self, columns: Range<usize>, y: usize) -> Option<&[u8]> {
        self.shore.as_ref().map(|shore| &shore.weight.row(y)[columns])
    }

    /// Adds to the still picture its share of what the water changed in the painted-out one. So
    /// land keeps its pixels, and so does calm water that was painted out with it.
    #[inline(always)]
    pub(super) fn blend_shore(&self, x: usize, y: usize, out: &mut [Pixel]) {
        let len = out.len();
        let Some(weights) = self.weights(x..x + len, y) else { return };
        let (still, under) = (&self.still.row(y)[x..][..len], &self.padded.pixels[self.index(x, y)..][..len]);
        let weights = &weights[..len];
        for i in 0..len {
            let weight = i32::from(weights[i]) + i32::from(weights[i] >> 7);
            let shaded = std::mem::take(&mut out[i]);
            for shift in [0, 8, 16, 24] {
                let channel = |pixel: Pixel| (pixel >> shift & 255) as i32;
                let change = (channel(shaded).wrapping_sub(channel(under[i])).wrapping_mul(weight) + 128) >> 8;
                out[i] |= ((channel(still[i]) + change).clamp(0, 255) as Pixel) << shift;
            }
        }
    }
}
