//! Pixels: decoding pictures to upright sRGB, fitting them to a frame, patterns and masks.

mod canvas;
mod colour;
mod decode;
pub mod edit;
pub mod fit;
pub mod flood;
mod icc;
pub mod inpaint;
mod jpeg;
pub mod pattern;
mod picture;
mod scale;
pub mod shore;
pub mod text;

pub use canvas::{Canvas, Plane};
pub use colour::{Colour, Pixel, over, pack, unpack};
pub use decode::{decode, decode_scaled, is_picture, probe};
pub use picture::Picture;
