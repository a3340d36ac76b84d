//! One band of rows, followed from frame to frame. Dithering, frame differences and lossy LZW are
//! one decision: of the colours that are near enough, take one that the dictionary gives for free.

use std::ops::Range;

use super::calm::Diffusion;
use super::lzw::{Bits, Coder};
use super::palette::{CLEAR, Palette};
use super::tone::{LEVEL, Tone, knob};
use crate::raster::{Canvas, Pixel, Plane};

/// What all bands and frames share.
pub struct Common {
    pub palette: Palette,
    /// The calm picture, with binary alpha, and its dithered form.
    pub calm: Canvas,
    pub calm_indices: Plane<u8>,
    pub busyness: Plane<u8>,
}

/// For each busyness, how much more squared error than the best colour's is worth saving a code.
pub struct Tolerance([i32; 256]);

impl Tolerance {
    pub fn of(quality: f64) -> Self {
        let base = f64::from(LEVEL * LEVEL) * 4.0 * (libm::exp2((100.0 - quality) / 14.0) - 1.0);
        Self(std::array::from_fn(|busyness| {
            (base * libm::pow(1.0 + busyness as f64 / 4.0 * knob(3), knob(7))).min(4e6) as i32
        }))
    }
}

pub struct Band {
    pub rows: Range<usize>,
    /// The colour that the screen holds at each pixel, and the pixel of the last frame.
    shown: Vec<u8>,
    last: Vec<Pixel>,
}

impl Band {
    pub fn new(common: &Common, rows: Range<usize>) -> Self {
        let pixels = rows.start * common.calm.size.width..rows.end * common.calm.size.width;
        Self {
            rows,
            shown: common.calm_indices.pixels[pixels.clone()].to_vec(),
            last: common.calm.pixels[pixels].to_vec(),
        }
    }

    /// Codes the band of the next frame, and tells whether it changes the screen. With `overlay`,
    /// the last frame shows through the pixels that are left clear.
    pub fn code(&mut self, common: &Common, tolerance: &Tolerance, drawn: &[Pixel], overlay: bool) -> (Bits, bool) {
        let (width, palette) = (common.calm.size.width, &common.palette);
        let (mut coder, mut diffusion, mut changed) = (Coder::new(), Diffusion::new(width), false);
        let (start_share, clear_bias) = ((knob(4) * 16.0) as i32, (knob(6) * 16.0) as i32);
        let rows = drawn.chunks(width).zip(self.shown.chunks_mut(width).zip(self.last.chunks_mut(width)));
        for (y, (drawn, (shown, last))) in self.rows.clone().zip(rows) {
            let (calm, calm_indices, busyness) =
                (common.calm.row(y), common.calm_indices.row(y), common.busyness.row(y));
            diffusion.next_row();
            for x in 0..width {
                let (pixel, before) = (drawn[x], shown[x]);
                let target = diffusion.target(x, Tone::of(pixel));
                let error = |index: u8| target.distance(palette.tones[usize::from(index)]);
                let keep = if overlay { CLEAR } else { before };
                let fixed = if pixel == calm[x] {
                    Some(calm_indices[x])
                } else if pixel == 0 {
                    Some(CLEAR)
                } else if pixel == last[x] && knob(8) == 0.0 {
                    Some(before)
                } else {
                    None
                };
                let index = if let Some(index) = fixed {
                    let free = if index == before && overlay { coder.with_clear() } else { None };
                    match free.or_else(|| coder.with_colours().find(|(last, _)| *last == index).map(|(_, code)| code)) {
                        Some(code) => coder.extend(code),
                        None => coder.push(if index == before { keep } else { index }),
                    }
                    index
                } else {
                    let (nearest, allowed) = (palette.near(target), tolerance.0[usize::from(busyness[x])]);
                    let (least, kept) = (error(nearest), error(before));
                    let mut best = (least + allowed + 1, CLEAR, 0);
                    if let Some(code) = coder.with_clear().filter(|_| overlay && kept < best.0) {
                        best = (kept - (allowed * clear_bias >> 4), before, code);
                    }
                    for (index, code) in coder.with_colours() {
                        if error(index) < best.0 {
                            best = (error(index), index, code);
                        }
                    }
                    if best.2 != 0 {
                        coder.extend(best.2);
                        best.1
                    } else if kept <= least + (allowed * start_share >> 4) {
                        coder.restart(keep);
                        before
                    } else {
                        coder.restart(nearest);
                        nearest
                    }
                };
                diffusion.settle(
                    x,
                    if index == CLEAR { Tone::default() } else { target - palette.tones[usize::from(index)] },
                );
                changed |= index != before;
                (shown[x], last[x]) = (index, pixel);
            }
        }
        (coder.finish(), changed)
    }
}
