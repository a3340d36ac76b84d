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
use crate::sources::Fountain;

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
        let (per_second, [width, height]) = (fountain.slots().0, [frame.width as f32, frame.height as f32]);
        let oldest = ((time - fountain.longest() - f64::from(FADE)) * per_second).floor() as i64 - 1;
        for slot in oldest..=(time * per_second) as i64 {
            let since = (time - slot as f64 / per_second) as f32;
            fountain.born(slot, |droplet| {
                let (age, end) = (since - droplet.birth, droplet.life.min(droplet.flight + FADE));
                if age < 0.0 || age >= end {
                    return;
                }
                let at =
                    |age: f32| fountain.projection.apply(fountain.position(&droplet, age.clamp(0.0, droplet.flight)));
                let Some(((head, scale), (tail, _))) = at(age).zip(at(age - self.streak)) else { return };
                let (size, colour, opacity) = self.stages[((age / end * STAGES as f32) as usize).min(STAGES - 1)];
                let half = [(head[0] - tail[0]) * 0.5 * width, (head[1] - tail[1]) * 0.5 * height];
                let centre = [head[0] * width - half[0], head[1] * height - half[1]];
                let own = size * scale * (1.0 + 0.45 * droplet.chance) * width.min(height);
                // However it is spread out, a droplet gives the same light.
                let (radius, length) = (own.max(LEAST_RADIUS), (half[0] * half[0] + half[1] * half[1]).sqrt());
                let opacity = opacity * ((end - age) / FADE).min(1.0) * own * own / (radius * (radius + length));
                let reach = [half[0].abs() + radius, half[1].abs() + radius];
                let edge = |at: f32, most: f32| (at + 0.5).clamp(0.0, most) as u16;
                let bounds = [
                    edge(centre[0] - reach[0], width),
                    edge(centre[0] + reach[0], width),
                    edge(centre[1] - reach[1], height),
                    edge(centre[1] + reach[1], height),
                ];
                if bounds[0] < bounds[1] && bounds[2] < bounds[3] {
                    let bins = &mut cloud.bins[usize::from(bounds[2]) / BIN..usize::from(bounds[3]).div_ceil(BIN)];
                    bins.iter_mut().for_each(|bin| bin.push(Dab { centre, half, radius, opacity, colour, bounds }));
                }
            });
        }
        let is_used = |bin: &Vec<Dab>| !bin.is_empty();
        cloud.rows = cloud.bins.iter().position(is_used).unwrap_or(0) * BIN
            ..cloud.bins.iter().rposition(is_used).map_or(0, |last| ((last + 1) * BIN).min(frame.height));
        cloud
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
                let layer: [Pixel; LANES] = std::array::from_fn(|lane| {
                    let Some(level) = level else { return (tint * f64::from(coverage[lane])).pixel() };
                    let texel =
                        |offset: f32, side: usize| (((offset + 1.0) * 0.5 * side as f32 + 0.5) * 65536.0) as i64;
                    let Colour(texel) = Colour::of(
                        level.sample(texel(across[lane], level.size().width), texel(down[lane], level.size().height)),
                    );
                    Colour(std::array::from_fn(|i| texel[i] * tint.0[i] / 255.0)).pixel()
                });
                blend.apply(&layer, self.opacity, &mut target.row(y)[x..]);
            }
        }
    }
}
