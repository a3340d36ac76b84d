//! The calm picture, dithered once. Wherever the water is calm a frame shows exactly this, so still
//! pixels never flicker and a ripple leaves no trail.

use super::palette::{CLEAR, Palette};
use super::tone::{LEVEL, Tone, knob};
use crate::raster::{Canvas, Pixel, Plane, over};

/// GIF has no partial transparency: a pixel is clear, which is 0, or else opaque over the matte.
#[inline(always)]
pub fn binary(pixel: Pixel, matte: Pixel) -> Pixel {
    if pixel >> 31 == 0 { 0 } else { over(pixel, matte) }
}

/// How much detail surrounds each pixel, in levels. Detail hides errors; a smooth sky shows them.
pub fn busyness(picture: &Canvas) -> Plane<u8> {
    let size = picture.size;
    let light = Plane::from_fn(size, |x, y| Tone::of(picture.at(x, y)).0[0] as i16);
    let around = |at: usize, len: usize| [at.saturating_sub(1), at, (at + 1).min(len - 1)];
    let edges = Plane::from_fn(size, |x, y| {
        let ([left, _, right], [up, _, down]) = (around(x, size.width), around(y, size.height));
        let steps = [(left, y), (right, y), (x, up), (x, down)]
            .map(|(near_x, near_y)| light.at(near_x, near_y).abs_diff(light.at(x, y)));
        steps.iter().sum::<u16>() / 4
    });
    Plane::from_fn(size, |x, y| {
        let near = around(y, size.height).map(|y| around(x, size.width).map(|x| i32::from(edges.at(x, y))));
        let (sum, least) =
            near.as_flattened().iter().fold((0, i32::MAX), |(sum, least), &edge| (sum + edge, least.min(edge)));
        // A lone edge hides little on its smooth side.
        ((sum / 9 + least) / LEVEL).min(255) as u8
    })
}

/// Carries what each pixel gets wrong to the pixels right of it and below it.
pub struct Diffusion {
    /// Of the row above, with a spare at each end, and of the pixel to the left.
    errors: Vec<Tone>,
    left: Tone,
    leak: i32,
    most: i32,
}

impl Diffusion {
    pub fn new(width: usize) -> Self {
        Self { errors: vec![Tone::default(); width + 1], left: Tone::default(), leak: knob(2) as i32, most: 24 * LEVEL }
    }

    /// What the pixel `x` should show to make up for its neighbours.
    #[inline(always)]
    pub fn target(&self, x: usize, wanted: Tone) -> Tone {
        let owed = self.left + self.left + self.errors[x] + self.errors[x + 1];
        wanted + Tone(owed.0.map(|owed| ((owed * self.leak + 32) >> 6).clamp(-self.most, self.most)))
    }

    #[inline(always)]
    pub fn settle(&mut self, x: usize, error: Tone) {
        (self.errors[x], self.left) = (error, error);
    }

    pub fn next_row(&mut self) {
        self.left = Tone::default();
    }
}

pub fn dither(picture: &Canvas, palette: &Palette) -> Plane<u8> {
    let (mut indices, mut diffusion) = (Vec::with_capacity(picture.size.area()), Diffusion::new(picture.size.width));
    for row in picture.pixels.chunks(picture.size.width) {
        diffusion.next_row();
        for (x, &pixel) in row.iter().enumerate() {
            let target = diffusion.target(x, Tone::of(pixel));
            let index = if pixel == 0 { CLEAR } else { palette.search(target) };
            diffusion.settle(x, if pixel == 0 { Tone::default() } else { target - palette.tones[usize::from(index)] });
            indices.push(index);
        }
    }
    Plane { size: picture.size, pixels: indices }
}
