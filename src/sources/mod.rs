//! What disturbs the water, and when. Places are fractions of the frame, and times are seconds.
//!
//! Apart from the droplets that a fountain has in the air, a source keeps no state: it answers for
//! any tick of the clock on its own. That is what lets a render start at any frame, and a loop repeat exactly.

mod clock;
mod drop;
mod fountain;
mod oscillator;
mod rain;
mod schedule;
mod stroke;

pub use clock::Clock;
pub use drop::{Drop, Tap};
pub use fountain::{BROOD, Brood, Flights, Fountain, Jet, Varied};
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
    pub voice: Voice,
}

/// What a touch sounds like.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Voice {
    Silent,
    Drop,
    /// An index into the scene's clips.
    Clip(u32),
}

impl Voice {
    /// No ear tells more impacts a second apart than this.
    pub const MOST_A_SECOND: f64 = 150.0;

    /// The voice of one of `rate` impacts a second, of which not all need sound. `chance` is from 0 to 1.
    fn among(self, rate: f64, chance: f64) -> Self {
        if chance * rate < Self::MOST_A_SECOND { self } else { Self::Silent }
    }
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
    pub fountains: Vec<Fountain>,
}
