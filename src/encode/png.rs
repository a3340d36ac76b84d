//! PNG frames, each tagged with where it came from.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use png::{BitDepth, ColorType, Compression};

use super::pixels::{Bands, Layout};
use super::source::{Clip, Frame, FrameSource};
use crate::diag::{Error, Result};
use crate::math::Size;
use crate::pool::Pool;
use crate::raster::Canvas;

const SOFTWARE: &str = "millpond";

fn tags(clip: &Clip) -> [(&'static str, &str); 3] {
    [("Software", SOFTWARE), ("Scene", &clip.name), ("Pass", clip.pass.name())]
}

/// What the file at `path` is, unless it is a frame of the same scene and pass as `clip`.
pub fn foreign_origin(path: &Path, clip: &Clip) -> Option<String> {
    let reader = File::open(path).ok().and_then(|file| png::Decoder::new(BufReader::new(file)).read_info().ok());
    let found = tags(clip).map(|(keyword, _)| {
        let info = reader.as_ref()?.info();
        let latin =
            info.uncompressed_latin1_text.iter().find(|text| text.keyword == keyword).map(|text| text.text.clone());
        latin.or_else(|| info.utf8_text.iter().find(|text| text.keyword == keyword)?.get_text().ok())
    });
    match found.each_ref().map(Option::as_deref) {
        found if found == tags(clip).map(|(_, text)| Some(text)) => None,
        [Some(SOFTWARE), Some(scene), Some(pass)] => Some(format!("a frame of the {pass} pass of the scene {scene:?}")),
        _ => Some("a numbered file that millpond did not make".into()),
    }
}

pub fn failure(cause: png::EncodingError) -> Error {
    Error::new(format!("the PNG encoder failed: {cause}"), "this is a fault in millpond; please report it")
}

fn start<W: std::io::Write>(
    out: W,
    size: Size,
    layout: Layout,
    tags: &[(&str, &str)],
) -> Result<png::Encoder<'static, W>> {
    let mut encoder = png::Encoder::new(out, size.width as u32, size.height as u32);
    let (colour, depth) = match layout {
        Layout::Rgba => (ColorType::Rgba, BitDepth::Eight),
        Layout::Rgb => (ColorType::Rgb, BitDepth::Eight),
        Layout::Grey16 => (ColorType::Grayscale, BitDepth::Sixteen),
    };
    encoder.set_color(colour);
    encoder.set_depth(depth);
    encoder.set_compression(Compression::Fast);
    for &(keyword, text) in tags {
        let add = if text.is_ascii() { png::Encoder::add_text_chunk } else { png::Encoder::add_itxt_chunk };
        add(&mut encoder, keyword.into(), text.into()).map_err(failure)?;
    }
    Ok(encoder)
}

/// A picture that is not a frame, such as a contact sheet.
pub fn encode_still(canvas: &Canvas) -> Result<Vec<u8>> {
    let mut out = Vec::new();
    let mut writer =
        start(&mut out, canvas.size, Layout::Rgba, &[("Software", SOFTWARE)])?.write_header().map_err(failure)?;
    writer.write_image_data(bytemuck::cast_slice(&canvas.pixels)).and_then(|()| writer.finish()).map_err(failure)?;
    Ok(out)
}

pub struct Encoder<'a> {
    bands: Bands<'a>,
    layout: Layout,
    samples: Pool<Vec<u8>>,
}

impl<'a> Encoder<'a> {
    pub fn new(source: &'a dyn FrameSource) -> Self {
        Self { bands: Bands::new(source), layout: Layout::of(source), samples: Pool::default() }
    }

    /// The most that encoding one frame holds.
    pub fn bytes(&self) -> usize {
        3 * self.layout.bytes() * self.bands.source.clip().size.area()
    }

    /// Replaces `out` with a whole PNG file.
    pub fn file(&self, frame: &dyn Frame, out: &mut Vec<u8>) -> Result<()> {
        let (clip, mut samples) = (self.bands.source.clip(), self.samples.take());
        self.bands.frame(frame, self.layout, &mut samples);
        out.clear();
        let mut writer = start(out, clip.size, self.layout, &tags(clip))?.write_header().map_err(failure)?;
        writer.write_image_data(&samples).and_then(|()| writer.finish()).map_err(failure)
    }
}
