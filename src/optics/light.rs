//! Light on the water.
//!
//! With `g` the softened slope, `c` the softened curvature and `s` the slope that faces the sky:
//!
//! ```text
//! colour = underlay * (1 + shade + gather * shade^2) * (1 - m) + sky * m + glint * lobe(g)
//! shade = caustics * c + tilt . g
//! m = mirror * max(s, 0) * (s + sheen)
//! ```
//!
//! Every term vanishes on flat water, which therefore keeps the underlay's pixels exactly.

use fearless_simd::prelude::*;

use super::sample::Sampled;
use super::spread::Ripple;
use super::view::{Line, View};
use crate::math::simd::ROUND;
use crate::math::{Keys, Point, Size, square};
use crate::raster::{Colour, Pixel};

/// What a scene says of its light. 1 is the tuned amount of each, and 0 is none.
#[derive(Debug, Clone)]
pub struct Light {
    pub refraction: Keys<f64>,
    pub caustics: Keys<f64>,
    pub sky: Keys<f64>,
    pub glint: Keys<f64>,
    pub fringe: Keys<f64>,
    /// Where the light comes from, in degrees anticlockwise from the right.
    pub angle: Keys<f64>,
    /// The sky's colour, in place of the view's own choice.
    pub sky_colour: Option<Pixel>,
}

/// The sky over water that is seen from above.
pub const DAYLIGHT: Colour = Colour::hex(0xe4f3ff);

/// From above, the water is a window: the steepest slope moves the picture by this share of the
/// frame's shorter side.
const WINDOW_SHIFT: f64 = 0.009;
/// In perspective it is a mirror: the shift, across and down, at the near edge.
const MIRROR_SHIFT: Point = Point::new(-0.012, -0.048);
/// Red is bent less and blue more than green, by this share, at a fringe of 1.
const DISPERSION: f64 = 0.16;

/// The displacement in pixels, across and down, for a slope of 1 at `rho` times the near distance.
fn shift(view: &View, frame: Size, rho: f64) -> Point {
    let shift = match view.horizon {
        None => Point::new(WINDOW_SHIFT, WINDOW_SHIFT),
        Some(_) => MIRROR_SHIFT.over(Point::new(rho, rho * rho.sqrt().sqrt())),
    };
    shift * frame.shorter() as f64
}

impl Light {
    /// The farthest that any pixel is ever displaced, across and down.
    pub fn reach(&self, view: &View, frame: Size) -> Size {
        let most = shift(view, frame, 1.0) * (self.refraction.peak() * (1.0 + DISPERSION * self.fringe.peak()));
        Size::new(most.x.abs() as usize + 3, most.y.abs() as usize + 3)
    }

    pub(super) fn at(&self, time: f64, view: &View, frame: Size, detail: f64, sky: Colour) -> Lighting {
        let toward = Point::toward(self.angle.at(time));
        let (caustics, mirror, glint) = (self.caustics.at(time), self.sky.at(time), self.glint.at(time));
        // A highlight smaller than a pixel would twinkle, so on small frames it is wider and dimmer.
        let blur = (1.5 * detail / frame.shorter() as f64).clamp(0.0, 2.0);
        let lobe = 0.3 + 0.05 * blur;
        let (caustics, tilt, facing, mirror, glint, centre) = match view.horizon {
            // A slope faces the light when the water falls toward it.
            None => {
                (0.3 * caustics, toward * (-0.1 * mirror), toward * -1.0, 0.46 * mirror, 0.85 * glint, toward * -0.72)
            }
            // Slopes that lean away are seen at a grazing angle and mirror more; those that lean
            // toward the camera mirror less, but of the open sky.
            Some(_) => {
                let centre = Point::new(-0.3 * toward.x, 0.72);
                (
                    0.0,
                    Point::new(-0.1 * toward.x, 0.46) * mirror,
                    Point::new(0.0, -1.0),
                    0.6 * mirror,
                    0.4 * glint,
                    centre,
                )
            }
        };
        let sun = if view.horizon.is_some() { sky.lit(1.0 / 255.0) } else { Colour([1.0, 0.98, 0.93, 1.0]) };
        let sky = if view.horizon.is_some() { sky.lit(0.62) } else { sky };
        let sheen = if view.horizon.is_some() { 0.4 } else { 0.1 };
        let pair = |point: Point| [point.x as f32, point.y as f32];
        Lighting {
            refraction: self.refraction.at(time),
            dispersion: (DISPERSION * self.fringe.at(time)) as f32,
            shading: [tilt.x as f32, tilt.y as f32, caustics as f32],
            gather: (0.45 * caustics / square(caustics + tilt.length()).max(0.13) / 256.0) as f32,
            facing: pair(facing * mirror.sqrt()),
            sheen: (sheen * mirror.sqrt()) as f32,
            centre: pair(centre),
            lobe: square(lobe) as f32,
            sky: sky.0,
            sun: sun.lit(255.0 * glint / square(square(lobe))).0,
        }
    }
}

