//! The row kernel: draws rows of a frame from the heights of the capillary water.

use fearless_simd::{dispatch, prelude::*};

use super::filter::{Filter, Reading};
use super::light::{DAYLIGHT, Light, Lighting};
use super::sample::{Fetched, Lookup, Shift};
use super::shoreline::Cover;
use super::slopes::{Quantity, UNIT_BITS};
use super::spread::{Ripple, Spread};
use super::underlay::Underlay;
use super::view::{Line, View};
use super::{CHUNK, Lanes, Pass, height_pixel, normal_pixel};
use crate::math::simd;
use crate::raster::{Canvas, Colour, Pixel};
use crate::wave::basin::Basin;
use crate::wave::field::Field;

/// The knees of `slopes`. A mirror shows gentler waves than a window does.
const WINDOW_KNEE: f32 = 0.03;
const MIRROR_KNEE: f32 = 0.02;
/// The normal pass shows the softened slope, times this.
const NORMAL_SLOPE: f32 = 0.6 / (1 << UNIT_BITS) as f32;

/// Everything about drawing that is the same in all frames.
pub struct Lens {
    view: View,
    light: Light,
    detail: f64,
    sky: Colour,
    /// For each row of pixels; no reading where no wave is drawn.
    lines: Vec<Option<Line>>,
    readings: Vec<Option<Reading>>,
}

/// Buffers for one thread, and for one lens only.
#[derive(Default)]
pub struct Scratch {
    filter: Filter,
    chunk: Box<Chunk>,
}

#[derive(Default)]
struct Chunk {
    ripple: Ripple,
    /// For red, green and blue. Without a fringe, green's serves all three.
    fetched: [Fetched; 3],
    pixels: Lanes<Pixel>,
}

impl Lens {
    pub fn new(still: &Canvas, view: View, light: Light, detail: f64) -> Self {
        let frame = still.size;
        let lines: Vec<_> = (0..frame.height).map(|y| view.line((y as f64 + 0.5) / frame.height as f64)).collect();
        let reading = |line: &Option<Line>| {
            let (line, fade) = line.map(|line| (line, view.fade(&line))).filter(|(_, fade)| *fade > 0.0)?;
            Some(Reading::new(&line, fade, frame, view.grid))
        };
        let sky = match (light.sky_colour, view.horizon) {
            (Some(colour), _) => Colour::of(colour),
            (None, Some(_)) => brightest(still),
            (None, None) => DAYLIGHT,
        };
        let readings = lines.iter().map(reading).collect();
        Self { view, light, detail, sky, lines, readings }
    }

    /// Draws the whole rows `out`, from the row `top` on, of the frame at `time`.
    pub fn draw(
        &self,
        (underlay, basin, heights): (&Underlay, &Basin, &Field),
        time: f64,
        pass: Pass,
        scratch: &mut Scratch,
        top: usize,
        out: &mut [Pixel],
    ) {
        let frame = underlay.still.size;
        let lighting = self.light.at(time, &self.view, frame, self.detail, self.sky);
        let knee = if self.view.horizon.is_some() { MIRROR_KNEE } else { WINDOW_KNEE };
        let quantity = Quantity {
            heights,
            basin,
            detail: self.detail,
            knee,
            shading: lighting.shading,
            plain: pass == Pass::Height,
        };
        scratch.filter.reset(self.view.grid, &self.readings[top..][..out.len() / frame.width]);
        for (y, out) in (top..).zip(out.chunks_mut(frame.width)) {
            match (&self.lines[y], &self.readings[y]) {
                (Some(line), Some(reading)) => {
                    let row = Row {
                        underlay,
                        lighting: &lighting,
                        shifts: lighting.shifts(&self.view, frame, line),
                        pass,
                        y,
                    };
                    dispatch!(simd::level(), simd => row.draw(simd, quantity, reading, scratch, out));
                }
                _ => calm(underlay, pass, 0, y, out),
            }
        }
    }
}

#[inline(always)]
fn calm(underlay: &Underlay, pass: Pass, x: usize, y: usize, out: &mut [Pixel]) {
    match pass {
        Pass::Color => out.copy_from_slice(&underlay.row(y)[x..][..out.len()]),
        _ => out.fill(pass.calm()),
    }
}

struct Row<'a> {
    underlay: &'a Underlay,
    lighting: &'a Lighting,
    shifts: [Shift; 3],
    pass: Pass,
    y: usize,
}

