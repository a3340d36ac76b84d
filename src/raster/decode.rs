//! Reading picture files. A file's first bytes decide its format, never its extension.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader, Limits};

use super::icc::Profile;
use super::jpeg;
use super::picture::{Header, Picture};
use crate::diag::{Error, Result};
use crate::limits;
use crate::math::Size;
use crate::paths::has_extension;

const FORMATS: &str = "millpond reads PNG, JPEG, WebP, TIFF, BMP and GIF";

/// Camera files, most of which look like a TIFF of their own thumbnail.
const RAW_EXTENSIONS: [&str; 14] =
    ["3fr", "arw", "cr2", "cr3", "crw", "dng", "iiq", "nef", "nrw", "orf", "pef", "raf", "rw2", "srw"];

fn has_raw_extension(path: &Path) -> bool {
    RAW_EXTENSIONS.iter().any(|raw| has_extension(path, raw))
}

/// The name of a picture format that people have and millpond does not read, and a way to convert it.
fn foreign(path: &Path, head: &[u8]) -> Option<(&'static str, &'static str)> {
    const MAGICK: &str = "export it as JPEG or PNG from a photo app, or run `magick IN OUT.jpg`";
    const DEVELOP: &str = "export it as JPEG or TIFF from a raw converter, such as `darktable-cli IN OUT.jpg`";
    let has = |at: usize, magic: &[u8]| head.get(at..).is_some_and(|rest| rest.starts_with(magic));
    let developed = matches!(image::guess_format(head), Ok(ImageFormat::Jpeg | ImageFormat::Png));
    if has(4, b"ftypavi") {
        Some(("an AVIF picture", "convert it first: `avifdec IN.avif OUT.png` or `magick IN.avif OUT.jpg`"))
    } else if has(4, b"ftyphe") || has(4, b"ftypmif1") || has(4, b"ftypmsf1") {
        Some(("a HEIC picture", "convert it first: `heif-convert IN.heic OUT.jpg` or `magick IN.heic OUT.jpg`"))
    } else if has(4, b"ftypcrx") || has(0, b"FUJIFILM") || has(8, b"CR\x02") || has_raw_extension(path) && !developed {
        Some(("a camera RAW file", DEVELOP))
    } else if has(0, b"\xff\x0a") || has(4, b"JXL ") {
        Some(("a JPEG XL picture", MAGICK))
    } else {
        None
    }
}

/// Whether `path` is meant as a picture rather than a scene, readable or not.
pub fn is_picture(path: &Path) -> bool {
    // Reading a pipe here would take the first bytes from whoever reads it next.
    let by_content = || {
        let mut file = BufReader::new(File::open(path).ok().filter(|_| path.is_file())?);
        let head = file.fill_buf().ok()?;
        Some(foreign(path, head).is_some() || image::guess_format(head).is_ok_and(|format| format.reading_enabled()))
    };
    let is = |name: &str| has_extension(path, name);
    !is("toml") && (ImageFormat::from_path(path).is_ok() || is("heic") || by_content().unwrap_or(false))
}

fn damaged(path: &Path, cause: impl std::fmt::Display) -> Error {
    let cause = cause.to_string();
    Error::new(
        format!("{} is damaged or cut off: {}", path.display(), cause.trim()),
        "copy or download the picture again, or save it anew from an editor",
    )
}

fn failure(path: &Path, error: ImageError) -> Error {
    match error {
        ImageError::Unsupported(cause) => Error::new(
            format!("cannot read {}: {cause}", path.display()),
            format!("{FORMATS}; save it as an 8-bit or 16-bit RGB picture in one of them"),
        ),
        other => damaged(path, other),
    }
}

/// Reads the header and checks the limit. There is no decoder for a JPEG, which `jpeg` reads.
fn open(path: &Path) -> Result<(Header, Option<Box<dyn ImageDecoder>>)> {
    let unreadable = |cause| Error::io("read", path, &cause);
    let mut file = BufReader::new(File::open(path).map_err(unreadable)?);
    let head = file.fill_buf().map_err(unreadable)?;
    if let Some((name, remedy)) = foreign(path, head) {
        return Err(Error::new(format!("{} is {name}, which millpond cannot read", path.display()), remedy));
    }
    let Some(format) = image::guess_format(head).ok().filter(ImageFormat::reading_enabled) else {
        let what = if head.is_empty() { "is empty" } else { "is not a picture that millpond knows" };
        return Err(Error::new(format!("{} {what}", path.display()), FORMATS));
    };
    let (header, decoder) = match format {
        ImageFormat::Jpeg => (jpeg::header(file).map_err(|cause| damaged(path, cause))?, None),
        _ => open_other(file, format)
            .map(|(header, decoder)| (header, Some(decoder)))
            .map_err(|error| failure(path, error))?,
    };
    let hint = format!("{} is {}; scale it down first", path.display(), header.size);
    limits::PICTURE_PIXELS.check(header.size.extent().x * header.size.extent().y, &hint)?;
    if header.size.shorter() == 0 {
        return Err(damaged(path, "it has no pixels"));
    }
    Ok((header, decoder))
}

fn open_other(file: BufReader<File>, format: ImageFormat) -> image::ImageResult<(Header, Box<dyn ImageDecoder>)> {
    let (mut reader, mut room) = (ImageReader::with_format(file, format), Limits::no_limits());
    room.max_alloc = Some(16 * limits::PICTURE_PIXELS.most());
    reader.limits(room);
    let mut decoder = reader.into_decoder()?;
    let (width, height) = decoder.dimensions();
    let header = Header {
        size: Size::new(width as usize, height as usize),
        orientation: decoder.orientation()?,
        icc: decoder.icc_profile()?,
    };
    Ok((header, Box::new(decoder)))
}

/// The upright size of the picture, from its header alone.
pub fn probe(path: &Path) -> Result<Size> {
    use Orientation::*;
    let (Header { size, orientation, .. }, _) = open(path)?;
    let turned = matches!(orientation, Rotate90 | Rotate270 | Rotate90FlipH | Rotate270FlipH);
    Ok(if turned { Size::new(size.height, size.width) } else { size })
}

/// The whole picture, upright. Of an animation it is the first frame.
pub fn decode(path: &Path) -> Result<Picture> {
    let (header, decoder) = open(path)?;
    let profile = header.icc.map(|bytes| Profile::parse(&bytes)).transpose().map_err(|cause| {
        let message = format!("the colour profile of {} cannot be used: {cause}", path.display());
        Error::new(message, "export the picture as sRGB, or remove its profile")
    })?;
    let profile = profile.flatten();
    let (mut image, inks) = match decoder {
        Some(decoder) => (DynamicImage::from_decoder(decoder).map_err(|error| failure(path, error))?, false),
        None => {
            let bytes = std::fs::read(path).map_err(|cause| Error::io("read", path, &cause))?;
            jpeg::decode(&bytes, profile.as_ref().is_some_and(|profile| profile.channels() == 4))
                .map_err(|cause| damaged(path, cause))?
        }
    };
    image.apply_orientation(header.orientation);
    Ok(Picture::new(image, inks, profile))
}
