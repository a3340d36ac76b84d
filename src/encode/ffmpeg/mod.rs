//! Video through ffmpeg, which reads frames from a pipe and writes a temporary file of ours. No
//! name that the user chose reaches it but that of the folder, behind `file:`.

mod process;
mod recipe;

use std::fs::File;
use std::io::{Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::Path;

pub use self::recipe::{Need, Recipe};
use super::cap::Lossy;
use super::file::Sink;
use super::format::Format;
use super::pixels::{Bands, Layout};
use super::source::{Frame, FrameSource};
use super::{raw, yuv};
use crate::diag::{Error, Result};
use crate::progress::Progress;

/// An estimate encodes this many frames from the middle of the clip.
const TRIAL_FRAMES: usize = 16;

pub struct Encoder<'a> {
    bands: Bands<'a>,
    recipe: &'a Recipe,
    /// A WAV file of the whole clip.
    sound: Option<&'a Path>,
}

impl<'a> Encoder<'a> {
    pub fn new(source: &'a dyn FrameSource, recipe: &'a Recipe, sound: Option<&'a Path>) -> Self {
        Self { bands: Bands::new(source), recipe, sound }
    }

    fn encode(&self, positions: Range<usize>, quality: f64, path: &Path, progress: &dyn Progress) -> Result<()> {
        let source = self.bands.source;
        let alpha = self.recipe.keeps_alpha() && !source.opaque();
        let seconds = source.clip().timeline.fps.time(positions.len());
        let arguments =
            self.recipe.arguments(source.clip(), quality, alpha, self.sound.map(|path| (path, seconds)), path);
        let draw = |_, frame: &dyn Frame, out: &mut Vec<u8>| {
            match self.recipe.takes_planes() {
                true => yuv::draw(&self.bands, frame, alpha, out),
                false => self.bands.frame(frame, Layout::Rgba, out),
            }
            Ok(())
        };
        process::run(&arguments, progress, |input| {
            let feed =
                |bytes: &[u8]| input.write_all(bytes).map_err(|cause| Error::io("write to", "ffmpeg".as_ref(), &cause));
            raw::each_frame(source, positions, 4 * source.clip().size.area(), progress, draw, feed)
        })?;
        if self.recipe.format == Format::Webp {
            replace_not_blend(path).map_err(|cause| Error::io("finish", path, &cause))?;
        }
        Ok(())
    }
}

/// ffmpeg marks each frame of a WebP to be blended over the last, which would leave trails wherever
/// it is clear. Its other encoder, which does not, holds the whole file in memory.
fn replace_not_blend(path: &Path) -> std::io::Result<()> {
    const FIRST_CHUNK: u64 = 12;
    const FRAME_FLAGS: i64 = 15;
    const DO_NOT_BLEND: u8 = 2;
    let mut file = File::options().read(true).write(true).open(path)?;
    let (mut at, end) = (FIRST_CHUNK, file.metadata()?.len());
    while at < end {
        let mut header = [[0; 4]; 2];
        file.seek(SeekFrom::Start(at))?;
        file.read_exact(header.as_flattened_mut())?;
        if header[0] == *b"ANMF" {
            file.seek_relative(FRAME_FLAGS)?;
            file.write_all(&[DO_NOT_BLEND])?;
        }
        at += 8 + u64::from(u32::from_le_bytes(header[1])).next_multiple_of(2);
    }
    Ok(())
}

impl Lossy for Encoder<'_> {
    fn write(&self, quality: f64, sink: &mut Sink, progress: &dyn Progress) -> Result<()> {
        sink.by_name(|path| self.encode(0..self.bands.source.clip().len(), quality, path, progress))
    }

    fn estimate(&self, quality: f64, progress: &dyn Progress) -> Result<f64> {
        let (all, mut counter) = (self.bands.source.clip().len(), Sink::counter());
        let count = TRIAL_FRAMES.min(all);
        counter.by_name(|path| self.encode((all - count) / 2..(all - count) / 2 + count, quality, path, progress))?;
        Ok(counter.finish()? as f64 * all as f64 / count as f64)
    }
}
