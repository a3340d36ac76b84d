//! Encoders, one file a format. Each pulls frames from a [`FrameSource`].

mod cap;
mod file;
mod format;
mod gif;
mod output;
mod pipeline;
mod pixels;
mod png;
mod raw;
mod sequence;
mod source;

pub use file::{refuse_input, resolved, write_new, write_whole};
pub use format::Format;
pub use output::{Output, Settings};
pub use png::encode_still;
pub use source::{Clip, Cursor, Frame, FrameSource, draw_whole};
