//! Shaping text, and drawing it with smooth edges. No system font is used, so it is the same everywhere.

use harfrust::{Buffer, Direction, ShapeOptions, ShaperFont};
use skrifa::instance::{LocationRef, Size as FontSize};
use skrifa::outline::{DrawSettings, OutlinePen};
use skrifa::{FontRef, GlyphId, MetadataProvider};
use tiny_skia::{FillRule, Mask, Path, PathBuilder, Transform};

use super::canvas::Plane;
use crate::math::{Point, Size};

/// DejaVu Sans: Latin, Greek, Cyrillic, Arabic, Hebrew and many symbols.
pub fn built_in_font() -> &'static [u8] {
    dejavu::sans::regular()
}

#[derive(Debug, PartialEq)]
pub enum Fault {
    NotAFont,
    Lacks(char),
}

/// Text that has been laid out, in ems, with the middle of its block of lines at the origin.
pub struct Lettering {
    path: Option<Path>,
    /// The width of the longest line, and the height of all.
    pub block: Point,
}

/// Takes a glyph in font units, with `y` up, to ems, with `y` down.
struct Tracer {
    path: PathBuilder,
    origin: (f32, f32),
    scale: f32,
}

impl Tracer {
    fn at(&self, x: f32, y: f32) -> (f32, f32) {
        (self.origin.0 + x * self.scale, self.origin.1 - y * self.scale)
    }
}

impl OutlinePen for Tracer {
    fn move_to(&mut self, x: f32, y: f32) {
        let (x, y) = self.at(x, y);
        self.path.move_to(x, y);
    }

    fn line_to(&mut self, x: f32, y: f32) {
        let (x, y) = self.at(x, y);
        self.path.line_to(x, y);
    }

    fn quad_to(&mut self, ax: f32, ay: f32, x: f32, y: f32) {
        let ((ax, ay), (x, y)) = (self.at(ax, ay), self.at(x, y));
        self.path.quad_to(ax, ay, x, y);
    }

    fn curve_to(&mut self, ax: f32, ay: f32, bx: f32, by: f32, x: f32, y: f32) {
        let ((ax, ay), (bx, by), (x, y)) = (self.at(ax, ay), self.at(bx, by), self.at(x, y));
        self.path.cubic_to(ax, ay, bx, by, x, y);
    }

    fn close(&mut self) {
        self.path.close();
    }
}

/// A glyph, the character that it stands for, and its place on its line, in font units.
type Glyph = (GlyphId, char, i32, i32);

/// The glyphs of one line from left to right, and its width.
fn shape(font: &ShaperFont, line: &str) -> Result<(Vec<Glyph>, i32), Fault> {
    let (order, mut glyphs, mut pen) = (unicode_bidi::ParagraphBidiInfo::new(line, None), Vec::new(), 0);
    let (levels, runs) = if line.is_empty() { Default::default() } else { order.visual_runs(0..line.len()) };
    for run in runs {
        let (text, mut buffer) = (&line[run.clone()], Buffer::new());
        buffer.push_str(text);
        buffer.set_direction(if levels[run.start].is_rtl() { Direction::RightToLeft } else { Direction::LeftToRight });
        buffer.guess_segment_properties();
        harfrust::shape(font, &mut buffer, ShapeOptions::default()).map_err(|_| Fault::NotAFont)?;
        for (info, place) in buffer.glyph_infos().iter().zip(buffer.glyph_positions()) {
            let letter = text.get(info.cluster as usize..).and_then(|rest| rest.chars().next()).unwrap_or('?');
            glyphs.push((GlyphId::new(info.glyph_id), letter, pen + place.x_offset, place.y_offset));
            pen = pen.saturating_add(place.x_advance);
        }
    }
    Ok((glyphs, pen))
}

impl Lettering {
    /// `align` runs from 0 at the left to 1 at the right, and `spacing` is from line to line, in ems.
    pub fn new(font: &'static [u8], text: &str, align: f32, spacing: f32) -> Result<Self, Fault> {
        Self::with(harfrust::Font::new(font, 0), font, text, align, spacing)
    }

    /// The same with the bytes of a font file; of a collection, the first font.
    pub fn in_font(font: &[u8], text: &str, align: f32, spacing: f32) -> Result<Self, Fault> {
        Self::with(harfrust::Font::new(font.to_vec(), 0), font, text, align, spacing)
    }