/// The light at one moment, as the kernel's coefficients.
pub(super) struct Lighting {
    refraction: f64,
    pub dispersion: f32,
    /// What the slope across, the slope down and the curvature each add to the shade.
    pub shading: [f32; 3],
    gather: f32,
    facing: [f32; 2],
    sheen: f32,
    /// The slope that throws the sun at the camera, and the squared radius around it.
    centre: [f32; 2],
    lobe: f32,
    sky: [f32; 4],
    sun: [f32; 4],
}

impl Lighting {
    pub fn shift(&self, view: &View, frame: Size, line: &Line) -> [f32; 2] {
        let shift = shift(view, frame, line.rho) * self.refraction;
        [shift.x as f32, shift.y as f32]
    }

    /// Lights the vector of pixels from `at` on in a chunk.
    #[inline(always)]
    pub fn apply<S: Simd, const OPAQUE: bool>(
        &self,
        simd: S,
        ripple: &Ripple,
        at: usize,
        sampled: Sampled<S>,
    ) -> S::u32s {
        let range = at..at + S::f32s::LEN;
        let gx = S::f32s::from_slice(simd, &ripple.0[0].0[range.clone()]);
        let gy = S::f32s::from_slice(simd, &ripple.0[1].0[range.clone()]);
        let shade = S::f32s::from_slice(simd, &ripple.0[2].0[range]);

        let facing = (gx * self.facing[0] + gy * self.facing[1]).max(0.0);
        let mirror = (facing * (facing + self.sheen)).min(1.0);
        // Light gathers into narrow bright lines and leaves broad, mild shade between them. The
        // gain also takes the colours from 256ths to levels.
        let gain = (shade * (shade * self.gather + 1.0 / 256.0) + 1.0 / 256.0).max(0.0);
        let gain = gain - gain * mirror;
        let (off_x, off_y) = (gx - self.centre[0], gy - self.centre[1]);
        let lobe = (off_x * off_x + off_y * off_y - self.lobe).min(0.0);

        let mut light = [mirror * self.sky[0], mirror * self.sky[1], mirror * self.sky[2]];
        if lobe.simd_lt(0.0).any_true() {
            for (light, sun) in light.iter_mut().zip(self.sun) {
                *light += lobe * lobe * sun;
            }
        }
        let mut pixel = sampled.alpha;
        for (channel, (colour, light)) in (0..3).zip(sampled.colour.into_iter().zip(light)) {
            let colour = colour.cast_signed().to_float::<S::f32s>();
            let lit = (colour * gain + light).min(255.0);
            let lit = if OPAQUE { lit } else { sampled.alpha.simd_eq(0).select(colour * (1.0 / 256.0), lit) };
            pixel |= ((lit + ROUND).to_bits() & 255) << (8 * channel as u32);
        }
        pixel
    }
}
