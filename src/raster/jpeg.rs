//! JPEG, straight through zune-jpeg. The `image` crate runs it leniently, which fills a cut-off
//! picture with grey, and turns inks into RGB before their profile can be applied.

use std::path::Path;

use image::{DynamicImage, RgbImage, RgbaImage};
use zune_core::bytestream::ZCursor;
use zune_core::colorspace::ColorSpace;
use zune_core::options::DecoderOptions;
use zune_jpeg::JpegDecoder;

use super::decode::damaged;
use crate::diag::{Error, Result};

/// The pixels, and whether their four channels are inks, which they are only if `keep_inks`.
pub fn decode(path: &Path, keep_inks: bool) -> Result<(DynamicImage, bool)> {
    let bytes = std::fs::read(path).map_err(|cause| Error::io("read", path, &cause))?;
    let options = DecoderOptions::default().set_max_width(usize::MAX).set_max_height(usize::MAX);
    // Stray bytes between the headers are common and harmless; only the image data must be whole.
    let mut decoder = JpegDecoder::new_with_options(ZCursor::new(&bytes), options.set_strict_mode(false));
    decoder.decode_headers().map_err(|cause| damaged(path, cause))?;
    let stored = decoder.input_colorspace().unwrap_or(ColorSpace::YCbCr);
    let inks = keep_inks && matches!(stored, ColorSpace::CMYK | ColorSpace::YCCK);
    let wanted = if inks { stored } else { ColorSpace::RGB };
    decoder.set_options(options.set_strict_mode(true).jpeg_set_out_colorspace(wanted));
    let mut samples = decoder.decode().map_err(|cause| damaged(path, cause))?;
    if inks {
        samples.as_chunks_mut().0.iter_mut().for_each(|pixel| *pixel = ink(*pixel, stored));
    }
    let image = decoder.info().and_then(|info| {
        let (width, height) = (info.width.into(), info.height.into());
        match inks {
            true => RgbaImage::from_raw(width, height, samples).map(DynamicImage::from),
            false => RgbImage::from_raw(width, height, samples).map(DynamicImage::from),
        }
    });
    Ok((image.ok_or_else(|| damaged(path, "its size and its data disagree"))?, inks))
}

/// The amount of each ink. Adobe stores them inverted, and YCCK codes the first three as if RGB.
fn ink(stored: [u8; 4], space: ColorSpace) -> [u8; 4] {
    if space == ColorSpace::CMYK {
        return stored.map(|value| !value);
    }
    let [y, cb, cr] = [stored[0].into(), f32::from(stored[1]) - 128.0, f32::from(stored[2]) - 128.0];
    let [c, m, y] = [y + 1.402 * cr, y - 0.344_136 * cb - 0.714_136 * cr, y + 1.772 * cb];
    [(c + 0.5) as u8, (m + 0.5) as u8, (y + 0.5) as u8, !stored[3]]
}
