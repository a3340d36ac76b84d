//! Draws rows of a frame from the heights of the capillary water.

use fearless_simd::dispatch;

use super::Pass;
use super::columns::Columns;
use super::filter::{Filter, Reading};
use super::light::{DAYLIGHT, Light};
use super::row::{Chunk, Row, calm};
use super::slopes::Quantity;
use super::spread::Spread;
use super::underlay::Underlay;
use super::view::{Line, View};
use crate::math::simd;
use crate::raster::{Canvas, Colour, Pixel};
use crate::wave::basin::Basin;
use crate::wave::field::Field;

/// The knees of `slopes`. A mirror shows gentler waves than a window does.
const WINDOW_KNEE: f32 = 0.03;
const MIRROR_KNEE: f32 = 0.02;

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
    columns: Columns,
    chunk: Box<Chunk>,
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
        let frame = underlay.size;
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
                    let Scratch { filter, columns, chunk } = &mut *scratch;
                    dispatch!(simd::level(), simd => {
                        columns.fit(simd, reading, frame.width);
                        row.draw(simd, Spread { cells: filter.read(simd, quantity, reading), columns }, chunk, out);
                    });
                }
                _ => calm(underlay, pass, 0, y, out),
            }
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
