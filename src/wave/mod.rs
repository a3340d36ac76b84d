//! The water: the capillary surface, the wind on it, and the classic integer pond.

mod bands;
pub mod basin;
pub mod classic;
pub mod field;
pub mod physics;
pub mod sparse;
mod stamp;
mod step;
pub mod surface;
pub mod wind;
