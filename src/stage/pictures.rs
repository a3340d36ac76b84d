//! Where a stage gets its decoded pictures.

use std::sync::Arc;

use crate::diag::Result;
use crate::math::{Rect, Size};
use crate::raster::{Canvas, Picture, decode, decode_scaled};
use crate::scene::PictureFile;

pub trait Library: Sync {
    fn get(&self, file: &PictureFile) -> Result<Arc<Picture>>;

    /// The part `crop` of the picture, in fractions of it, scaled to `size`.
    fn scaled(&self, file: &PictureFile, crop: Rect, size: Size) -> Result<Canvas> {
        Ok(self.get(file)?.scaled(crop, size))
    }
}

/// Decodes a picture whenever it is asked for, and keeps nothing.
pub struct Disk;

impl Library for Disk {
    fn get(&self, file: &PictureFile) -> Result<Arc<Picture>> {
        decode(&file.path).map(Arc::new).map_err(|error| error.at(&file.span))
    }

    fn scaled(&self, file: &PictureFile, crop: Rect, size: Size) -> Result<Canvas> {
        decode_scaled(&file.path, crop, size).map_err(|error| error.at(&file.span))
    }
}
