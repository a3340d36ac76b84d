//! Laying one colour on another, in sRGB values as image editors do.
//!
//! With `s` the layer's colour, `a` its alpha and `d` an opaque pixel below:
//!
//! ```text
//! alpha       s*a + d*(1 - a)
//! add         min(1, d + s*a)
//! multiply    s*a*d + d*(1 - a)
//! ```
//!
//! Where the pixel below is clear, the layer shows as it is.

use crate::math::simd::ROUND;
use crate::raster::Pixel;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Blend {
    Alpha,
    Add,
    Multiply,
}

#[inline(always)]
fn channel(pixel: Pixel, shift: u32) -> f32 {
    (pixel >> shift & 255) as i32 as f32
}

#[inline(always)]
fn level(value: f32, shift: u32) -> Pixel {
    ((if value < 255.0 { value } else { 255.0 } + ROUND).to_bits() & 255) << shift
}

impl Blend {
    /// `layer` is premultiplied, and `below` has straight alpha.
    #[inline(always)]
    pub fn apply(self, layer: &[Pixel], opacity: f32, below: &mut [Pixel]) {
        let (covers, adds, multiplies) = match self {
            Self::Alpha => (1.0, 1.0, 0.0),
            Self::Add => (0.0, 1.0, 0.0),
            Self::Multiply => (1.0, 0.0, 1.0 / 255.0),
        };
        for (below, &layer) in below.iter_mut().zip(layer) {
            let (a, under) = (channel(layer, 24) * (opacity / 255.0), channel(*below, 24) * (1.0 / 255.0));
            let alpha = a + under * (1.0 - a);
            let (scale, mut pixel) = (1.0 / (alpha + 1e-9), level(alpha * 255.0, 24));
            for shift in [0, 8, 16] {
                let (s, d) = (channel(layer, shift) * opacity, channel(*below, shift));
                let on_opaque = s * (adds + multiplies * d) + d * (1.0 - covers * a);
                pixel |= level((s + (on_opaque - s) * under) * scale, shift);
            }
            *below = if a > 0.0 { pixel } else { *below };
        }
    }
}
