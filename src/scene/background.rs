//! `[background]`.

use super::places::Ruler;
use super::reader::Table;
use super::tree::Node;
use super::{PictureFile, edits, files};
use crate::diag::Diagnostic;
use crate::math::{Point, Rect, Size};
use crate::raster::edit::{Adjustment, Cut};
use crate::raster::fit::{self, Fit};
use crate::raster::pattern::Pattern;
use crate::raster::{Pixel, over};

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
    /// The part of the picture that is fitted.
    pub cut: Cut,
    pub adjustment: Adjustment,
    /// Opaque.
    pub matte: Pixel,
}

impl Paint {
    pub fn picture(&self) -> Option<&PictureFile> {
        match self {
            Paint::Fitted(file) | Paint::Tiled(file, _) => Some(file),
            _ => None,
        }
    }
}

const PAINTS: [&str; 4] = ["image", "color", "gradient", "pattern"];
const WHITE: Pixel = u32::MAX;

/// The paint, which must be known before the frame's size because that may follow the picture's.
pub fn paint(table: &Table) -> (Paint, Fit, Cut) {
    let mut given = PAINTS.into_iter().filter(|key| table.get(key).is_some());
    if let Some(first) = given.next() {
        table.refuse(
            &given.collect::<Vec<_>>(),
            &format!("together with `{first}`"),
            "keep one of image, color, gradient and pattern",
        );
    }
    if table.get("image").is_none() {
        table.refuse(
            &["fit", "focus", "crop", "flip"],
            "without a picture",
            "add image = \"photo.jpg\", or remove this line",
        );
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
        files::picture(table, "image")
            .map(|file| if fit == Fit::Tile { Paint::Tiled(file, 1.0) } else { Paint::Fitted(file) }),
        table.read("color", Node::colour).map(Paint::Colour),
        table.read("gradient", stops).map(|stops| Paint::Gradient(stops, angle)),
        table.choice("pattern", &[Pattern::Tiles, Pattern::Pebbles, Pattern::Dusk]).map(Paint::Pattern),
    ];
    let paint = paints.into_iter().flatten().next().unwrap_or(Paint::Pattern(Pattern::Tiles));
    let cut = edits::cut(table, paint.picture());
    (paint, fit, cut)
}

/// Lays the paint on a `frame`. `own` is the size that the scene's file gives, and `usual` the one
/// that it would have if it gave none.
pub fn place(
    table: &Table,
    (mut paint, fit, cut): (Paint, Fit, Cut),
    frame: Size,
    own: Option<Size>,
    usual: Size,
) -> (Background, Ruler) {
    let mut ruler = Ruler::plain(own.unwrap_or(usual), frame);
    if let Paint::Fitted(file) = &paint {
        (ruler.pixels, ruler.cut) = (file.size, cut);
    } else if table.get("image").is_some() && paint.picture().is_none() {
        ruler.pixels = Size::UNKNOWN;
    }
    let focus = table.read("focus", |node| ruler.place(node));
    match &mut paint {
        Paint::Fitted(file) => {
            ruler.placement = fit::placement(cut.size(file.size), frame, fit, focus.unwrap_or(Point::CENTRE))
        }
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
    (Background { paint, placement: ruler.placement, cut, adjustment: edits::adjustment(table), matte }, ruler)
}
