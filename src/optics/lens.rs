//! The row kernel: draws rows of a frame from the heights of the capillary water.

use fearless_simd::{Level, dispatch, prelude::*};

use super::light::{DAYLIGHT, Light, Lighting};
use super::sample::Sampler;
use super::slopes::{Quantity, Reading, Slopes};
use super::spread::{self, Ripple};
use super::underlay::{Cover, Underlay};
use super::view::{Line, View};
use super::{CHUNK, Lanes, Pass, height_pixel, normal_pixel};
use crate::math::simd;
use crate::raster::{Canvas, Colour, Pixel};
use crate::wave::basin::Basin;
use crate::wave::field::Field;

/// The normal pass shows the softened slope, times this.
const NORMAL_SLOPE: f32 = 0.6;

/// Everything about drawing that is the same in all frames.
pub struct Lens {
    pub underlay: Underlay,
    pub level: Level,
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
    slopes: Slopes,
    chunk: Box<Chunk>,
}

#[derive(Default)]
struct Chunk {
    ripple: Ripple,
    sampler: Sampler,
    pixels: Lanes<Pixel>,
    tinted: Lanes<Pixel>,
}

impl Lens {
    pub fn new(underlay: Underlay, view: View, light: Light, detail: f64) -> Self {
        let frame = underlay.still.size;
        let lines: Vec<_> = (0..frame.height).map(|y| view.line((y as f64 + 0.5) / frame.height as f64)).collect();
        let reading = |line: &Option<Line>| {
            let (line, fade) = line.map(|line| (line, view.fade(&line))).filter(|(_, fade)| *fade > 0.0)?;
            Some(Reading::new(&line, fade, frame, view.grid))
        };
        let sky = match (light.sky_colour, view.horizon) {
            (Some(colour), _) => Colour::of(colour),
            (None, Some(_)) => brightest(&underlay.still),
            (None, None) => DAYLIGHT,
        };
        let readings = lines.iter().map(reading).collect();
        Self { underlay, level: simd::level(), view, light, detail, sky, lines, readings }
    }

    /// Draws the whole rows `out`, from the row `top` on, of the frame at `time`.
    pub fn draw(
        &self,
        (basin, heights): (&Basin, &Field),
        time: f64,
        pass: Pass,
        scratch: &mut Scratch,
        top: usize,
        out: &mut [Pixel],
    ) {
        let frame = self.underlay.still.size;
        let lighting = self.light.at(time, &self.view, frame, self.detail, self.sky);
        let quantity = Quantity { heights, basin, detail: self.detail, plain: pass == Pass::Height };
        scratch.slopes.reset(self.view.grid, &self.readings[top..][..out.len() / frame.width]);
        for (y, out) in (top..).zip(out.chunks_mut(frame.width)) {
            match (&self.lines[y], &self.readings[y]) {
                (Some(line), Some(reading)) => {
                    let row = Row {
                        underlay: &self.underlay,
                        lighting: &lighting,
                        shift: lighting.shift(&self.view, frame, line),
                        pass,
                        y,
                    };
                    dispatch!(self.level, simd => row.draw(simd, quantity, reading, scratch, out));
                }
                _ => calm(&self.underlay, pass, 0, y, out),
            }
        }
    }
}

#[inline(always)]
fn calm(underlay: &Underlay, pass: Pass, x: usize, y: usize, out: &mut [Pixel]) {
    match pass {
        Pass::Color => out.copy_from_slice(&underlay.still.row(y)[x..][..out.len()]),
        _ => out.fill(pass.calm()),
    }
}

struct Row<'a> {
    underlay: &'a Underlay,
    lighting: &'a Lighting,
    shift: [f32; 2],
    pass: Pass,
    y: usize,
}

impl Row<'_> {
    #[inline(always)]
    fn draw<S: Simd>(&self, simd: S, quantity: Quantity, reading: &Reading, scratch: &mut Scratch, out: &mut [Pixel]) {
        let Self { underlay, pass, y, .. } = *self;
        let (cells, chunk) = (scratch.slopes.read(quantity, reading), &mut *scratch.chunk);
        for (x, out) in (0..).step_by(CHUNK).zip(out.chunks_mut(CHUNK)) {
            let (cover, len) = (underlay.cover(x, y), out.len());
            if cover == Cover::Land || spread::is_flat(cells, reading, x, len) {
                calm(underlay, pass, x, y, out);
                continue;
            }
            spread::run(simd, cells, reading, x, len, &mut chunk.ripple);
            if pass != Pass::Color {
                self.data(&chunk.ripple, x, out);
                continue;
            }
            self.colour(simd, x, len, chunk);
            match cover {
                Cover::Both => underlay.blend_shore(x, y, &chunk.pixels.0, out),
                _ => out.copy_from_slice(&chunk.pixels.0[..len]),
            }
        }
    }

    #[inline(always)]
    fn colour<S: Simd>(&self, simd: S, x: usize, len: usize, chunk: &mut Chunk) {
        let Chunk { ripple, sampler, pixels, tinted } = chunk;
        let spread = self.lighting.dispersion;
        let lookups = [(1.0, 0), (1.0 - spread, 0x0000_00ff), (1.0 + spread, 0x00ff_0000)];
        for &(bend, channel) in &lookups[..if spread == 0.0 { 1 } else { 3 }] {
            let target = if channel == 0 { &mut *pixels } else { &mut *tinted };
            sampler.run(
                simd,
                self.underlay,
                ripple,
                [self.shift[0] * bend, self.shift[1] * bend],
                (x, self.y, len),
                target,
            );
            if channel != 0 {
                for (pixel, &tint) in pixels.0.iter_mut().zip(&tinted.0) {
                    let taken = if tint >> 24 == 0 { 0 } else { channel };
                    *pixel = *pixel & !taken | tint & taken;
                }
            }
        }
        self.lighting.apply(simd, ripple, len, pixels);
    }

    /// The height or the normal pass.
    #[inline(always)]
    fn data(&self, Ripple([first, second, _]): &Ripple, x: usize, out: &mut [Pixel]) {
        let weights = self.underlay.weights(x..x + out.len(), self.y).unwrap_or(&[255; CHUNK]);
        for ((out, &weight), (first, second)) in out.iter_mut().zip(weights).zip(first.0.iter().zip(&second.0)) {
            let weight = f32::from(weight) / 255.0;
            *out = match self.pass {
                Pass::Height => height_pixel(first * weight),
                _ => normal_pixel(first * weight * NORMAL_SLOPE, second * weight * NORMAL_SLOPE),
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
