//! Where a stage gets its decoded pictures.

use std::sync::Arc;

use crate::diag::Result;
use crate::raster::{Picture, decode};
use crate::scene::PictureFile;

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
