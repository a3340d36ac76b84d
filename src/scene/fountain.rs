//! `[[fountain]]`, which is both a source and a layer.

use super::grammar::JET;
use super::layers::Drawn;
use super::reader::Table;
use super::sources::Script;
use super::tree::{Node, Value};
use super::{Water, files};
use crate::diag::Diagnostic;
use crate::layers::Look;
use crate::math::{Ease, Keys, Point, scramble};
use crate::optics::view::{Projection, View};
use crate::raster::Colour;
use crate::sources::{Fountain, Jet, Varied};

/// One jet, straight up, unless the table says otherwise. Several lean out in a ring.
fn jets(table: &Table) -> Vec<Jet> {
    let listed = table.get("jets").filter(|node| matches!(node.value, Value::List(_)));
    let count = if listed.is_some() { 1 } else { table.read("jets", |node| node.whole(1, 360)).unwrap_or(1) as u32 };
    let angle = table.number("angle").unwrap_or(0.0);
    let elevation = table.number("elevation").unwrap_or(if count > 1 { 68.0 } else { 90.0 });
    let spread = table.number("spread").unwrap_or(if count > 1 || listed.is_some() { 2.5 } else { 11.0 });
    let Some(listed) = listed else {
        return (0..count)
            .map(|jet| Jet::new(angle + 360.0 * f64::from(jet) / f64::from(count), elevation, spread))
            .collect();
    };
    const EXAMPLE: &str = "[{ angle = 0, elevation = 60 }, { angle = 180, elevation = 60 }]";
    let jet = |node: &Node| {
        table
            .report
            .keep(matches!(node.value, Value::Table(_)).then_some(()).ok_or_else(|| node.expected("a jet", EXAMPLE)));
        let own = table.enter(&JET, Some(node));
        Jet::new(
            own.number("angle").unwrap_or(angle),
            own.number("elevation").unwrap_or(elevation),
            own.number("spread").unwrap_or(spread),
        )
    };
    table
        .report
        .keep(listed.list(1, "a number, or a list of jets", EXAMPLE))
        .unwrap_or_default()
        .iter()
        .map(jet)
        .collect()
}

impl Script<'_> {
    /// Keys over a droplet's life, from 0 to 1.
    fn look(&self, table: &Table) -> Look {
        let size = table.keyed(
            "size",
            None,
            |node| if node.plain_number() == Some(0.0) { Ok(0.0) } else { self.ruler.length(node, 0.0, 0.1) },
            f64::abs,
        );
        let colour = table.keyed("color", None, |node| node.colour().map(Colour::of), |_| 0.0);
        let opacity = table.get("opacity").map(|_| table.animated("opacity", 1.0, None));
        let last_keys = [
            size.as_ref().map(Keys::last_time),
            colour.as_ref().map(Keys::last_time),
            opacity.as_ref().map(Keys::last_time),
        ];
        for (key, _) in ["size", "color", "opacity"]
            .into_iter()
            .zip(last_keys)
            .filter(|(_, last)| last.is_some_and(|last| last > 1.0))
        {
            table.note(
                key,
                Diagnostic::error(
                    "these keys run past the end of a droplet's life",
                    "their times are shares of its life, from 0 to 1",
                ),
            );
        }
        Look {
            size: size.unwrap_or_else(|| Keys::new(&[(0.0, 0.0021), (1.0, 0.0016)], Ease::Linear)),
            colour: colour.unwrap_or_else(|| Keys::constant(Colour::hex(0xf2f9ff))),
            opacity: opacity.unwrap_or_else(|| Keys::constant(0.75)),
            streak: table.number("streak").unwrap_or(0.012),
        }
    }

    pub(super) fn fountain(&mut self, table: &Table, index: usize) -> Option<()> {
        let (shape, label) = (self.ruler.frame.shape(), format!("fountain.{index}"));
        let view = match self.water {
            Water::Capillary(water) => water.view,
            Water::Classic(_) => View::new(shape, 1.0, 0, None),
        };
        let usual =
            Point::new(0.5, view.horizon.map_or(0.5, |horizon| (horizon + 0.55 * (view.near - horizon)).min(0.95)));
        let at = table.read("at", |node| self.ruler.place(node)).map_or(usual, |at| self.ruler.placement.at(at));
        self.mark(table, "at", label, vec![at]);
        let projection =
            Projection::new(&view, shape, at).filter(|_| view.horizon.is_none_or(|horizon| at.y > horizon));
        if projection.is_none() {
            table.note("at", Diagnostic::error("this fountain is above the horizon", "move it down onto the water"));
        }
        let (rate, speed) = (self.animated(table, "rate", 5000.0), self.animated(table, "speed", 1.1));
        let life = Varied {
            mean: table.number("life").unwrap_or(60.0),
            variance: table.number("life_variance").unwrap_or(0.0),
        };
        let pair = |node: &Node| match node.list(2, "a push across and down", "[0.2, 0]")? {
            [x, y] => Ok(Point::new(x.number(-100.0, 100.0)?, y.number(-100.0, 100.0)?)),
            _ => Err(node.expected("a push across and down", "[0.2, 0]")),
        };
        // Many droplets together should stir the water about as much as a few.
        let usual_strength = (4.5 / rate.peak().sqrt()).min(0.6);
        let (look, texture) = (self.look(table), files::picture(table, "texture"));
        let fountain = Fountain {
            jets: jets(table),
            surge: (table.number("rate_variance").unwrap_or(0.0) / rate.peak().max(1e-9)).min(1.0),
            speed_variance: table.number("speed_variance").unwrap_or(0.07 * speed.peak()),
            gravity: table.number("gravity").unwrap_or(1.6),
            wind: table.read("wind", pair).unwrap_or_default(),
            radius: table.length("radius", self.ruler).unwrap_or(0.0065),
            strength: self.animated(table, "strength", 1.0).scaled(usual_strength),
            voice: self.voice(table),
            stream: scramble(self.seed ^ scramble(index as u64)),
            period: self.timeline.period(),
            rate,
            speed,
            life,
            span: self.span(table)?,
            projection: projection?,
        };
        self.add_layer(table, true, Drawn::Spray { fountain: self.sources.fountains.len(), look, texture });
        self.sources.fountains.push(fountain);
        Some(())
    }
}
