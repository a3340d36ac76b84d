//! What the water shows: the background, with its land painted out and an apron around it.
//!
//! With the land painted out, a displaced lookup finds water wherever it falls, so no piece of a
//! rock is smeared into the lake. With the apron, the kernel needs no test for the frame's edge.

use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

use super::CHUNK;
use crate::math::Size;
use crate::raster::{Canvas, Pixel, Plane, inpaint};
use crate::wave::field::LANES;

/// A drawn shore is never exact, so this much beside it, as a share of the frame's shorter side, is
/// painted out too, and ripples fade in over the same distance.
const RIM: f64 = 0.005;

/// What a chunk of a row holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Cover {
    Land,
    Water,
    Both,
}

struct Shoreline {
    /// How much of the water's effect each pixel takes, out of 255.
    weight: Plane<u8>,
    chunks: Vec<Cover>,
}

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
        let shore = water.map(|mut weight| {
            let rim = (RIM * size.shorter() as f64).ceil() as u8;
            let distance = distance_to_land(&weight, rim + 3);
            // A pixel that is only partly water, beside land, has the land's colour in it.
            let is_open =
                |(&distance, &water): (&u8, &u8)| water >= 128 && distance > rim + if water < 255 { 2 } else { 0 };
            let open = Plane { size, pixels: distance.pixels.iter().zip(&weight.pixels).map(is_open).collect() };
            let first = (0..size.height).find(|&y| weight.row(y).iter().any(|&water| water > 0)).unwrap_or(size.height);
            inpaint::fill(painted_out.insert(still.clone()), &open, first.saturating_sub(apron.height));
            let cover = |(weight, distance): (&mut [u8], &[u8])| {
                for (weight, &distance) in weight.iter_mut().zip(distance) {
                    *weight = (u32::from(*weight) * u32::from(distance.min(rim + 1)) / u32::from(rim + 1)) as u8;
                }
                let all = |value: u8| weight.iter().all(|&weight| weight == value);
                if all(0) {
                    Cover::Land
                } else if all(255) {
                    Cover::Water
                } else {
                    Cover::Both
                }
            };
            let rows = weight.pixels.par_chunks_mut(size.width).zip(distance.pixels.par_chunks(size.width));
            let chunks = rows
                .flat_map_iter(|(weight, distance)| weight.chunks_mut(CHUNK).zip(distance.chunks(CHUNK)).map(cover))
                .collect();
            Arc::new(Shoreline { weight, chunks })
        });
        let mut padded =
            Canvas::filled(Size::new(size.width + 2 * apron.width + LANES, size.height + 2 * apron.height), 0);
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
        // A frame's last vector may run past it, so the apron is wider on the right.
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

    pub(super) fn cover(&self, x: usize, y: usize) -> Cover {
        let across = self.still.size.width.div_ceil(CHUNK);
        self.shore.as_ref().map_or(Cover::Water, |shore| shore.chunks[y * across + x / CHUNK])
    }

    /// The weights of the pixels `columns` of row `y`, if there is any land.
    pub(super) fn weights(&self, columns: Range<usize>, y: usize) -> Option<&[u8]> {
        self.shore.as_ref().map(|shore| &shore.weight.row(y)[columns])
    }

    /// Adds to the still picture its share of what the water changed in the painted-out one. So
    /// land keeps its pixels, and so does calm water that was painted out with it.
    #[inline(always)]
    pub(super) fn blend_shore(&self, x: usize, y: usize, shaded: &[Pixel], out: &mut [Pixel]) {
        let len = out.len();
        let Some(weights) = self.weights(x..x + len, y) else { return };
        let (still, under) = (&self.still.row(y)[x..][..len], &self.padded.pixels[self.index(x, y)..][..len]);
        let (shaded, weights) = (&shaded[..len], &weights[..len]);
        for i in 0..len {
            let weight = i32::from(weights[i]) + i32::from(weights[i] >> 7);
            out[i] = 0;
            for shift in [0, 8, 16, 24] {
                let channel = |pixel: Pixel| (pixel >> shift & 255) as i32;
                let change = (channel(shaded[i]).wrapping_sub(channel(under[i])).wrapping_mul(weight) + 128) >> 8;
                out[i] |= ((channel(still[i]) + change).clamp(0, 255) as Pixel) << shift;
            }
        }
    }
}

/// The steps from each pixel to the nearest one with no water at all, up to `most`.
fn distance_to_land(water: &Plane<u8>, most: u8) -> Plane<u8> {
    let size = water.size;
    let mut distance = Plane::from_rows(size, |y, row| {
        let sweep = |near: u8, (out, &water): (&mut u8, &u8)| {
            *out = if water == 0 { 0 } else { (*out).min(near + 1) };
            *out
        };
        row.fill(most);
        if water.row(y).contains(&0) {
            row.iter_mut().zip(water.row(y)).fold(most, sweep);
            row.iter_mut().zip(water.row(y)).rev().fold(most, sweep);
        }
    });
    let sweep = |from: &mut Vec<u8>, row: &mut [u8]| {
        for (near, out) in from.iter_mut().zip(row) {
            *out = (*out).min(*near + 1);
            *near = *out;
        }
    };
    let (mut above, mut below) = (vec![most; size.width], vec![most; size.width]);
    distance.pixels.chunks_mut(size.width).for_each(|row| sweep(&mut above, row));
    distance.pixels.chunks_mut(size.width).rev().for_each(|row| sweep(&mut below, row));
    distance
}
