//! The hidden files that outputs are written to, and the removal of those that killed runs left.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use crate::diag::{Error, Result};
use crate::digest;
use crate::paths::folder_of;

const PREFIX: &str = ".millpond-";
const SUFFIX: &str = ".part";
/// The digits in a temporary file's name that tell which output it is for.
const TAG: usize = 12;

fn prefix(path: &Path) -> String {
    format!("{PREFIX}{}", &digest::of(path.file_name().unwrap_or_default().as_encoded_bytes())[..TAG])
}

pub fn create_folder(folder: &Path) -> Result<()> {
    fs::create_dir_all(folder).map_err(|cause| Error::io("create the folder", folder, &cause))
}

/// A new, hidden file in the folder of `path`, with the permissions that any new file gets.
pub fn temporary(path: &Path) -> Result<(File, TempPath)> {
    create_folder(folder_of(path))?;
    let open = |path: &Path| File::create_new(path);
    let made = tempfile::Builder::new().prefix(&prefix(path)).suffix(SUFFIX).make_in(folder_of(path), open);
    Ok(made.map_err(|cause| Error::io("write", path, &cause))?.into_parts())
}

/// Removes what killed runs left on the way to `outputs`, which are files or folders of frames.
pub fn sweep(outputs: impl Iterator<Item = PathBuf>) {
    let mut folders: BTreeMap<PathBuf, BTreeSet<String>> = BTreeMap::new();
    for output in outputs {
        let (folder, prefix) =
            if output.is_dir() { (output.as_path(), PREFIX.into()) } else { (folder_of(&output), prefix(&output)) };
        folders.entry(folder.to_owned()).or_default().insert(prefix);
    }
    for (folder, prefixes) in folders {
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            let name = entry.file_name().to_string_lossy().into_owned();
            let begins = |len: usize| name.get(..len).is_some_and(|start| prefixes.contains(start));
            if name.ends_with(SUFFIX) && (begins(PREFIX.len()) || begins(PREFIX.len() + TAG)) {
                // One that cannot be removed does no harm.
                _ = fs::remove_file(entry.path());
            }
        }
    }
}
