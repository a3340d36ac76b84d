//! What disturbs the water, and when. Places are fractions of the frame, and times are seconds.
//!
//! A source keeps no state: it answers for any tick of the clock on its own. That is what lets a
//! render start at any frame, and a loop repeat exactly.

mod clock;
mod drop;
mod oscillator;
mod rain;
mod schedule;
mod stroke;

pub use clock::Clock;
pub use drop::{Drop, Tap};
pub use oscillator::Oscillator;
pub use rain::Rain;
pub use schedule::Schedule;
pub use stroke::{Path, Stroke};

use crate::math::Point;
use crate::wave::surface::Force;
use crate::wave::wind::Wind;

/// One thing done to the water at one tick.
#[derive(Debug, Clone, Copy)]
pub struct Touch {
    pub force: Force,
    pub at: Point,
    /// In units of the frame's shorter side.
    pub radius: f64,
    pub strength: f64,
}

/// All the sources of a scene.
#[derive(Debug, Clone, Default)]
pub struct Sources {
    pub drops: Vec<Drop>,
    pub taps: Vec<Tap>,
    pub rains: Vec<Rain>,
    pub strokes: Vec<Stroke>,
    pub oscillators: Vec<Oscillator>,
    pub winds: Vec<Wind>,
}
