//! The frame source: a staged scene, and a checkpoint of its water at the first frame wanted.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::simulation::{Simulation, Snapshot};
use crate::diag::{Diagnostic, Result};
use crate::encode::{Clip, Cursor, Frame, FrameSource};
use crate::optics::{self, Pass, Scratch};
use crate::pool::{Lease, Pool};
use crate::progress::{Progress, proceed};
use crate::raster::{Canvas, Pixel};
use crate::scene::Scene;
use crate::stage::{self, Backdrop, Disk, Engine, Library, Waters};

pub struct Renderer {
    clip: Clip,
    waters: Waters,
    backdrop: Backdrop,
    /// The calm frame of a pass other than the colour.
    flat: Option<Canvas>,
    opaque: bool,
    pub(super) start: Simulation,
    /// Those that only show once the scene's files are decoded.
    pub warnings: Vec<Diagnostic>,
    snapshots: Pool<Snapshot>,
    scratch: Pool<Scratch>,
}

impl Renderer {
    pub fn new(scene: &Scene, clip: Clip, progress: &dyn Progress) -> Result<Self> {
        Self::with_pictures(scene, clip, &Disk, progress)
    }

    pub fn with_pictures(scene: &Scene, clip: Clip, library: &dyn Library, progress: &dyn Progress) -> Result<Self> {
        let shore = stage::shore(scene, library)?;
        // A picture that cannot be decoded need not wait for a long run-up to be reported.
        let until_failure = Until { progress, failed: AtomicBool::new(false) };
        let decode =
            || Backdrop::new(scene, shore.as_ref(), library).inspect_err(|_| until_failure.failed.store(true, Relaxed));
        let run_up = || {
            let waters = Waters::new(scene, shore.as_ref());
            let mut start = Simulation::calm(&waters);
            start.advance(&waters, clip.frames.start, &until_failure).map(|()| (waters, start))
        };
        let (backdrop, run_up) = rayon::join(decode, run_up);
        let (backdrop, (waters, start)) = (backdrop?, run_up?);
        let (snapshots, scratch) = Default::default();
        let flat = (clip.pass != Pass::Color).then(|| Canvas::filled(clip.size, clip.pass.calm()));
        let opaque = flat.is_some() || backdrop.still().is_opaque();
        Ok(Self { clip, warnings: waters.review(scene), waters, backdrop, flat, opaque, start, snapshots, scratch })
    }

    fn seek(&self, simulation: &mut Simulation, number: usize, progress: &dyn Progress) -> Result<()> {
        if simulation.is_past(&self.waters, number) {
            *simulation = self.start.clone();
        }
        proceed(progress)?;
        simulation.advance(&self.waters, number, progress)
    }

    pub(super) fn frame(
        &self,
        simulation: &mut Simulation,
        number: usize,
        progress: &dyn Progress,
    ) -> Result<Box<dyn Frame + '_>> {
        self.seek(simulation, number, progress)?;
        let mut snapshot = self.snapshots.take();
        simulation.take(&self.waters, number, &mut snapshot);
        Ok(Box::new(Moment { renderer: self, time: self.clip.timeline.fps.time(number), snapshot }))
    }
}

struct Until<'a> {
    progress: &'a dyn Progress,
    failed: AtomicBool,
}

impl Progress for Until<'_> {
    fn cancelled(&self) -> bool {
        self.failed.load(Relaxed) || self.progress.cancelled()
    }
}

impl FrameSource for Renderer {
    fn clip(&self) -> &Clip {
        &self.clip
    }

    fn still(&self) -> &Canvas {
        self.flat.as_ref().unwrap_or(self.backdrop.still())
    }

    fn opaque(&self) -> bool {
        self.opaque
    }

    fn cursor<'a>(&'a self, progress: &'a dyn Progress) -> Box<dyn Cursor<'a> + 'a> {
        Box::new(Playhead { renderer: self, progress, simulation: self.start.clone() })
    }
}

#[derive(Clone)]
struct Playhead<'a> {
    renderer: &'a Renderer,
    progress: &'a dyn Progress,
    simulation: Simulation,
}

impl<'a> Cursor<'a> for Playhead<'a> {
    fn seek(&mut self, position: usize) -> Result<()> {
        self.renderer.seek(&mut self.simulation, self.renderer.clip.number(position), self.progress)
    }

    fn frame(&mut self, position: usize) -> Result<Box<dyn Frame + 'a>> {
        self.renderer.frame(&mut self.simulation, self.renderer.clip.number(position), self.progress)
    }

    fn fork(&self) -> Box<dyn Cursor<'a> + 'a> {
        Box::new(self.clone())
    }
}

struct Moment<'a> {
    renderer: &'a Renderer,
    time: f64,
    snapshot: Lease<'a, Snapshot>,
}

impl Frame for Moment<'_> {
    fn draw(&self, top: usize, rows: &mut [Pixel]) {
        let Renderer { clip, waters, backdrop, scratch, .. } = self.renderer;
        match (backdrop, &waters.engine) {
            (Backdrop::Capillary(lens), Engine::Capillary { basin, .. }) => {
                lens.draw((basin, &self.snapshot.heights), self.time, clip.pass, &mut scratch.take(), top, rows);
            }
            (Backdrop::Classic(still, divisor), _) => {
                optics::classic::draw(still, &self.snapshot.pond, *divisor, clip.pass, top, rows)
            }
            _ => unreachable!("both halves of a stage come from one scene"),
        }
    }
}