impl Row<'_> {
    #[inline(always)]
    fn draw<S: Simd>(&self, simd: S, quantity: Quantity, reading: &Reading, scratch: &mut Scratch, out: &mut [Pixel]) {
        let Self { underlay, pass, y, .. } = *self;
        let (spread, chunk) =
            (Spread::new(simd, scratch.filter.read(simd, quantity, reading), reading), &mut *scratch.chunk);
        for (x, out) in (0..).step_by(CHUNK).zip(out.chunks_mut(CHUNK)) {
            let (cover, len) = (underlay.cover(x, y), out.len());
            if cover == Cover::Land || spread.is_flat(x, len) {
                calm(underlay, pass, x, y, out);
                continue;
            }
            spread.run(x, len, &mut chunk.ripple);
            if pass != Pass::Color {
                self.data(&chunk.ripple, x, out);
                continue;
            }
            let direct = cover == Cover::Water && len == CHUNK;
            let target = if direct { &mut *out } else { &mut chunk.pixels.0[..len.next_multiple_of(S::i16s::LEN)] };
            match underlay.opaque {
                true => self.colour::<S, true>(simd, x, &chunk.ripple, &mut chunk.fetched, target),
                false => self.colour::<S, false>(simd, x, &chunk.ripple, &mut chunk.fetched, target),
            }
            match cover {
                Cover::Both => underlay.blend_shore(x, y, &chunk.pixels.0, out),
                _ if direct => {}
                _ => out.copy_from_slice(&chunk.pixels.0[..len]),
            }
        }
    }

    /// `out` is a whole number of vectors.
    #[inline(always)]
    fn colour<S: Simd, const OPAQUE: bool>(
        &self,
        simd: S,
        x: usize,
        ripple: &Ripple,
        fetched: &mut [Fetched; 3],
        out: &mut [Pixel],
    ) {
        let Self { underlay, lighting, shifts, y, .. } = *self;
        // Lookups reach into rows below too sparsely for the processor to see them coming.
        let ahead = underlay.index(x, y + shifts[1].down() / 2 + 3);
        simd::prefetch(simd, underlay.padded.pixels.get(ahead..ahead + CHUNK).unwrap_or_default());
        let (fringe, origin) = (lighting.dispersion > 0.0, underlay.index(x, y));
        let lookup = |channel: usize| Lookup { underlay, origin, shift: shifts[channel] };
        for channel in if fringe { 0..3 } else { 1..2 } {
            lookup(channel).fetch(simd, ripple, out.len(), &mut fetched[channel]);
        }
        for (at, out) in (0..CHUNK).step_by(S::i16s::LEN).zip(out.chunks_exact_mut(S::i16s::LEN)) {
            let slopes = ripple.load(simd, at);
            let mut sampled = lookup(1).sample::<S, OPAQUE>(simd, &fetched[1], at, slopes);
            if fringe {
                let red = lookup(0).sample::<S, OPAQUE>(simd, &fetched[0], at, slopes);
                let blue = lookup(2).sample::<S, OPAQUE>(simd, &fetched[2], at, slopes);
                sampled.colour[0] = red.alpha.simd_eq(0).select(sampled.colour[0], red.colour[0]);
                sampled.colour[2] = blue.alpha.simd_eq(0).select(sampled.colour[2], blue.colour[2]);
            }
            for (pixels, out) in
                lighting.apply::<S, OPAQUE>(slopes, sampled).into_iter().zip(out.chunks_exact_mut(S::u32s::LEN))
            {
                pixels.store_slice(out);
            }
        }
    }

    /// The height or the normal pass.
    #[inline(always)]
    fn data(&self, ripple: &Ripple, x: usize, out: &mut [Pixel]) {
        let weights = self.underlay.weights(x..x + out.len(), self.y).unwrap_or(&[255; CHUNK]);
        for ((out, &weight), (first, second)) in out.iter_mut().zip(weights).zip(ripple.pairs()) {
            let [first, second] = [first, second].map(|value| f32::from(value) * (f32::from(weight) / 255.0));
            *out = match self.pass {
                Pass::Height => height_pixel(first),
                _ => normal_pixel(first * NORMAL_SLOPE, second * NORMAL_SLOPE),
            };
        }
    }
}

/// The mean colour of a picture, weighted toward its bright parts: in a landscape, its sky.
fn brightest(picture: &Canvas) -> Colour {
    let (mut sum, mut total) = ([0.0; 4], 1e-9);
    for pixel in picture.pixels.iter().step_by(picture.size.area() / 20_000 * 2 + 1) {
        let colour = Colour::of(*pixel);
        let weight = crate::math::square(colour.premultiplied().luma());
        sum.iter_mut().zip(colour.0).for_each(|(sum, value)| *sum += f64::from(value) * weight);
        total += weight;
    }
    Colour(sum.map(|sum| (sum / total) as f32))
}
