//! `[water]` and `[light]`.

use super::PictureFile;
use super::background::Paint;
use super::places::Ruler;
use super::reader::Table;
use super::tree::{Node, Value};
use crate::diag::Diagnostic;
use crate::math::{Point, Timeline};
use crate::optics::light::Light;
use crate::optics::view::{Perspective, View};
use crate::raster::pattern::{DUSK_HORIZON, Pattern};
use crate::wave::basin::Edges;
use crate::wave::classic::Classic;
use crate::wave::physics::{BASE_DETAIL, Medium, Physics};

/// The default detail is lowered where the frame's longer side would have more cells than this.
const LONGEST_SIDE: f64 = 2600.0;
/// Where a flood begins in a scene that names no horizon.
const FLOOD_HORIZON: f64 = 0.6;

#[derive(Debug, Clone)]
pub enum Water {
    Capillary(Box<Capillary>),
    Classic(Classic),
}

#[derive(Debug, Clone)]
pub struct Capillary {
    pub physics: Physics,
    pub edges: Edges,
    pub view: View,
    pub flood: bool,
    /// With whether it is inverted.
    pub mask: Option<(PictureFile, bool)>,
    /// In fractions of the picture.
    pub land: Vec<Vec<Point>>,
}

pub fn read(top: &Table, table: &Table, paint: &Paint, ruler: &Ruler, timeline: Timeline) -> Water {
    if table.choice("model", &[false, true]) != Some(true) {
        table.refuse(
            &["damping", "divisor"],
            "with the capillary water",
            "use half_life and [light] refraction, or set model = \"classic\"",
        );
        return Water::Capillary(Box::new(capillary(table, paint, ruler, timeline)));
    }
    let (when, hint) = ("with the classic pond", "remove it, or remove model = \"classic\"");
    let foreign = ["speed", "half_life", "edges", "detail", "horizon", "pitch", "flood", "mask", "mask_invert", "land"];
    table.refuse(&foreign, when, hint);
    top.refuse(&["light", "oscillator", "wind"], when, hint);
    let whole = |key, default| table.whole(key).map_or(default, |whole| whole as i32);
    Water::Classic(Classic { damping: whole("damping", 240), divisor: whole("divisor", 32) })
}

fn capillary(table: &Table, paint: &Paint, ruler: &Ruler, timeline: Timeline) -> Capillary {
    let shape = ruler.frame.shape();
    let usual_detail = (LONGEST_SIDE / shape.x.max(shape.y)).floor().clamp(1.0, BASE_DETAIL);
    let medium = Medium {
        speed: table.number("speed").unwrap_or(1.0),
        half_life: table.number("half_life").unwrap_or(0.9),
        detail: table.whole("detail").map_or(usual_detail, |detail| detail as f64),
    };
    let flood = table.read("flood", Node::flag).unwrap_or(false);
    let implied = match paint {
        Paint::Pattern(Pattern::Dusk) => Some(DUSK_HORIZON),
        _ => flood.then_some(FLOOD_HORIZON),
    };
    let horizon = table.read("horizon", |node| match ruler.height(node)? {
        1.0 => Err(node.fault("there is no room for water below this horizon", "use a height from 0 to just under 1")),
        0.0 if flood => {
            Err(node.fault("there is nothing above this horizon for the flood to reflect", "lower it, such as to 0.6"))
        }
        _ if ruler.cut.flip[1] => {
            Err(node.fault("a picture that is upside down cannot have a horizon", "use flip = \"horizontal\", or none"))
        }
        height => Ok(ruler.cut.place(Point::new(0.0, height)).y),
    });
    let pitch = table.number("pitch");
    let perspective = horizon.or(implied).map(|height| {
        let horizon = ruler.placement.at(Point::new(0.0, height)).y;
        Perspective { horizon, pitch, picture: ruler.placement }
    });
    let edges = table.choice("edges", &[Edges::Open, Edges::Reflect, Edges::Wrap]).unwrap_or(Edges::Open);
    match perspective {
        None if table.get("horizon").is_none() => {
            table.refuse(&["pitch"], "without a horizon", "add a line like horizon = 0.5")
        }
        Some(_) if edges != Edges::Open => {
            table.refuse(
                &["edges"],
                "with a horizon, unless it is \"open\"",
                "remove it; `land` makes walls for water in perspective",
            );
        }
        Some(Perspective { horizon, .. }) if horizon >= 1.0 || flood && horizon <= 0.0 => {
            let hint = "move background.focus toward the horizon, or use a size more like the picture's";
            table.note("horizon", Diagnostic::warning(format!("the horizon is cropped away at {}", ruler.frame), hint));
        }
        _ => {}
    }
    if table.get("mask").is_none() {
        table.refuse(&["mask_invert"], "without a mask", "add mask = \"mask.png\", or remove this line");
    }
    let invert = table.read("mask_invert", Node::flag).unwrap_or(false);
    Capillary {
        physics: Physics::new(medium, timeline),
        edges,
        view: View::new(shape, medium.detail, edges.margin(medium.detail), perspective),
        flood,
        mask: super::files::picture(table, "mask").map(|file| (file, invert)),
        land: land(table, ruler),
    }
}

fn land(table: &Table, ruler: &Ruler) -> Vec<Vec<Point>> {
    const EXAMPLE: &str = "[[[0.3, 0.6], [0.7, 0.6], [0.9, 1.0]]], with three brackets";
    let polygons = table.read("land", |node| {
        let polygons = node.list(0, "a list of polygons", EXAMPLE)?;
        let is_coordinate = |node: &Node| node.plain_number().is_some() || node.text().is_some();
        let is_place = |node: &Node| matches!(&node.value, Value::List(pair) if pair.iter().any(is_coordinate));
        // One polygon may do without the outer brackets.
        Ok(if polygons.first().is_some_and(is_place) { std::slice::from_ref(node) } else { polygons })
    });
    polygons.unwrap_or_default().iter().filter_map(|polygon| table.report.keep(ruler.outline(polygon, 3))).collect()
}

pub fn light(table: &Table, period: Option<f64>) -> Light {
    let animated = |key, default| table.animated(key, default, period);
    Light {
        refraction: animated("refraction", 1.0),
        caustics: animated("caustics", 1.0),
        sky: animated("sky", 1.0),
        glint: animated("glint", 1.0),
        fringe: animated("fringe", 0.0),
        angle: animated("angle", 135.0),
        sky_colour: table.read("sky_color", Node::colour),
    }
}
