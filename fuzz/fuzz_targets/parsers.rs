//! Every parser that millpond has of its own must answer any text with a value or an error.
//! Run it from an empty folder that holds `scene.toml`, because a plan's patterns are looked up there.

#![no_main]

use millpond::{Options, Output, Override, Scene};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let show = |error: millpond::Error| drop(error.to_string());
    _ = Scene::parse("fuzz", text, &Options::default()).map_err(show);
    _ = Output::new(text, None).map_err(show);
    for prefix in ["", "size=", "duration=", "fps=", "drop.0.at=", "blocks.0.moves="] {
        let scene = |change| Scene::parse("fuzz", "", &Options { overrides: vec![change], ..Options::default() });
        _ = Override::parse(&format!("{prefix}{text}")).and_then(scene).map_err(show);
    }
    _ = millpond::fuzzing::parse_plan_and_manifest(text).map_err(show);
});
