//! Drawing a fountain's droplets: soft dots, streaked along the way that they just came.

use std::ops::Range;

use fearless_simd::{dispatch, f32x8, prelude::*, u16x16, u32x8};

use super::Rows;
use super::blend::Blend;
use super::image::Image;
use crate::math::simd::{self, ROUND};
use crate::math::{Keys, Size};
use crate::pool::{Lease, Pool};
use crate::raster::{Colour, Pixel};
use crate::sources::{BROOD, Brood, Fountain};

/// Seconds in which a droplet that has landed fades.
const FADE: f32 = 0.08;
/// A smaller droplet is drawn this many pixels in radius, and fainter, so that it does not twinkle.
const LEAST_RADIUS: f32 = 1.15;
/// Steps of a droplet's life at which its look is worked out.
const STAGES: usize = 128;
/// Droplets are sorted into bins of this many rows.
const BIN: usize = 32;
const LANES: usize = 8;

/// How droplets look. The keys run from 0 at a droplet's birth to 1 at its end.
#[derive(Debug, Clone)]
pub struct Look {
    /// The radius, in units of the frame's shorter side.
    pub size: Keys<f64>,
    pub colour: Keys<Colour>,
    pub opacity: Keys<f64>,
    /// The seconds of its way that a droplet is drawn along.
    pub streak: f64,
}

pub struct Spray {
    fountain: Fountain,
    streak: f32,
    /// The radius, the opaque colour and the opacity.
    stages: [(f32, Pixel, f32); STAGES],
    texture: Option<Image>,
    clouds: Pool<Cloud>,
}

/// One droplet, in pixels.
#[derive(Clone, Copy)]
struct Dab {
    centre: [f32; 2],
    /// From the centre to one end of the streak.
    half: [f32; 2],
    radius: f32,
    opacity: f32,
    colour: Pixel,
    /// Left, right, top and bottom.
    bounds: [u16; 4],
}

/// The droplets of one moment, oldest first in each bin that they touch.
#[derive(Default)]
pub struct Cloud {
    bins: Vec<Vec<Dab>>,
    pub rows: Range<usize>,
}

impl Spray {
    pub fn new(fountain: Fountain, look: &Look, texture: Option<Image>) -> Self {
        let stages = std::array::from_fn(|stage| {
            let (share, opaque) = ((stage as f64 + 0.5) / STAGES as f64, 0xff00_0000);
            let colour = look.colour.at(share);
            (look.size.at(share) as f32, colour.pixel() | opaque, look.opacity.at(share) as f32 * colour.0[3] / 255.0)
        });
        Self { fountain, streak: look.streak as f32, stages, texture, clouds: Pool::default() }
    }

