//! Decoded pictures, kept for as long as a job may need them again.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use crate::diag::Result;
use crate::pool::lock;
use crate::raster::{Picture, decode};
use crate::scene::PictureFile;

/// Where a stage gets its pictures.
pub trait Library: Sync {
    fn get(&self, file: &PictureFile) -> Result<Arc<Picture>>;
}

/// Decodes a picture whenever it is asked for, and keeps nothing.
pub struct Disk;

impl Library for Disk {
    fn get(&self, file: &PictureFile) -> Result<Arc<Picture>> {
        decode(&file.path).map(Arc::new).map_err(|error| error.at(&file.span))
    }
}

/// Keeps every picture.
#[derive(Default)]
pub struct Pictures(Mutex<Vec<(PathBuf, Arc<Picture>)>>);

impl Library for Pictures {
    fn get(&self, file: &PictureFile) -> Result<Arc<Picture>> {
        if let Some((_, picture)) = lock(&self.0).iter().find(|(path, _)| *path == file.path) {
            return Ok(picture.clone());
        }
        Disk.get(file).inspect(|picture| lock(&self.0).push((file.path.clone(), picture.clone())))
    }
}
