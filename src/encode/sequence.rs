//! A folder of numbered PNG frames, and the care that it takes not to destroy other files.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};

use super::png::{self, Encoder};
use super::source::{Clip, FrameSource};
use super::{file, raw, temporary};
use crate::diag::{Error, Result};
use crate::paths;
use crate::progress::Progress;

/// The names of the frames: `prefix`, a number, `suffix`.
#[derive(Debug, Clone)]
pub struct Pattern {
    folder: PathBuf,
    prefix: String,
    /// `None` for as many digits as keep the names in order, and at least five.
    digits: Option<usize>,
    suffix: String,
}

impl Pattern {
    pub fn folder(folder: &Path) -> Self {
        Self { folder: folder.to_owned(), prefix: String::new(), digits: None, suffix: ".png".into() }
    }

    /// A file name with `%d` or such as `%04d` in it. Any other `%` is just that character.
    pub fn parse(path: &Path) -> Option<Self> {
        let name = path.file_name()?.to_str()?;
        name.match_indices('%').find_map(|(at, _)| {
            let (width, suffix) = name[at + 1..].split_once('d')?;
            let digits = match width.as_bytes() {
                [] => 0,
                [b'0', b'0'..=b'9'] | [b'0', b'1', b'0'..=b'9'] | [b'1'..=b'9'] => width.parse().ok()?,
                _ => return None,
            };
            let folder = paths::folder_of(path);
            Some(Self {
                folder: folder.to_owned(),
                prefix: name[..at].into(),
                digits: Some(digits),
                suffix: suffix.into(),
            })
        })
    }

    fn name(&self, clip: &Clip, number: usize) -> String {
        let last = clip.timeline.frames * clip.repeat - 1;
        let digits = self.digits.unwrap_or_else(|| last.to_string().len().max(5));
        format!("{}{number:0digits$}{}", self.prefix, self.suffix)
    }

    /// What must be added to a frame's tag to tell it from that of another pattern with the same
    /// names, as `take1%03d` and `take12%03d` have.
    pub fn distinction(&self) -> Option<String> {
        let is_digit = |letter: char| letter.is_ascii_digit();
        (self.prefix.ends_with(is_digit) || self.suffix.starts_with(is_digit))
            .then(|| format!(" as {}%d{}", self.prefix, self.suffix))
    }

    /// The names of this pattern that are there, in order.
    fn names(&self) -> std::io::Result<Vec<String>> {
        let mut names = Vec::new();
        for entry in fs::read_dir(&self.folder)? {
            names.extend(entry?.file_name().into_string().ok().filter(|name| self.number(name).is_some()));
        }
        names.sort();
        Ok(names)
    }

    pub fn files(&self) -> Vec<PathBuf> {
        self.names().unwrap_or_default().into_iter().map(|name| self.folder.join(name)).collect()
    }

    /// The number in a name of this pattern, however it is padded.
    fn number<'a>(&self, name: &'a str) -> Option<&'a str> {
        let (digits, suffix) = name
            .strip_prefix(&self.prefix)?
            .split_at_checked(name.len().checked_sub(self.prefix.len() + self.suffix.len())?)?;
        let numbered = !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
        (numbered && suffix.eq_ignore_ascii_case(&self.suffix)).then_some(digits)
    }
}

/// A folder that has been found safe to write into.
pub struct Sequence {
    pattern: Pattern,
    /// Frames of an earlier run of this scene that this one will not replace.
    leftovers: Vec<PathBuf>,
}

impl Sequence {
    pub fn survey(pattern: &Pattern, clip: &Clip, force: bool, inputs: &[PathBuf]) -> Result<Self> {
        let folder = &pattern.folder;
        temporary::create_folder(folder)?;
        let names = pattern.names().map_err(|cause| Error::io("read the folder", folder, &cause))?;
        let inputs = paths::Inputs::new(inputs);
        let (mut leftovers, numbers) = (Vec::new(), clip.frames.start..clip.frames.start + clip.len());
        for name in names {
            let path = folder.join(&name);
            let number = pattern.number(&name).and_then(|digits| digits.parse().ok());
            let replaced = number.is_some_and(|number| numbers.contains(&number) && pattern.name(clip, number) == name);
            match (inputs.refuse(&path), png::foreign_origin(&path, clip)) {
                (Err(is_input), _) if replaced => return Err(is_input),
                (Ok(()), None) if !replaced && !clip.ranged => leftovers.push(path),
                (_, Some(origin)) if !force => {
                    let hint = "render into an empty folder, or move that file away; `render --force` writes here all the same";
                    return Err(Error::new(format!("{} is {origin}", path.display()), hint));
                }
                _ => {}
            }
        }
        Ok(Self { pattern: pattern.clone(), leftovers })
    }

    /// Returns the bytes written.
    pub fn write(self, source: &dyn FrameSource, progress: &dyn Progress, notes: &mut Vec<String>) -> Result<u64> {
        let (clip, encoder, bytes) = (source.clip(), Encoder::new(source), AtomicU64::new(0));
        let encode = |position, frame: &dyn super::Frame, out: &mut Vec<u8>| {
            encoder.file(frame, out)?;
            bytes.fetch_add(out.len() as u64, Ordering::Relaxed);
            file::write_whole(&self.pattern.folder.join(self.pattern.name(clip, clip.frames.start + position)), out)
        };
        raw::each_frame(source, 0..clip.len(), encoder.bytes(), progress, encode, |_| Ok(()))?;
        self.leftovers.iter().try_for_each(|path| file::remove(path))?;
        notes.extend(
            (!self.leftovers.is_empty())
                .then(|| format!("removed {} leftover frames of an earlier run", self.leftovers.len())),
        );
        Ok(bytes.into_inner())
    }
}
