//! The tags that say where a frame came from.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use crate::encode::source::Clip;

pub const SOFTWARE: &str = "millpond";

pub fn tags(clip: &Clip) -> [(&'static str, &str); 3] {
    [("Software", SOFTWARE), ("Scene", &clip.name), ("Pass", clip.pass.name())]
}

/// What the file at `path` is, unless it is a frame of the same scene and pass as `clip`.
pub fn foreign_origin(path: &Path, clip: &Clip) -> Option<String> {
    let reader = File::open(path).ok().and_then(|file| png::Decoder::new(BufReader::new(file)).read_info().ok());
    let found = tags(clip).map(|(keyword, _)| {
        let info = reader.as_ref()?.info();
        let latin =
            info.uncompressed_latin1_text.iter().find(|text| text.keyword == keyword).map(|text| text.text.clone());
        latin.or_else(|| info.utf8_text.iter().find(|text| text.keyword == keyword)?.get_text().ok())
    });
    match found.each_ref().map(Option::as_deref) {
        found if found == tags(clip).map(|(_, text)| Some(text)) => None,
        [Some(SOFTWARE), Some(scene), Some(pass)] => Some(format!("a frame of the {pass} pass of the scene {scene:?}")),
        _ => Some("a numbered file that millpond did not make".into()),
    }
}
