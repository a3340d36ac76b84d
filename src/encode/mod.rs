//! Encoders, one file a format. Each pulls frames from a [`FrameSource`].

mod cap;
mod ffmpeg;
mod file;
mod format;
mod gif;
#[cfg(feature = "h264")]
mod mp4;
mod output;
mod pipeline;
mod pixels;
mod png;
mod raw;
mod sequence;
mod source;
mod y4m;
mod yuv;

pub use file::{refuse_input, resolved, write_new, write_whole};
pub use format::{Codec, Format};
pub use output::{Output, Settings};
pub use png::encode_still;
pub use source::{Clip, Cursor, Frame, FrameSource, draw_whole};
