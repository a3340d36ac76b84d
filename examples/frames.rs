//! Writes every frame of a scene to standard output as RGBA, through the library.
//!
//!     cargo run --release --example frames scenes/rain.toml > rain.rgba

use std::io::Write;

use millpond::{Frames, Options, Pass, Scene};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let scene = Scene::load(std::env::args_os().nth(1).ok_or("name a scene")?, &Options::default())?;
    let mut frames = Frames::new(&scene, Pass::Color)?;
    for index in 0..scene.timeline().frames {
        std::io::stdout().write_all(frames.get(index)?)?;
    }
    Ok(())
}
