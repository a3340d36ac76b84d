//! The size, the rate and the number of a scene's frames.

use super::background::Paint;
use super::reader::Table;
use super::tree::Node;
use crate::diag::Diagnostic;
use crate::limits;
use crate::math::{Fps, Size, Timeline};
use crate::raster::edit::Cut;

pub const FULL_HD: Size = Size::new(1920, 1080);
pub const DURATION: f64 = 8.0;

pub fn size(top: &Table) -> Option<Size> {
    let size = top.read("size", Node::size)?;
    let hint = "use a smaller size";
    let checked = limits::FRAME_SIDE
        .check(size.longer() as f64, hint)
        .and_then(|()| limits::FRAME_PIXELS.check(size.area() as f64, hint));
    top.report.keep_at(checked, top.span("size")).map(|()| size)
}

/// The shape of a fitted picture, in even numbers, within `most` either way up and never enlarged.
pub fn usual_size(paint: &Paint, cut: Cut, most: Size) -> Size {
    let Paint::Fitted(file) = paint else { return most };
    let picture = cut.size(file.size);
    let scale =
        (most.longer() as f64 / picture.longer() as f64).min(most.shorter() as f64 / picture.shorter() as f64).min(1.0);
    let even = |side: usize| (2 * (side as f64 * scale / 2.0).round() as usize).min(side & !1).max(2);
    Size::new(even(picture.width), even(picture.height))
}

/// The timeline, and the duration that was asked for: endless if that is wrong, so that no
/// source is blamed for it.
pub fn timeline(top: &Table) -> (Timeline, f64) {
    let fps = top.read("fps", Node::rate).unwrap_or(Fps::new(30, 1));
    let looping = top.read("loop", Node::flag).unwrap_or(false);
    let duration = if top.get("duration").is_some() { top.number("duration") } else { Some(DURATION) };
    let frames = duration.and_then(|duration| {
        let frames = (duration * fps.rate()).round();
        if frames < 1.0 {
            let hint = format!("use a duration of at least {:.3} s", fps.time(1));
            top.note("duration", Diagnostic::error(format!("{duration} s at {fps} fps is less than one frame"), hint));
            return None;
        }
        top.report.keep_at(limits::FRAMES.check(frames, "shorten the duration, or lower fps"), top.span("duration"))?;
        Some((frames as usize, duration))
    });
    match frames {
        Some((frames, duration)) => (Timeline { fps, frames, looping }, duration),
        None => (Timeline { fps, frames: 1, looping: false }, f64::INFINITY),
    }
}
