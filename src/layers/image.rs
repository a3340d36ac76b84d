//! A picture made ready to be drawn at any size and angle.

use crate::math::{Point, Size};
use crate::raster::{Canvas, Colour, Pixel, Plane};

/// The side of the squares that are marked as holding anything, in texels.
const TILE: usize = 32;

/// One resolution: premultiplied, inside a clear border of one texel, which gives it smooth edges.
pub struct Level {
    pub texels: Canvas,
    /// Whether a tile or any of its neighbours has ink.
    inked: Plane<bool>,
}

/// Each level is half the size of the one before.
pub struct Image {
    levels: Vec<Level>,
}

impl Level {
    fn new(inner: &Canvas) -> Self {
        let mut texels = Canvas::filled(Size::new(inner.size.width + 2, inner.size.height + 2), 0);
        texels.paste(inner, 1, 1);
        let tiles = Size::new(texels.size.width.div_ceil(TILE), texels.size.height.div_ceil(TILE));
        let around =
            |tile: usize, len: usize| (tile * TILE).saturating_sub(TILE / 2)..((tile + 1) * TILE + TILE / 2).min(len);
        let has_ink = |x, y| {
            around(y, texels.size.height)
                .any(|y| texels.row(y)[around(x, texels.size.width)].iter().any(|&texel| texel != 0))
        };
        Self { inked: Plane::from_fn(tiles, has_ink), texels }
    }

    /// Its size without the border.
    pub fn size(&self) -> Size {
        Size::new(self.texels.size.width - 2, self.texels.size.height - 2)
    }

    /// False only if there is no ink within `REACH` texels of `at`.
    pub fn has_ink_near(&self, at: Point) -> bool {
        let tile = |at: f64, tiles: usize| (at as usize / TILE).min(tiles - 1);
        self.inked.at(tile(at.x, self.inked.size.width), tile(at.y, self.inked.size.height))
    }

    pub const REACH: f64 = (TILE / 2 - 2) as f64;

    /// Between texels, whose centres are at whole numbers, in 65536ths. Outside, it is clear.
    #[inline(always)]
    pub fn sample(&self, x: i64, y: i64) -> Pixel {
        let Size { width, height } = self.texels.size;
        let (column, row) = ((x >> 16) as usize, (y >> 16) as usize);
        if column >= width - 1 || row >= height - 1 {
            return 0;
        }
        let near = &self.texels.pixels[row * width + column..][..width + 2];
        // Each channel gets sixteen bits of one word.
        const LOW: u64 = 0x00ff_00ff_00ff_00ff;
        let spread = |texel: Pixel| (u64::from(texel) << 24 | u64::from(texel)) & LOW;
        let mix = |from: u64, to: u64, at: i64| {
            let share = (at >> 8 & 255) as u64;
            (from * (256 - share) + to * share + 0x0080_0080_0080_0080) >> 8 & LOW
        };
        let mixed =
            mix(mix(spread(near[0]), spread(near[1]), x), mix(spread(near[width]), spread(near[width + 1]), x), y);
        (mixed | mixed >> 24) as Pixel
    }
}

impl Image {
    /// `straight` is at the largest size that it is drawn; with `shrinks` it is also drawn smaller.
    pub fn new(mut straight: Canvas, shrinks: bool) -> Self {
        straight.repaint(|_, row| row.iter_mut().for_each(|pixel| *pixel = Colour::of(*pixel).premultiplied().pixel()));
        let (mut levels, mut inner) = (vec![Level::new(&straight)], straight);
        while shrinks && inner.size.shorter() > 1 {
            inner = inner.halved();
            levels.push(Level::new(&inner));
        }
        Self { levels }
    }

    /// `coverage` in one colour.
    pub fn of_ink(coverage: &Plane<u8>, colour: Pixel, shrinks: bool) -> Self {
        let ink = |x, y| colour & 0x00ff_ffff | ((colour >> 24) * u32::from(coverage.at(x, y)) / 255) << 24;
        Self::new(Canvas::from_fn(coverage.size, ink), shrinks)
    }

    /// The level to draw `width` pixels wide from.
    pub fn level(&self, width: f64) -> &Level {
        self.levels.iter().rfind(|level| level.size().width as f64 >= 0.8 * width).unwrap_or(&self.levels[0])
    }
}
