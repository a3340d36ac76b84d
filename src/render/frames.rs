//! Single frames, for programs.

use super::renderer::Renderer;
use super::simulation::Simulation;
use crate::diag::Result;
use crate::encode::{FrameSource, draw_whole};
use crate::optics::Pass;
use crate::raster::Pixel;
use crate::scene::Scene;

/// The frames of a scene, in any order. A later frame is reached by running the water on, and an
/// earlier one by starting over.
pub struct Frames {
    renderer: Renderer,
    simulation: Simulation,
    pixels: Vec<Pixel>,
}

impl Frames {
    /// Decodes the scene's pictures and, in a loop, runs the water up.
    pub fn new(scene: &Scene, pass: Pass) -> Result<Self> {
        let renderer = Renderer::new(scene, super::clip(scene, pass), &())?;
        Ok(Self { simulation: renderer.start.clone(), renderer, pixels: Vec::new() })
    }

    /// Frame `index`, row by row from the top, as red, green, blue and straight alpha. In the height
    /// pass, the first two bytes of each four are the 16-bit height, the low one first.
    pub fn get(&mut self, index: usize) -> Result<&[u8]> {
        let clip = self.renderer.clip();
        super::check_range(&(index..index.saturating_add(1)), clip.timeline)?;
        draw_whole(clip, &*self.renderer.frame(&mut self.simulation, index, &())?, &mut self.pixels);
        Ok(bytemuck::cast_slice(&self.pixels))
    }
}
