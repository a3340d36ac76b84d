//! `golden update`.

use std::path::{Path, PathBuf};

use super::frames;
use super::layout::Golden;
use super::manifest::{self, Found, Keep, Manifest, frame_path};
use crate::diag::{Error, Result};
use crate::encode::{self, Clip, Frame, FrameSource, PngEncoder};
use crate::optics::Pass;
use crate::progress::Progress;
use crate::render::{self, Renderer};
use crate::{digest, paths};

#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Change {
    Created,
    Updated,
    Unchanged,
}

const KEEP: Keep = Keep::Some(3);

/// `keep` and `size` replace those that the golden remembers. A golden that passes is left as it is.
pub fn update(golden: &Golden, keep: Option<Keep>, size: Option<&str>, progress: &dyn Progress) -> Result<Change> {
    let Golden { scene: path, folder } = golden;
    let (change, remembered, old) = match Manifest::read(folder)? {
        Found::Manifest(old) => (Change::Updated, (Some(old.keep), old.size_flag.clone()), Some(old)),
        Found::Damaged { keep, size_flag, .. } => (Change::Updated, (keep, size_flag), None),
        Found::Nothing => (Change::Created, (None, None), None),
    };
    let (keep, size) = (keep.or(remembered.0).unwrap_or(KEEP), size.or(remembered.1.as_deref()));
    let scene = manifest::load_scene(path, size)?;
    let renderer = Renderer::new(&scene, render::clip(&scene, Pass::Color), progress)?;
    let size_flag = size.map(|_| scene.size.to_string());
    let mut new = Manifest::new(&scene, path, folder, keep, size_flag, frames::hashes(&renderer, progress)?)?;

    let mut missing = Vec::new();
    for number in keep.numbers(new.shape.frames) {
        let same =
            |old: &&Manifest| old.shape.size == new.shape.size && old.pixels.get(&number) == new.pixels.get(&number);
        let kept = old
            .as_deref()
            .filter(same)
            .filter(|old| frames::is_intact(old, folder, number))
            .and_then(|old| old.stored.get(&number));
        match kept {
            Some(hash) => _ = new.stored.insert(number, hash.clone()),
            None => missing.push(number),
        }
    }
    let settings = |manifest: &Manifest| {
        (manifest.scene.clone(), manifest.keep, manifest.size_flag.clone(), manifest.shape.clone())
    };
    if missing.is_empty()
        && old.as_deref().is_some_and(|old| settings(old) == settings(&new) && old.pixels == new.pixels)
    {
        return Ok(Change::Unchanged);
    }

    let own = own_frames(folder, old.as_deref(), Some(renderer.clip()));
    for file in missing.iter().map(|&number| frame_path(folder, number)) {
        paths::refuse_input(&file, &scene.inputs)?;
        if file.exists() && !own.contains(&file) {
            return Err(Error::new(
                format!("{} is not one of this golden's frames", file.display()),
                "move it away, or use another --dir",
            ));
        }
    }
    let (encoder, mut numbers) = (PngEncoder::new(&renderer), missing.iter());
    let encode = |_, frame: &dyn Frame, out: &mut Vec<u8>| encoder.file(frame, out);
    encode::each_frame(&renderer, missing.iter().copied(), encoder.bytes(), progress, encode, |png| {
        let number = numbers.next().copied().unwrap_or_default();
        new.stored.insert(number, digest::of(png));
        encode::write_whole(&frame_path(folder, number), png)
    })?;
    new.write(folder)?;
    let current: std::collections::BTreeSet<_> = new.stored.keys().map(|&number| frame_path(folder, number)).collect();
    own.difference(&current)
        .filter(|file| paths::refuse_input(file, &scene.inputs).is_ok())
        .try_for_each(|file| encode::remove(file))?;
    Ok(change)
}

/// The frames that `manifest` lists, and any that an interrupted update of `clip` left.
fn own_frames(folder: &Path, manifest: Option<&Manifest>, clip: Option<&Clip>) -> std::collections::BTreeSet<PathBuf> {
    let is_own = |file: &PathBuf| {
        let Some(number) = paths::stem(file).parse().ok().filter(|&number| frame_path(folder, number) == *file) else {
            return false;
        };
        manifest.is_some_and(|manifest| manifest.stored.contains_key(&number))
            || clip.is_some_and(|clip| encode::foreign_origin(file, clip).is_none())
    };
    std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).filter(is_own).collect()
}

/// Removes a golden's own files, and its folder if nothing else is in it.
pub fn prune(golden: &Golden) -> Result<()> {
    let Found::Manifest(manifest) = Manifest::read(&golden.folder)? else { return Ok(()) };
    own_frames(&golden.folder, Some(&manifest), None).iter().try_for_each(|file| encode::remove(file))?;
    encode::remove(&golden.folder.join(manifest::FILE))?;
    _ = std::fs::remove_dir(&golden.folder);
    Ok(())
}
