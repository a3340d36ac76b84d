//! Rectangles of pixels.

use rayon::prelude::*;

use super::colour::Pixel;
use crate::math::Size;

/// A value for each pixel, row by row from the top.
#[derive(Clone, PartialEq)]
pub struct Plane<T> {
    pub size: Size,
    pub pixels: Vec<T>,
}

pub type Canvas = Plane<Pixel>;

impl<T: Copy + Default + Send + Sync> Plane<T> {
    pub fn filled(size: Size, value: T) -> Self {
        Self { size, pixels: vec![value; size.area()] }
    }

    /// Calls `paint(y, row)` for every row, in parallel.
    pub fn from_rows(size: Size, paint: impl Fn(usize, &mut [T]) + Sync) -> Self {
        let mut plane = Self::filled(size, T::default());
        plane.repaint(paint);
        plane
    }

    pub fn from_fn(size: Size, paint: impl Fn(usize, usize) -> T + Sync) -> Self {
        Self::from_rows(size, |y, row| row.iter_mut().enumerate().for_each(|(x, out)| *out = paint(x, y)))
    }

    pub fn repaint(&mut self, paint: impl Fn(usize, &mut [T]) + Sync) {
        self.pixels.par_chunks_mut(self.size.width).enumerate().for_each(|(y, row)| paint(y, row));
    }

    pub fn at(&self, x: usize, y: usize) -> T {
        self.pixels[y * self.size.width + x]
    }

    pub fn row(&self, y: usize) -> &[T] {
        &self.pixels[y * self.size.width..][..self.size.width]
    }

    /// Copies all of `other` in, with its top left corner at `left`, `top`.
    pub fn paste(&mut self, other: &Self, left: usize, top: usize) {
        let rows = self.pixels.chunks_mut(self.size.width).skip(top);
        for (row, from) in rows.zip(other.pixels.chunks(other.size.width)) {
            row[left..][..from.len()].copy_from_slice(from);
        }
    }
}

impl Canvas {
    pub fn is_opaque(&self) -> bool {
        self.pixels.iter().fold(u32::MAX, |all, pixel| all & pixel) >> 24 == 255
    }
}
