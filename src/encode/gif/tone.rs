//! Colours in a space where plain distance is near the difference that the eye sees.

use std::ops::{Add, Sub};

use crate::raster::{Pixel, unpack};

/// Units of lightness to one 8-bit level.
pub const LEVEL: i32 = 16;

/// Lightness, red against green, and blue against yellow. It is linear in the sRGB values, so
/// errors can be added up and carried to other pixels.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub struct Tone(pub [i32; 3]);

pub fn knob(i: usize) -> f64 {
    static K: std::sync::OnceLock<Vec<f64>> = std::sync::OnceLock::new();
    K.get_or_init(|| {
        let mut k = vec![8.0, 4.0, 14.0, 1.0, 0.5, 1.0, 0.0, 1.0, 0.0, 0.0, 32768.0, 0.0, 0.0, 0.0];
        for kv in std::env::var("K").unwrap_or_default().split(',').filter(|s| !s.is_empty()) {
            let (i, v) = kv.split_once('=').unwrap();
            k[i.parse::<usize>().unwrap()] = v.parse().unwrap();
        }
        k
    })[i]
}

impl Tone {
    #[inline(always)]
    pub fn of(pixel: Pixel) -> Self {
        let [r, g, b, _] = unpack(pixel).map(i32::from);
        Self([5 * r + 10 * g + b, knob(0) as i32 * (r - g), knob(1) as i32 * (2 * b - r - g) / 2])
    }

    #[inline(always)]
    pub fn distance(self, other: Self) -> i32 {
        let [l, a, b] = (self - other).0;
        l.wrapping_mul(l).wrapping_add(a.wrapping_mul(a)).wrapping_add(b.wrapping_mul(b))
    }
}

impl Add for Tone {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self([0, 1, 2].map(|i| self.0[i].wrapping_add(other.0[i])))
    }
}

impl Sub for Tone {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self([0, 1, 2].map(|i| self.0[i].wrapping_sub(other.0[i])))
    }
}
