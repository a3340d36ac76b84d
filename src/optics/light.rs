//! Light on the water.
//!
//! With `g` the softened slope, `c` the softened curvature and `s` the slope that faces the sky:
//!
//! ```text
//! colour = underlay * (1 + caustics * c + tilt . g) * (1 - m) + sky * m + glint * lobe(g)
//! m = mirror * max(s, 0)^2
//! ```
//!
//! Every term vanishes on flat water, which therefore keeps the underlay's pixels exactly.

use fearless_simd::prelude::*;

use super::spread::Ripple;
use super::view::{Line, View};
use super::{CHUNK, Lanes};
use crate::math::simd::ROUND;
use crate::math::{Keys, Point, Size};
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
const MIRROR_SHIFT: Point = Point::new(-0.008, -0.04);
/// Red is bent less and blue more than green, by this share, at a fringe of 1.
const DISPERSION: f64 = 0.16;

/// The displacement in pixels, across and down, for a slope of 1 at `rho` times the near distance.
fn shift(view: &View, frame: Size, rho: f64) -> Point {
    let shift = match view.horizon {
        None => Point::new(WINDOW_SHIFT, WINDOW_SHIFT),
        Some(_) => MIRROR_SHIFT.over(Point::new(rho, rho * rho.sqrt())),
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
                (0.36 * caustics, toward * (-0.1 * mirror), toward * -1.0, 0.5 * mirror, 0.85 * glint, toward * -0.72)
            }
            // Slopes that lean away are seen at a grazing angle and mirror more; those that lean
            // toward the camera mirror less, but of the open sky.
            Some(_) => {
                let centre = Point::new(-0.3 * toward.x, 0.72);
                (
                    0.0,
                    Point::new(-0.05 * toward.x, 0.36) * mirror,
                    Point::new(0.0, -1.0),
                    0.5 * mirror,
                    0.4 * glint,
                    centre,
                )
            }
        };
        let sun = if view.horizon.is_some() { sky.lit(1.0 / 255.0) } else { Colour([1.0, 0.98, 0.93, 1.0]) };
        let sky = if view.horizon.is_some() { sky.lit(0.62) } else { sky };
        let pair = |point: Point| [point.x as f32, point.y as f32];
        Lighting {
            refraction: self.refraction.at(time),
            dispersion: (DISPERSION * self.fringe.at(time)) as f32,
            caustics: caustics as f32,
            tilt: pair(tilt),
            facing: pair(facing * mirror.sqrt()),
            centre: pair(centre),
            lobe: (1.0 / (lobe * lobe)) as f32,
            sky: sky.0,
            sun: sun.lit(255.0 * glint).0,
        }
    }
}

/// The light at one moment, as the kernel's coefficients.
pub(super) struct Lighting {
    refraction: f64,
    pub dispersion: f32,
    caustics: f32,
    tilt: [f32; 2],
    facing: [f32; 2],
    /// The slope that throws the sun at the camera, and one over the squared radius around it.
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

    /// Lights the first `len` of `pixels`, and may change the rest.
    #[inline(always)]
    pub fn apply<S: Simd>(&self, simd: S, ripple: &Ripple, len: usize, pixels: &mut Lanes<Pixel>) {
        let lanes = S::f32s::LEN;
        for at in (0..len.min(CHUNK)).step_by(lanes) {
            let range = at..at + lanes;
            let gx = S::f32s::from_slice(simd, &ripple.0[0].0[range.clone()]);
            let gy = S::f32s::from_slice(simd, &ripple.0[1].0[range.clone()]);
            let crest = S::f32s::from_slice(simd, &ripple.0[2].0[range.clone()]);

            let facing = (gx * self.facing[0] + gy * self.facing[1]).max(0.0);
            let mirror = (facing * facing).min(1.0);
            // Light gathers into narrow bright lines and leaves broad, mild shade between them.
            let gathered = (crest * (crest * 0.45 + 1.0)) * self.caustics;
            let gain = (gathered + (gx * self.tilt[0] + gy * self.tilt[1]) + 1.0).max(0.0);
            let gain = gain - gain * mirror;
            let (off_x, off_y) = (gx - self.centre[0], gy - self.centre[1]);
            let lobe = ((off_x * off_x + off_y * off_y) * self.lobe - 1.0).min(0.0);
            let glint = lobe * lobe;

            let pixel = S::u32s::from_slice(simd, &pixels.0[range.clone()]);
            let alpha = pixel & 0xff00_0000;
            let mut lit = alpha;
            for channel in 0..3 {
                let value: S::f32s = (pixel >> (8 * channel as u32) & 255).cast_signed().to_float();
                let value = value * gain + (mirror * self.sky[channel] + glint * self.sun[channel]);
                lit |= ((value.min(255.0) + ROUND).to_bits() & 255) << (8 * channel as u32);
            }
            alpha.simd_eq(0).select(pixel, lit).store_slice(&mut pixels.0[range]);
        }
    }
}
