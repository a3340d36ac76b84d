//! What each output was made from. Every output has a record of its own in `.millpond/` beside it,
//! so no two shards write one file. A record is removed before its job starts and written after the
//! output is whole, so a run that is killed never leaves a record for an unfinished output.

use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use serde::{Deserialize, Serialize};

use super::jobs::Job;
use crate::VERSION;
use crate::diag::{Error, Result};
use crate::digest::{self, Hasher};
use crate::{encode, paths};

/// One file, or all the frames of a folder.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Stamp {
    /// A hash of the names, the sizes and the times of change.
    quick: String,
    content: String,
}

fn quick(files: &[PathBuf]) -> Result<String> {
    let mut hasher = Hasher::default();
    for file in files {
        let found = file
            .metadata()
            .and_then(|found| Ok((found.len(), found.modified()?)))
            .map_err(|cause| Error::io("read", file, &cause))?;
        hasher.add(
            format!("{:?} {} {:?};", paths::located(file), found.0, found.1.duration_since(UNIX_EPOCH)).as_bytes(),
        );
    }
    Ok(hasher.finish())
}

impl Stamp {
    pub fn of(files: &[PathBuf]) -> Result<Self> {
        let (quick, mut hasher) = (quick(files)?, Hasher::default());
        files.iter().try_for_each(|file| hasher.add_file(file))?;
        Ok(Self { quick, content: hasher.finish() })
    }
}

/// It is only a cache: one that cannot be read costs a render, and nothing else.
#[derive(Serialize, Deserialize)]
struct Record {
    millpond: String,
    recipe: String,
    inputs: Stamp,
    output: Stamp,
}

pub fn path(output: &Path) -> PathBuf {
    let name = output.file_name().unwrap_or_default().as_encoded_bytes();
    paths::folder_of(output).join(".millpond").join(format!("{}.json", &digest::of(name)[..16]))
}

pub fn forget(job: &Job) -> Result<()> {
    encode::remove(&path(job.output()))
}

/// `inputs` is their stamp from before the render, so that a change during it is seen next time.
pub fn record(job: &Job, inputs: Stamp) -> Result<()> {
    save(
        job,
        &Record {
            millpond: VERSION.into(),
            recipe: job.recipe.clone(),
            inputs,
            output: Stamp::of(&job.request.output.files())?,
        },
    )
}

fn save(job: &Job, record: &Record) -> Result<()> {
    encode::write_whole(
        &path(job.output()),
        &serde_json::to_vec(record).map_err(|cause| Error::fault(cause.to_string()))?,
    )
}

/// Whether the output is what the job would make. Files are judged by size and time or, with
/// `verify`, by content. An input that was only touched or copied has not changed.
pub fn is_current(job: &Job, verify: bool) -> bool {
    let judge = || {
        let mut record: Record = serde_json::from_slice(&std::fs::read(path(job.output())).ok()?).ok()?;
        let (files, mut refreshed) = (job.request.output.files(), false);
        if record.millpond != VERSION
            || record.recipe != job.recipe
            || !verify && quick(&files).ok()? != record.output.quick
        {
            return None;
        }
        for (stamp, files) in [(&mut record.inputs, &job.inputs), (&mut record.output, &files)] {
            if verify || quick(files).ok()? != stamp.quick {
                let now = Stamp::of(files).ok().filter(|now| now.content == stamp.content)?;
                refreshed |= now != *stamp;
                *stamp = now;
            }
        }
        // If this fails, the next run only has to read the files again.
        refreshed.then(|| save(job, &record));
        Some(())
    };
    judge().is_some()
}
