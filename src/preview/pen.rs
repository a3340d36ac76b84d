//! Lines and labels on an opaque canvas.

use noto_sans_mono_bitmap::{FontWeight, RasterHeight, get_raster, get_raster_width};
use tiny_skia::{Mask, PathBuilder, Stroke, Transform};

use crate::math::{Mix, Point};
use crate::raster::{Canvas, Colour};

const WEIGHT: FontWeight = FontWeight::Regular;
const HEIGHT: RasterHeight = RasterHeight::Size16;
const SHADE: Colour = Colour::hex(0);
pub const LETTER: f64 = get_raster_width(WEIGHT, HEIGHT) as f64;

/// Which part of a label is at its place.
#[derive(Clone, Copy)]
pub enum Anchor {
    Left,
    Centre,
    Right,
}

pub struct Pen {
    pub canvas: Canvas,
}

impl Pen {
    pub fn new(canvas: Canvas) -> Self {
        Self { canvas }
    }

    pub fn tint(&mut self, x: usize, y: usize, colour: Colour, share: f64) {
        if x < self.canvas.size.width && y < self.canvas.size.height {
            let pixel = &mut self.canvas.pixels[y * self.canvas.size.width + x];
            *pixel = Colour::of(*pixel).mix(colour, share).pixel();
        }
    }

    /// Open lines through each list of points, with a dark edge that shows on any picture.
    pub fn lines(&mut self, lines: &[Vec<Point>], colour: Colour, width: f32, opacity: f64) {
        let mut path = PathBuilder::new();
        for (index, point) in lines.iter().flat_map(|line| line.iter().enumerate()) {
            let draw = if index == 0 { PathBuilder::move_to } else { PathBuilder::line_to };
            draw(&mut path, point.x as f32, point.y as f32);
        }
        let (path, size) = (path.finish(), self.canvas.size);
        for (colour, width, opacity) in [(SHADE, width + 2.0, 0.45 * opacity), (colour, width, opacity)] {
            let outline = path.as_ref().and_then(|path| path.stroke(&Stroke { width, ..Stroke::default() }, 1.0));
            let Some((outline, mut mask)) = outline.zip(Mask::new(size.width as u32, size.height as u32)) else {
                return;
            };
            mask.fill_path(&outline, tiny_skia::FillRule::Winding, true, Transform::identity());
            for (at, &cover) in mask.data().iter().enumerate().filter(|(_, cover)| **cover > 0) {
                self.tint(at % size.width, at / size.width, colour, opacity * f64::from(cover) / 255.0);
            }
        }
    }

    /// One line of ASCII, centred on the height of `at`; other characters show as `?`.
    pub fn text(&mut self, text: &str, at: Point, anchor: Anchor, colour: Colour) {
        let (left, top) = Self::corner(text, at, anchor);
        let glyphs =
            text.chars().filter_map(|letter| get_raster(letter, WEIGHT, HEIGHT).or(get_raster('?', WEIGHT, HEIGHT)));
        for (index, glyph) in glyphs.enumerate() {
            for (y, row) in glyph.raster().iter().enumerate() {
                for (x, &cover) in row.iter().enumerate() {
                    self.tint(left + index * glyph.width() + x, top + y, colour, f64::from(cover) / 255.0);
                }
            }
        }
    }

    /// Text on a dark plate, for use over a picture.
    pub fn label(&mut self, text: &str, at: Point, anchor: Anchor, colour: Colour) {
        let (left, top) = Self::corner(text, at, anchor);
        for y in top.saturating_sub(1)..top + HEIGHT.val() + 1 {
            (left.saturating_sub(3)..left + text.len() * LETTER as usize + 3).for_each(|x| self.tint(x, y, SHADE, 0.7));
        }
        self.text(text, at, anchor, colour);
    }

    fn corner(text: &str, at: Point, anchor: Anchor) -> (usize, usize) {
        let width = LETTER * text.chars().count() as f64;
        let before = match anchor {
            Anchor::Left => 0.0,
            Anchor::Centre => width / 2.0,
            Anchor::Right => width,
        };
        ((at.x - before) as usize, (at.y - HEIGHT.val() as f64 / 2.0) as usize)
    }
}