    pub(super) fn cloud(&self, time: f64, frame: Size) -> Lease<'_, Cloud> {
        let (mut cloud, fountain) = (self.clouds.take(), &self.fountain);
        cloud.bins.resize_with(frame.height.div_ceil(BIN), Vec::new);
        cloud.bins.iter_mut().for_each(Vec::clear);
        let per_second = fountain.slots().0;
        let oldest = ((time - fountain.longest() - f64::from(FADE)) * per_second).floor() as i64 - 1;
        for slot in oldest..=(time * per_second) as i64 {
            let since = (time - slot as f64 / per_second) as f32;
            simd::vectorised(
                #[inline(always)]
                || {
                    fountain.born(
                        slot,
                        #[inline(always)]
                        |brood| self.sort(brood, since, frame, &mut cloud.bins),
                    )
                },
            );
        }
        let is_used = |bin: &Vec<Dab>| !bin.is_empty();
        cloud.rows = cloud.bins.iter().position(is_used).unwrap_or(0) * BIN
            ..cloud.bins.iter().rposition(is_used).map_or(0, |last| ((last + 1) * BIN).min(frame.height));
        cloud
    }

    /// Adds the droplets of `brood` to their bins, as they are `since` seconds after their slot began.
    #[inline(always)]
    fn sort(&self, brood: &Brood, since: f32, frame: Size, bins: &mut [Vec<Dab>]) {
        let (fountain, width, height) = (&self.fountain, frame.width as f32, frame.height as f32);
        let [mut x, mut y, mut half_x, mut half_y, mut radius, mut opacity] = [[0.0; BROOD]; 6];
        let [mut stage, mut left, mut right, mut top, mut bottom] = [[0; BROOD]; 5];
        for i in 0..BROOD {
            let droplet = brood.get(i);
            let (age, end) = (since - droplet.birth, droplet.life.min(droplet.flight + FADE));
            let (head, scale) = fountain.projection.apply(fountain.position(&droplet, age.min(droplet.flight)));
            let (tail, tail_scale) = fountain
                .projection
                .apply(fountain.position(&droplet, (age - self.streak).max(0.0).min(droplet.flight)));
            (half_x[i], half_y[i]) = ((head[0] - tail[0]) * 0.5 * width, (head[1] - tail[1]) * 0.5 * height);
            (x[i], y[i]) = (head[0] * width - half_x[i], head[1] * height - half_y[i]);
            radius[i] = scale * (1.0 + 0.45 * droplet.chance) * width.min(height);
            opacity[i] = if (age >= 0.0) & (tail_scale > 0.0) { ((end - age) / FADE).min(1.0) } else { 0.0 };
            stage[i] = nearest(age / end * STAGES as f32 - 0.5, STAGES as f32 - 1.0);
        }
        for i in 0..BROOD {
            let (size, _, own_opacity) = self.stages[stage[i] as usize % STAGES];
            (radius[i], opacity[i]) = (radius[i] * size, opacity[i] * own_opacity);
        }
        for i in 0..BROOD {
            // However it is spread out, a droplet gives the same light.
            let (own, length) = (radius[i], (half_x[i] * half_x[i] + half_y[i] * half_y[i]).sqrt());
            radius[i] = own.max(LEAST_RADIUS);
            opacity[i] *= own * own / (radius[i] * (radius[i] + length));
            // The outermost tenth of the radius is too faint to draw.
            let (across, down) = (half_x[i].abs() + 0.9 * radius[i], half_y[i].abs() + 0.9 * radius[i]);
            (left[i], right[i]) = (nearest(x[i] - across, width), nearest(x[i] + across, width));
            (top[i], bottom[i]) = (nearest(y[i] - down, height), nearest(y[i] + down, height));
        }
        for i in (0..brood.len.min(BROOD)).filter(|&i| opacity[i] > 0.0 && left[i] < right[i] && top[i] < bottom[i]) {
            let (colour, bounds) = (
                self.stages[stage[i] as usize % STAGES].1,
                [left[i] as u16, right[i] as u16, top[i] as u16, bottom[i] as u16],
            );
            let dab = Dab {
                centre: [x[i], y[i]],
                half: [half_x[i], half_y[i]],
                radius: radius[i],
                opacity: opacity[i],
                colour,
                bounds,
            };
            for bin in &mut bins[top[i] as usize / BIN..(bottom[i] as usize).div_ceil(BIN)] {
                bin.push(dab);
            }
        }
    }

    pub(super) fn paint(&self, cloud: &Cloud, blend: Blend, target: &mut Rows) {
        let rows = target.among(&cloud.rows);
        let plain = target.opaque && blend == Blend::Alpha && self.texture.is_none() && target.width >= LANES;
        for bin in rows.start / BIN..rows.end.div_ceil(BIN) {
            let rows = target.among(&(bin * BIN..(bin + 1) * BIN));
            dispatch!(simd::level(), simd => for dab in &cloud.bins[bin] {
                let rows = rows.start.max(dab.bounds[2].into())..rows.end.min(dab.bounds[3].into());
                if plain { dab.paint_plain(simd, rows, target) } else { dab.paint_any(simd, self.texture.as_ref(), blend, rows, target) }
            });
        }
    }
}

/// The nearest whole number from 0 to `most`.
#[inline(always)]
fn nearest(value: f32, most: f32) -> u32 {
    (value.max(0.0).min(most) + ROUND).to_bits() - ROUND.to_bits()
}

/// The pixels from one column on, as one droplet sees them.
struct Columns<S: Simd> {
    across: f32x8<S>,
    /// Half of the streak, and that over its squared length. Like `across`, both are in radii.
    half: [f32; 2],
    along: [f32; 2],
    centre: f32,
    scale: f32,
}

