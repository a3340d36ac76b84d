//! Places and lengths, in fractions, percentages or pixels.

use super::tree::{Node, Value};
use super::values::{Parsed, with_unit};
use crate::math::{Point, Rect, Size};

/// What places are measured against: the picture, or else the frame.
#[derive(Debug, Clone, Copy)]
pub struct Ruler {
    /// What `px` counts.
    pub pixels: Size,
    /// Where that lies on the frame.
    pub placement: Rect,
    pub frame: Size,
}

/// How far outside a path or a polygon may reach, in pictures.
const BEYOND: f64 = 4.0;

impl Ruler {
    fn coordinate(node: &Node, pixels: usize, beyond: f64) -> Parsed<f64> {
        let written =
            || with_unit(node.text()?, &[("%", 100.0), ("px", pixels as f64)]).map(|(number, whole)| number / whole);
        let fraction = node
            .plain_number()
            .or_else(written)
            .ok_or_else(|| node.expected("a coordinate", "0.4, \"40%\" or \"120px\""))?;
        if (-beyond..=1.0 + beyond).contains(&fraction) {
            return Ok(fraction);
        }
        let hint = match node.plain_number() {
            Some(number) if number > 1.0 => {
                format!("plain numbers are fractions from 0 to 1; for pixels write \"{number}px\"")
            }
            _ => format!("places run from 0 at the top left to 1, \"100%\" or \"{pixels}px\" at the far side"),
        };
        Err(node.fault(format!("{} is outside the picture", node.span.text()), hint))
    }

    /// A height, in fractions of the picture.
    pub fn height(&self, node: &Node) -> Parsed<f64> {
        Self::coordinate(node, self.pixels.height, 0.0)
    }

    fn point(&self, node: &Node, beyond: f64) -> Parsed<Point> {
        match &node.value {
            Value::List(pair) if pair.len() == 2 => Ok(Point::new(
                Self::coordinate(&pair[0], self.pixels.width, beyond)?,
                Self::coordinate(&pair[1], self.pixels.height, beyond)?,
            )),
            Value::List(all) if all.len() > 2 => {
                Err(node.expected("a place", "[0.5, 0.5]; decimals take a point, not a comma"))
            }
            _ => Err(node.expected("a place", "[0.5, 0.5], [\"40%\", \"60%\"] or [\"120px\", \"80px\"]")),
        }
    }

    /// A place on the picture, in fractions of it.
    pub fn place(&self, node: &Node) -> Parsed<Point> {
        self.point(node, 0.0)
    }

    /// At least `least` places that may lie outside the picture, in fractions of it.
    pub fn outline(&self, node: &Node, least: usize) -> Parsed<Vec<Point>> {
        let wanted = format!("a list of {least} or more places");
        let places = node.list(least, &wanted, "[[0.1, 0.8], [0.5, 0.6], [0.9, 0.8]]")?;
        places.iter().map(|place| self.point(place, BEYOND)).collect()
    }

    /// In units of the frame's shorter side.
    pub fn length(&self, node: &Node, least: f64, most: f64) -> Parsed<f64> {
        let pixel = self.placement.extent.y * self.frame.shape().y / self.pixels.height as f64;
        let length = node
            .measure(&[("%", 0.01), ("px", pixel)])
            .ok_or_else(|| node.expected("a length", "0.01, \"1%\" or \"12px\""))?;
        if length <= least {
            return Err(
                node.fault(format!("{} is out of range", node.span.text()), format!("use a length above {least}"))
            );
        }
        node.within(length, least, most).map_err(|mut fault| {
            if node.plain_number().is_some() {
                fault.hint = format!(
                    "lengths are fractions of the frame's shorter side, up to {most}; for pixels write \"{length}px\""
                );
            }
            fault
        })
    }
}
