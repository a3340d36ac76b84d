//! A scene made ready for its size: the pictures decoded and fitted, the shores laid on the grid.
//!
//! It comes in two halves, so that a loop can run up on the one while the other is decoded.

mod backdrop;
mod layers;
mod pictures;
mod waters;

pub use backdrop::{Backdrop, Optics, still};
pub use layers::layers;
pub use pictures::{Disk, Library, Pictures};
pub use waters::{Engine, Waters, shore};
