//! What drawing needs: the background at the frame's size, and the optics over it.

use super::Library;
use crate::diag::Result;
use crate::math::{Point, Size};
use crate::optics::Lens;
use crate::optics::underlay::Underlay;
use crate::raster::shore::Shore;
use crate::raster::{Canvas, Plane, fit, flood, pattern};
use crate::scene::{Paint, Scene, Water};

pub enum Backdrop {
    Capillary(Box<Lens>),
    /// With the divisor.
    Classic(Canvas, i32),
}

/// The frame when the water is calm, and how much of each pixel is water if there is any land.
pub fn still(scene: &Scene, shore: Option<&Shore>, library: &dyn Library) -> Result<(Canvas, Option<Plane<u8>>)> {
    let (size, background) = (scene.size, &scene.background);
    let water = match &scene.water {
        Water::Capillary(water) => Some(water),
        Water::Classic(_) => None,
    };
    let horizon = water.and_then(|water| water.view.horizon);
    let mut canvas = match &background.paint {
        Paint::Fitted(file) => fit::fitted(&*library.get(file)?, background.placement, size, background.matte),
        Paint::Tiled(file, scale) => fit::tiled(&*library.get(file)?, *scale, size),
        Paint::Colour(colour) => Canvas::filled(size, *colour),
        Paint::Gradient(stops, angle) => pattern::gradient(size, stops, *angle),
        Paint::Pattern(pattern) => pattern.paint(size, horizon),
    };
    let mut coverage = shore.map(|shore| shore.coverage(size));
    if let (Some(coverage), Some(horizon)) = (&mut coverage, horizon) {
        let far_shore = row(horizon, size);
        coverage.pixels[..far_shore * size.width].fill(0);
        if water.is_some_and(|water| water.flood) {
            flood::paint(&mut canvas, row(background.placement.at(Point::default()).y, size), far_shore, coverage);
        }
    }
    Ok((canvas, coverage))
}

/// The first row below the height `y` on the frame.
fn row(y: f64, frame: Size) -> usize {
    ((y * frame.height as f64).round() as usize).min(frame.height)
}

impl Backdrop {
    pub fn new(scene: &Scene, shore: Option<&Shore>, library: &dyn Library) -> Result<Self> {
        let (canvas, coverage) = still(scene, shore, library)?;
        Ok(match &scene.water {
            Water::Classic(pond) => Self::Classic(canvas, pond.divisor),
            Water::Capillary(water) => {
                let apron = scene.light.reach(&water.view, scene.size);
                let underlay = Underlay::new(canvas, coverage, apron, water.edges.fold());
                Self::Capillary(Box::new(Lens::new(
                    underlay,
                    water.view,
                    scene.light.clone(),
                    water.physics.medium.detail,
                )))
            }
        })
    }

    pub fn still(&self) -> &Canvas {
        match self {
            Self::Capillary(lens) => &lens.underlay.still,
            Self::Classic(canvas, _) => canvas,
        }
    }
}
