//! The keys that crop, flip and recolour a background or a sprite.

use super::PictureFile;
use super::places::Ruler;
use super::reader::Table;
use super::tree::Node;
use crate::math::{Point, Rect, Size};
use crate::raster::edit::{Adjustment, Cut};

pub fn cut(table: &Table, file: Option<&PictureFile>) -> Cut {
    const EXAMPLE: &str = "[[0.1, 0.2], [0.9, 0.8]]: the top left corner, then the bottom right";
    let ruler = Ruler::plain(file.map_or(Size::UNKNOWN, |file| file.size), Size::new(1, 1));
    let crop = table.read("crop", |node| {
        let [from, to] = node.list(2, "two corners", EXAMPLE)? else {
            return Err(node.expected("two corners", EXAMPLE));
        };
        let (origin, end) = (ruler.place(from)?, ruler.place(to)?);
        let Point { x, y } = (end - origin).times(ruler.pixels.extent());
        match x.min(y) > 0.999 {
            true => Ok(Rect { origin, extent: end - origin }),
            false => Err(node.fault("this crop leaves less than a pixel", format!("write it like {EXAMPLE}"))),
        }
    });
    let flip = table.choice("flip", &[[false, false], [true, false], [false, true], [true, true]]);
    Cut { crop: crop.unwrap_or(Rect::UNIT), flip: flip.unwrap_or_default() }
}

pub fn adjustment(table: &Table) -> Adjustment {
    let grey = table.read("greyscale", Node::flag).unwrap_or(false);
    let [saturation, contrast, brightness] =
        ["saturation", "contrast", "brightness"].map(|key| table.number(key).unwrap_or(1.0));
    let tint = table.read("tint", Node::colour).unwrap_or(Adjustment::NONE.tint);
    Adjustment { saturation: if grey { 0.0 } else { saturation }, contrast, brightness, tint }
}
