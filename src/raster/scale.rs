//! Scaling a part of a picture to another size.

use fast_image_resize::images::{TypedImage, TypedImageRef};
use fast_image_resize::pixels::{U8, U8x4};
use fast_image_resize::{FilterType, PixelTrait, ResizeAlg, ResizeOptions, Resizer};
use rayon::prelude::*;

use super::canvas::{Canvas, Plane};
use crate::math::{Point, Rect, Size};

/// The rows that one thread scales at a time.
const STRIP: usize = 64;

impl Plane<u8> {
    /// The part `crop`, in fractions, scaled to `size` with filters that neither overshoot nor move an edge.
    pub fn scaled(&self, crop: Rect, size: Size) -> Self {
        let shrinks = crop.extent.x * self.size.width as f64 >= size.width as f64
            && crop.extent.y * self.size.height as f64 >= size.height as f64;
        let filter = if shrinks { FilterType::Box } else { FilterType::Bilinear };
        let scale = Scale { from: self.size, crop, to: size, filter };
        Self { size, pixels: scale.run::<U8, _>(&self.pixels) }
    }
}

impl Canvas {
    /// Half the size, for premultiplied pixels.
    pub fn halved(&self) -> Self {
        let size = Size::new(self.size.width.div_ceil(2), self.size.height.div_ceil(2));
        let scale = Scale { from: self.size, crop: Rect::UNIT, to: size, filter: FilterType::Bilinear };
        Self { size, pixels: scale.run::<U8x4, _>(&self.pixels) }
    }
}

pub struct Scale {
    pub from: Size,
    pub crop: Rect,
    pub to: Size,
    pub filter: FilterType,
}

impl Scale {
    /// The crop in pixels. At the picture's own scale it is moved onto whole pixels, to stay sharp.
    fn window(&self) -> Rect {
        let whole = self.from.extent();
        let Rect { mut origin, mut extent } =
            Rect { origin: self.crop.origin.times(whole), extent: self.crop.extent.times(whole) };
        if (extent - self.to.extent()).length() < 1e-6 {
            (origin, extent) = (Point::new(origin.x.round(), origin.y.round()), self.to.extent());
        }
        let origin = Point::new(origin.x.max(0.0), origin.y.max(0.0));
        Rect { origin, extent: Point::new(fit(origin.x, extent.x, whole.x), fit(origin.y, extent.y, whole.y)) }
    }

    pub fn copies(&self) -> bool {
        self.window().extent == self.to.extent()
    }

    /// fast_image_resize's own threads would add half to the time that millpond takes to compile.
    pub fn run<P: PixelTrait, T: bytemuck::Pod + Send + Sync>(&self, samples: &[T]) -> Vec<T> {
        let (Rect { origin, extent }, Size { width, height }) = (self.window(), self.from);
        let (row, stride) = (self.to.width * size_of::<P>() / size_of::<T>(), extent.y / self.to.height as f64);
        let mut scaled = vec![T::zeroed(); row * self.to.height];
        scaled.par_chunks_mut(STRIP * row).enumerate().for_each(|(strip, out)| {
            let (top, rows) = (origin.y + (strip * STRIP) as f64 * stride, out.len() / row);
            let options = ResizeOptions::new().resize_alg(ResizeAlg::Convolution(self.filter)).use_alpha(false).crop(
                origin.x,
                top,
                extent.x,
                fit(top, rows as f64 * stride, height as f64),
            );
            let from = TypedImageRef::<P>::from_buffer(width as u32, height as u32, bytemuck::cast_slice(samples))
                .expect("the samples fill the picture");
            let mut to = TypedImage::<P>::from_buffer(self.to.width as u32, rows as u32, bytemuck::cast_slice_mut(out))
                .expect("the buffer was made for this size");
            Resizer::new().resize_typed(&from, &mut to, &options).expect("the window lies within the picture");
        });
        scaled
    }
}

/// `len`, or as much of it from `start` on as lies within `whole`.
fn fit(start: f64, len: f64, whole: f64) -> f64 {
    if start + len > whole { (whole - start).next_down() } else { len }
}
