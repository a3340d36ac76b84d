//! Reading picture files. A file's first bytes decide its format, never its extension.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader, Limits};

use super::canvas::Canvas;
use super::icc::Profile;
use super::jpeg;
use super::picture::{Header, Picture, scaled_in_turn};
use crate::diag::{Error, Result};
use crate::limits;
use crate::math::{Rect, Size};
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

fn profile(path: &Path, header: &Header) -> Result<Option<Profile>> {
    let profile = header.icc.as_deref().map(Profile::parse).transpose().map_err(|cause| {
        let message = format!("the colour profile of {} cannot be used: {cause}", path.display());
        Error::new(message, "export the picture as sRGB, or remove its profile")
    })?;
    Ok(profile.flatten())
}

fn read(path: &Path) -> Result<Vec<u8>> {
    std::fs::read(path).map_err(|cause| Error::io("read", path, &cause))
}

/// The whole picture, upright. Of an animation it is the first frame.
pub fn decode(path: &Path) -> Result<Picture> {
    let (header, decoder) = open(path)?;
    let profile = profile(path, &header)?;
    let (mut image, inks) = match decoder {
        Some(decoder) => (DynamicImage::from_decoder(decoder).map_err(|error| failure(path, error))?, false),
        None => jpeg::decode(&read(path)?, profile.as_ref().is_some_and(|profile| profile.channels() == 4))
            .map_err(|cause| damaged(path, cause))?,
    };
    image.apply_orientation(header.orientation);
    Ok(Picture::new(image, inks, profile))
}

/// What [`Picture::scaled`] gives. A large, upright, baseline JPEG is scaled as it is decoded, and never held whole.
pub fn decode_scaled(path: &Path, crop: Rect, size: Size) -> Result<Canvas> {
    let (header, decoder) = open(path)?;
    if decoder.is_none() && header.orientation == Orientation::NoTransforms && header.size.area() > size.area() {
        let (profile, bytes) = (profile(path, &header)?, read(path)?);
        let rows = jpeg::Rows::of(&bytes).map_err(|cause| damaged(path, cause))?;
        if let Some(mut rows) = rows.filter(|_| profile.as_ref().is_none_or(|profile| profile.channels() == 3)) {
            let canvas =
                scaled_in_turn((header.size, profile.as_ref()), crop, size, |first, out| rows.read(first, out));
            return canvas.and_then(|canvas| rows.finish().map(|()| canvas)).map_err(|cause| damaged(path, cause));
        }
    }
    Ok(decode(path)?.scaled(crop, size))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::{Point, scramble};

    /// Both ways of getting the part `crop` of the file `bytes`.
    fn both(bytes: &[u8], crop: Rect, size: Size) -> [Option<Canvas>; 2] {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, bytes).unwrap();
        [decode_scaled(file.path(), crop, size).ok(), decode(file.path()).ok().map(|whole| whole.scaled(crop, size))]
    }

    fn noise() -> Vec<u8> {
        let pixel =
            |x: u32, y: u32| image::Rgb([0, 8, 16].map(|shift| (scramble((x * 999 + y).into()) >> shift) as u8));
        let mut bytes = std::io::Cursor::new(Vec::new());
        image::RgbImage::from_fn(151, 803, pixel).write_to(&mut bytes, ImageFormat::Jpeg).unwrap();
        bytes.into_inner()
    }

    #[test]
    fn a_jpeg_scaled_in_turn_is_the_whole_one_scaled() {
        let (bytes, middle) = (noise(), Rect { origin: Point::new(0.1, 0.37), extent: Point::new(0.7, 0.41) });
        for crop in [Rect::UNIT, middle] {
            for (width, height) in [(1, 1), (40, 64), (40, 65), (151, 300), (90, 803), (20, 2000)] {
                let [in_turn, whole] = both(&bytes, crop, Size::new(width, height));
                assert!(whole.is_some() && in_turn == whole, "{crop:?}, {width}x{height}");
            }
        }
    }

    #[test]
    fn damage_counts_the_same_in_rows_that_are_cropped_away() {
        let (bytes, top) = (noise(), Rect { origin: Point::default(), extent: Point::new(1.0, 0.2) });
        for lost in [1, 2, 3, 40, bytes.len() / 2] {
            for end in [&b""[..], b"\xff\xd9"] {
                let [in_turn, whole] = both(&[&bytes[..bytes.len() - lost], end].concat(), top, Size::new(30, 30));
                assert!(in_turn == whole && (lost < 40 || whole.is_none()), "{lost} bytes lost, {end:?}");
            }
        }
    }
}
