//! `[background]`.

use super::PictureFile;
use super::places::Ruler;
use super::reader::Table;
use super::tree::Node;
use crate::diag::{Diagnostic, Error};
use crate::math::{Point, Rect, Size};
use crate::raster::fit::{self, Fit};
use crate::raster::pattern::Pattern;
use crate::raster::{self, Pixel, over};

#[derive(Debug, Clone)]
pub enum Paint {
    Fitted(PictureFile),
    /// With the size of a tile as a multiple of the picture's.
    Tiled(PictureFile, f64),
    Colour(Pixel),
    /// With its angle.
    Gradient(Vec<Pixel>, f64),
    Pattern(Pattern),
}

#[derive(Debug, Clone)]
pub struct Background {
    pub paint: Paint,
    /// Where the picture lies on the frame; without a fitted picture, the frame itself.
    pub placement: Rect,
    /// Opaque.
    pub matte: Pixel,
}

impl Background {
    pub fn picture(&self) -> Option<&PictureFile> {
        match &self.paint {
            Paint::Fitted(file) | Paint::Tiled(file, _) => Some(file),
            _ => None,
        }
    }
}

const PAINTS: [&str; 4] = ["image", "color", "gradient", "pattern"];
const WHITE: Pixel = u32::MAX;

/// Reads the header of the picture that `key` names.
pub fn picture(table: &Table, key: &str) -> Option<PictureFile> {
    let (path, span) = table.read(key, |node| Ok((node.path()?, node.span.clone())))?;
    let blame = |error: Error| Diagnostic { about_picture: true, ..error.diagnostics()[0].clone() }.at(&span);
    let size = table.report.keep(raster::probe(&path).map_err(blame))?;
    Some(PictureFile { path, size, span })
}

/// The paint, which must be known before the frame's size because that may follow the picture's.
pub fn paint(table: &Table) -> (Paint, Fit) {
    let mut given = PAINTS.into_iter().filter(|key| table.get(key).is_some());
    if let Some(first) = given.next() {
        table.refuse(
            &given.collect::<Vec<_>>(),
            &format!("together with `{first}`"),
            "keep one of image, color, gradient and pattern",
        );
    }
    if table.get("image").is_none() {
        table.refuse(&["fit", "focus"], "without a picture", "add image = \"photo.jpg\", or remove this line");
    }
    if table.get("gradient").is_none() {
        table.refuse(&["angle"], "without a gradient", "the angle of the light belongs under [light]");
    }
    let fit = table.choice("fit", &[Fit::Cover, Fit::Contain, Fit::Stretch, Fit::Tile]).unwrap_or(Fit::Cover);
    let angle = table.number("angle").unwrap_or(270.0);
    let stops = |node: &Node| {
        node.list(2, "two or more colours", "[\"#0b3954\", \"#7fd1c7\"]")?.iter().map(Node::colour).collect()
    };
    let paints = [
        picture(table, "image")
            .map(|file| if fit == Fit::Tile { Paint::Tiled(file, 1.0) } else { Paint::Fitted(file) }),
        table.read("color", Node::colour).map(Paint::Colour),
        table.read("gradient", stops).map(|stops| Paint::Gradient(stops, angle)),
        table.choice("pattern", &[Pattern::Tiles, Pattern::Pebbles, Pattern::Dusk]).map(Paint::Pattern),
    ];
    (paints.into_iter().flatten().next().unwrap_or(Paint::Pattern(Pattern::Tiles)), fit)
}

/// Lays the paint on a `frame`. `own` is the size that the scene's file gives, and `usual` the one
/// that it would have if it gave none.
pub fn place(
    table: &Table,
    (mut paint, fit): (Paint, Fit),
    frame: Size,
    own: Option<Size>,
    usual: Size,
) -> (Background, Ruler) {
    let mut ruler = Ruler { pixels: own.unwrap_or(usual), placement: Rect::UNIT, frame };
    if let Paint::Fitted(file) = &paint {
        ruler.pixels = file.size;
    }
    let focus = table.read("focus", |node| ruler.place(node));
    match &mut paint {
        Paint::Fitted(file) => ruler.placement = fit::placement(file.size, frame, fit, focus.unwrap_or(Point::CENTRE)),
        Paint::Tiled(_, scale) => *scale = own.map_or(1.0, |own| frame.shorter() as f64 / own.shorter() as f64),
        _ => {}
    }
    if focus.is_some() && fit != Fit::Cover {
        table.note(
            "focus",
            Diagnostic::warning("`focus` has no effect, because nothing is cropped", "it applies to fit = \"cover\""),
        );
    }
    let matte = table.read("matte", Node::colour).unwrap_or(WHITE);
    if matte != over(matte, WHITE) {
        table.note(
            "matte",
            Diagnostic::error("the matte must be opaque", "it stands behind transparency; use a colour like \"white\""),
        );
    }
    (Background { paint, placement: ruler.placement, matte }, ruler)
}
