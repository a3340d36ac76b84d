//! Falling blocks: the rules, a player, and a whole match on a fixed tick. No pixels.

mod game;
mod piece;
mod player;
mod replay;

pub use game::{Event, HEIGHT, Move, WIDTH};
pub use piece::{KINDS, Piece};
pub use replay::{Replay, Setup, TICKS};