    fn with(shaper: Option<harfrust::Font>, font: &[u8], text: &str, align: f32, spacing: f32) -> Result<Self, Fault> {
        let (shaper, font) = shaper.zip(FontRef::from_index(font, 0).ok()).ok_or(Fault::NotAFont)?;
        let (metrics, outlines) = (font.metrics(FontSize::unscaled(), LocationRef::default()), font.outline_glyphs());
        let (shaper, scale) = (ShaperFont::new(&shaper), 1.0 / f32::from(metrics.units_per_em.max(1)));
        let lines =
            text.lines().map(|line| shape(&shaper, &line.replace('\t', "    "))).collect::<Result<Vec<_>, _>>()?;
        let width = lines.iter().map(|(_, width)| *width).max().unwrap_or(0) as f32 * scale;
        let height = spacing * lines.len() as f32;
        let mut tracer = Tracer { path: PathBuilder::new(), origin: (0.0, 0.0), scale };
        for (index, (glyphs, own_width)) in lines.iter().enumerate() {
            let left = (width - *own_width as f32 * scale) * align - width / 2.0;
            let baseline =
                spacing * (index as f32 + 0.5) - height / 2.0 + (metrics.ascent + metrics.descent) * scale / 2.0;
            for &(glyph, letter, x, y) in glyphs {
                // In a cluster, the culprit may be an accent on a letter that the font has.
                let culprit = || {
                    text.split_once(letter)
                        .into_iter()
                        .flat_map(|(_, after)| [letter].into_iter().chain(after.chars()))
                        .find(|&c| font.charmap().map(c).is_none())
                };
                let outline = outlines
                    .get(glyph)
                    .filter(|_| glyph != GlyphId::NOTDEF)
                    .ok_or_else(|| Fault::Lacks(culprit().filter(|c| !c.is_control()).unwrap_or(letter)))?;
                tracer.origin = (left + x as f32 * scale, baseline - y as f32 * scale);
                outline
                    .draw(DrawSettings::unhinted(FontSize::unscaled(), LocationRef::default()), &mut tracer)
                    .map_err(|_| Fault::NotAFont)?;
            }
        }
        Ok(Self { path: tracer.path.finish(), block: Point::new(width.into(), height.into()) })
    }

    /// The smallest box around the origin that holds all the ink, in ems.
    pub fn extent(&self) -> Point {
        let bounds = self.path.as_ref().map(Path::bounds);
        bounds.map_or(Point::new(1.0, 1.0), |ink| {
            Point::new(ink.right().max(-ink.left()).into(), ink.bottom().max(-ink.top()).into()) * 2.0
        })
    }

    /// The coverage at `em` pixels to the em, with the origin in the middle.
    pub fn draw(&self, em: f64) -> Plane<u8> {
        // tiny-skia takes four samples down each pixel, which is too few for small letters.
        let fine = if em < 100.0 { 3 } else { 1 };
        let Point { x, y } = self.extent() * (em / 2.0);
        let size = Size::new(2 * (x as usize + 1), 2 * (y as usize + 1));
        let large = Size::new(fine * size.width, fine * size.height);
        let Some((path, mut mask)) = self.path.as_ref().zip(Mask::new(large.width as u32, large.height as u32)) else {
            return Plane::filled(size, 0);
        };
        let scale = (em * fine as f64) as f32;
        mask.fill_path(
            path,
            FillRule::Winding,
            true,
            Transform::from_row(scale, 0.0, 0.0, scale, large.width as f32 / 2.0, large.height as f32 / 2.0),
        );
        Plane { size: large, pixels: mask.data().to_vec() }.scaled(crate::math::Rect::UNIT, size)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn laid(text: &str) -> Lettering {
        Lettering::new(built_in_font(), text, 0.5, 1.2).unwrap()
    }

    #[test]
    fn text_is_kerned_joined_and_ordered() {
        assert!(laid("AV").block.x < laid("A").block.x + laid("V").block.x - 0.03);
        assert!(laid("بب").block.x < 1.8 * laid("ب").block.x, "Arabic letters join");
        assert!(laid("e\u{301}").draw(30.0) == laid("é").draw(30.0));
        // Hebrew runs from the right, also inside a Latin line.
        assert!(laid("a אב").draw(30.0) == laid("a \u{202d}בא\u{202c}").draw(30.0));
    }

    #[test]
    fn a_missing_character_is_named() {
        assert_eq!(Lettering::new(built_in_font(), "a 湖", 0.5, 1.2).err(), Some(Fault::Lacks('湖')));
        assert_eq!(Lettering::in_font(b"no font", "a", 0.5, 1.2).err(), Some(Fault::NotAFont));
    }
}
