//! Colours in a space where plain distance is near the difference that the eye sees.

use crate::raster::Pixel;

/// Units of lightness to one 8-bit level.
pub const LEVEL: i32 = 16;

/// Lightness, red against green, and blue against yellow. It is linear in the sRGB values, so
/// errors can be added up and carried to other pixels.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub struct Tone(pub [i32; 3]);

impl Tone {
    #[inline(always)]
    pub fn of(pixel: Pixel) -> Self {
        let (r, g, b) = ((pixel & 255) as i32, (pixel >> 8 & 255) as i32, (pixel >> 16 & 255) as i32);
        Self([5 * r + 10 * g + b, 6 * (r - g), 3 * (2 * b - r - g)])
    }

    #[inline(always)]
    pub fn distance(self, other: Self) -> i32 {
        let (l, a, b) = (
            self.0[0].wrapping_sub(other.0[0]),
            self.0[1].wrapping_sub(other.0[1]),
            self.0[2].wrapping_sub(other.0[2]),
        );
        l.wrapping_mul(l).wrapping_add(a.wrapping_mul(a)).wrapping_add(b.wrapping_mul(b))
    }
}
