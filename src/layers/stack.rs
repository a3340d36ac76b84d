//! The layers of one plane, in the order in which they are drawn.

use std::ops::Range;

use super::Rows;
use super::blend::Blend;
use super::image::Image;
use super::pose::Pose;
use super::sheet::Sheet;
use super::spray::{Cloud, Spray};
use super::stamp::Stamp;
use super::well::Well;
use crate::math::{Point, Size};
use crate::pool::Lease;
use crate::raster::Canvas;

pub enum Content {
    /// With its size in the pose's units.
    Image(Image, Point, Pose),
    Spray(Box<Spray>),
    Well(Box<Well>),
    Sheet(Sheet),
}

pub struct Layer {
    pub blend: Blend,
    pub content: Content,
}

pub struct Stack {
    layers: Vec<Layer>,
    frame: Size,
}

enum Drawing<'a> {
    Stamps(Vec<Stamp<'a>>),
    Cloud(&'a Spray, Lease<'a, Cloud>),
    Sheet(&'a Sheet),
}

/// A stack at one time.
pub struct Moment<'a>(Vec<(Blend, Drawing<'a>)>);

impl Layer {
    fn is_still(&self) -> bool {
        matches!(&self.content, Content::Image(_, _, pose) if pose.is_still())
    }

    fn at(&self, time: f64, frame: Size) -> Drawing<'_> {
        match &self.content {
            Content::Image(image, extent, pose) => {
                Drawing::Stamps(Stamp::new(image, pose.at(time, frame), *extent, frame).into_iter().collect())
            }
            Content::Well(well) => Drawing::Stamps(well.stamps(time, frame)),
            Content::Spray(spray) => Drawing::Cloud(spray, spray.cloud(time, frame)),
            Content::Sheet(sheet) => Drawing::Sheet(sheet),
        }
    }
}

fn compose(layers: &[Layer], blend: Option<Blend>, canvas: &mut Canvas) {
    let size = canvas.size;
    let moment = Moment(layers.iter().map(|layer| (blend.unwrap_or(layer.blend), layer.at(0.0, size))).collect());
    canvas.repaint(|y, row| moment.paint(&mut Rows::new(row, size.width, y, false)));
}

impl Stack {
    /// The still layers at the bottom are painted straight into `base`, if there is one.
    pub fn new(mut layers: Vec<Layer>, frame: Size, base: Option<&mut Canvas>) -> Self {
        if let Some(base) = base {
            let still = layers.iter().take_while(|layer| layer.is_still()).count();
            compose(&layers.drain(..still).collect::<Vec<_>>(), None, base);
        }
        let mut stack = Vec::new();
        while let Some(first) = layers.first() {
            // Only laying one thing over another is associative, so only such layers share a sheet.
            let (blend, joins) = (first.blend, |layer: &&Layer| layer.is_still() && layer.blend == Blend::Alpha);
            let count = layers.iter().take_while(joins).count().max(first.is_still().into());
            if count == 0 {
                stack.push(layers.remove(0));
                continue;
            }
            let mut canvas = Canvas::filled(frame, 0);
            compose(&layers.drain(..count).collect::<Vec<_>>(), Some(Blend::Alpha), &mut canvas);
            stack.push(Layer { blend, content: Content::Sheet(Sheet::new(&canvas)) });
        }
        Self { layers: stack, frame }
    }

    pub fn is_empty(&self) -> bool {
        self.layers.is_empty()
    }

    pub fn at(&self, time: f64) -> Moment<'_> {
        Moment(self.layers.iter().map(|layer| (layer.blend, layer.at(time, self.frame))).collect())
    }

    /// Only the layers that never change.
    pub fn still(&self) -> Moment<'_> {
        let still = self.layers.iter().filter(|layer| matches!(layer.content, Content::Sheet(_)));
        Moment(still.map(|layer| (layer.blend, layer.at(0.0, self.frame))).collect())
    }
}

impl Moment<'_> {
    /// The columns and the rows that it may change, on a frame of `width`.
    pub fn bounds(&self, width: usize) -> [Range<usize>; 2] {
        let all = self.0.iter().flat_map(|(_, drawing)| match drawing {
            Drawing::Stamps(stamps) => stamps.iter().map(|stamp| stamp.bounds.clone()).collect(),
            Drawing::Cloud(_, cloud) => vec![[0..width, cloud.rows.clone()]],
            Drawing::Sheet(sheet) => vec![[0..width, sheet.rows.clone()]],
        });
        all.filter(|[_, rows]| !rows.is_empty())
            .reduce(|all, one| {
                [0, 1].map(|axis| all[axis].start.min(one[axis].start)..all[axis].end.max(one[axis].end))
            })
            .unwrap_or_default()
    }

    pub fn paint(&self, target: &mut Rows) {
        for (blend, drawing) in &self.0 {
            match drawing {
                Drawing::Stamps(stamps) => stamps.iter().for_each(|stamp| stamp.paint(*blend, target)),
                Drawing::Cloud(spray, cloud) => spray.paint(cloud, *blend, target),
                Drawing::Sheet(sheet) => sheet.paint(*blend, target),
            }
        }
    }
}
