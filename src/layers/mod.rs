//! What is drawn under the water or over it: sprites, text, spray and falling blocks.
//!
//! At any moment a layer is a list of stamps or of droplets, and either can be painted into any band
//! of rows. Layers that never change are composed once into a sheet.

mod blend;
mod dab;
mod image;
mod pose;
mod sheet;
mod spray;
mod stack;
mod stamp;
pub mod well;

pub use blend::Blend;
pub use image::Image;
pub use pose::Pose;
pub use spray::{Look, Spray};
pub use stack::{Content, Layer, Moment, Stack};

use crate::raster::Pixel;

/// Whole rows of something being painted. `pixels` begins at the frame's pixel 0, `top`.
pub struct Rows<'a> {
    pub pixels: &'a mut [Pixel],
    pub stride: usize,
    pub width: usize,
    pub rows: std::ops::Range<usize>,
    /// Whether every pixel is known to be opaque.
    pub opaque: bool,
}

impl<'a> Rows<'a> {
    pub fn new(pixels: &'a mut [Pixel], width: usize, top: usize, opaque: bool) -> Self {
        Self { rows: top..top + pixels.len() / width, pixels, stride: width, width, opaque }
    }

    #[inline(always)]
    fn row(&mut self, y: usize) -> &mut [Pixel] {
        &mut self.pixels[(y - self.rows.start) * self.stride..][..self.width]
    }

    /// Those of `rows` that are here.
    fn among(&self, rows: &std::ops::Range<usize>) -> std::ops::Range<usize> {
        rows.start.max(self.rows.start)..rows.end.min(self.rows.end)
    }
}