impl<S: Simd> Columns<S> {
    #[inline(always)]
    fn new(simd: S, dab: &Dab, x: usize) -> Self {
        let (scale, lane) = (1.0 / dab.radius, f32x8::from_fn(simd, |lane| lane as f32));
        let half = [dab.half[0] * scale, dab.half[1] * scale];
        let inverse = 1.0 / (half[0] * half[0] + half[1] * half[1] + 1e-6);
        Self {
            across: (lane + (x as f32 + 0.5 - dab.centre[0])) * scale,
            half,
            along: [half[0] * inverse, half[1] * inverse],
            centre: dab.centre[1],
            scale,
        }
    }

    /// The way from the nearest point of the streak to each pixel of row `y`.
    #[inline(always)]
    fn offsets(&self, y: usize) -> [f32x8<S>; 2] {
        let down = (y as f32 + 0.5 - self.centre) * self.scale;
        let along = (self.across * self.along[0] + down * self.along[1]).max(-1.0).min(1.0);
        [self.across - along * self.half[0], along * -self.half[1] + down]
    }

    #[inline(always)]
    fn coverage(&self, y: usize) -> f32x8<S> {
        let [across, down] = self.offsets(y);
        let inside = (across * across + down * down - 1.0).min(0.0);
        inside * inside
    }
}

impl Dab {
    /// The usual case, which is fast enough for tens of thousands: one colour over opaque pixels.
    #[inline(always)]
    fn paint_plain<S: Simd>(&self, simd: S, rows: Range<usize>, target: &mut Rows) {
        let colour: u16x16<S> = u32x8::splat(simd, self.colour).bitcast();
        let (low, high) = (colour & 255, colour >> 8);
        for start in (usize::from(self.bounds[0])..self.bounds[1].into()).step_by(LANES) {
            // At the frame's right edge the vector moves back, and leaves alone what is already done.
            let x = start.min(target.width - LANES);
            let (columns, done) =
                (Columns::new(simd, self, x), f32x8::from_fn(simd, |lane| lane as f32).simd_lt((start - x) as f32));
            let opacity = done.select(f32x8::splat(simd, 0.0), f32x8::splat(simd, 256.0 * self.opacity));
            for y in rows.clone() {
                let share = (columns.coverage(y) * opacity + ROUND).to_bits() & 511;
                let share: u16x16<S> = (share | share << 16).bitcast();
                let pixels = &mut target.row(y)[x..x + LANES];
                let below: u16x16<S> = u32x8::from_slice(simd, pixels).bitcast();
                let (below_low, below_high) = (below & 255, below >> 8);
                let mixed_low = ((below << 8) + (low - below_low) * share + 128) >> 8;
                let mixed_high = ((below & 0xff00) + (high - below_high) * share + 128) & 0xff00;
                (mixed_low | mixed_high).bitcast::<u32x8<S>>().store_slice(pixels);
            }
        }
    }

    #[inline(always)]
    fn paint_any<S: Simd>(
        &self,
        simd: S,
        texture: Option<&Image>,
        blend: Blend,
        rows: Range<usize>,
        target: &mut Rows,
    ) {
        let (tint, level) =
            (Colour::of(self.colour), texture.map(|texture| texture.level(2.0 * f64::from(self.radius))));
        for x in (usize::from(self.bounds[0])..self.bounds[1].into()).step_by(LANES) {
            let columns = Columns::new(simd, self, x);
            for y in rows.clone() {
                let (coverage, [across, down]) = (columns.coverage(y), columns.offsets(y));
                let texels = level.map(|level| {
                    let texel = |offset: f32, side: usize| {
                        (((offset.clamp(-4.0, 4.0) + 1.0) * 0.5 * side as f32 + 0.5) * 65536.0) as i32
                    };
                    level.sample(
                        across.to_array().map(|at| texel(at, level.size().width)),
                        down.to_array().map(|at| texel(at, level.size().height)),
                    )
                });
                let layer: [Pixel; LANES] = std::array::from_fn(|lane| match texels {
                    Some(texels) => {
                        Colour(std::array::from_fn(|i| Colour::of(texels[lane]).0[i] * tint.0[i] / 255.0)).pixel()
                    }
                    None => (tint * f64::from(coverage[lane])).pixel(),
                });
                blend.apply(&layer, self.opacity, &mut target.row(y)[x..]);
            }
        }
    }
}
