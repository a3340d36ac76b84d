//! Bands of rows, followed from frame to frame.

use std::ops::Range;

use fearless_simd::{Simd, dispatch};

use super::bits::Bits;
use super::choice::{Chooser, LANES, Loss};
use super::palette::{Ink, Palette};
use super::row::{Row, Span};
use crate::math::simd;
use crate::raster::{Canvas, Pixel, Plane};

/// Pixels that are tested together for not having changed.
const RUN: usize = 64;

/// What all bands and frames share.
pub struct Common {
    pub palette: Palette,
    /// The calm picture, with binary alpha, and its dithered form.
    pub calm: Canvas,
    pub calm_inks: Plane<Ink>,
    /// How much error each pixel hides, in sixteenths of what a smooth sky does.
    pub masking: Plane<u8>,
}

pub struct Band {
    rows: Range<usize>,
    /// What the screen holds at each pixel, and the pixels of the last frame.
    shown: Vec<Ink>,
    last: Vec<Pixel>,
    /// The codes of a band that changes nothing.
    blank: Option<Bits>,
}

/// One band of one frame.
pub struct Coded {
    pub rows: Range<usize>,
    pub bits: Bits,
    /// Whether it differs from the last frame's.
    pub changed: bool,
}

/// Buffers for one thread.
#[derive(Default)]
pub struct Scratch {
    drawn: [Vec<Pixel>; LANES],
    rows: [Row; LANES],
    chooser: Chooser,
}

impl Band {
    pub fn new(common: &Common, rows: Range<usize>) -> Self {
        let pixels = rows.start * common.calm.size.width..rows.end * common.calm.size.width;
        let (shown, last) = (common.calm_inks.pixels[pixels.clone()].to_vec(), common.calm.pixels[pixels].to_vec());
        Self { rows, shown, last, blank: None }
    }

    /// Works out what each pixel of the band's row `y` may be.
    #[inline(always)]
    fn weigh<S: Simd>(
        &self,
        simd: S,
        common: &Common,
        (loss, overlay): (Loss, bool),
        y: usize,
        drawn: &[Pixel],
        row: &mut Row,
    ) {
        let (width, own) = (common.calm.size.width, self.rows.start + y);
        let [drawn, last, shown] = [drawn, &self.last, &self.shown].map(|all| &all[y * width..][..width]);
        let is_still = |at: usize| overlay && drawn[at..(at + RUN).min(width)] == last[at..(at + RUN).min(width)];
        let mut at = 0;
        while at < width {
            let still = is_still(at);
            let end = (at + RUN..width).step_by(RUN).find(|&at| is_still(at) != still).unwrap_or(width);
            if still {
                row.hold(at, &shown[at..end]);
            } else {
                let (calm, calm_inks, masking) =
                    (&common.calm.row(own)[at..], &common.calm_inks.row(own)[at..], &common.masking.row(own)[at..]);
                let span = Span { at, drawn: &drawn[at..end], last: &last[at..], calm, calm_inks, masking };
                [calm, calm_inks].into_iter().for_each(|needed| simd::prefetch(simd, &needed[..end - at]));
                row.aim(&common.palette, at, span.drawn);
                row.weigh(&span, &shown[at..], loss.tolerance);
            }
            at = end;
        }
    }
}

/// Codes the next frame of up to [`LANES`] bands, of which only the last may be shorter. `draw(top, rows)`
/// gives its pixels. With `overlay`, the last frame shows through the pixels that are left clear.
pub fn code(
    bands: &mut [Band],
    (common, loss, overlay): (&Common, Loss, bool),
    draw: impl Fn(usize, &mut [Pixel]),
    Scratch { drawn, rows, chooser }: &mut Scratch,
) -> Vec<Coded> {
    let (width, mut all, mut due) = (common.calm.size.width, Vec::new(), Vec::new());
    for (band, drawn) in bands.iter_mut().zip(drawn) {
        drawn.resize(band.last.len(), 0);
        draw(band.rows.start, drawn);
        let changed = *drawn != band.last;
        let known = band.blank.as_ref().filter(|_| overlay && !changed);
        all.push(Coded { rows: band.rows.clone(), bits: known.cloned().unwrap_or_default(), changed });
        if known.is_none() {
            due.push((all.len() - 1, band, drawn));
        }
    }
    rows.iter_mut().for_each(|row| row.start(width));
    for y in 0..due.first().map_or(0, |(_, band, _)| band.rows.len()) {
        let lanes = due.iter_mut().zip(&mut *rows).filter(|((_, band, _), _)| y < band.rows.len());
        let mut lanes: Vec<_> = lanes
            .map(|((_, band, drawn), row)| {
                dispatch!(simd::level(), simd => band.weigh(simd, common, (loss, overlay), y, drawn, row));
                (row, &mut band.shown[y * width..][..width])
            })
            .collect();
        chooser.code(&common.palette, loss, overlay, &mut lanes);
        lanes.into_iter().for_each(|(row, shown)| {
            simd::vectorised(
                #[inline(always)]
                || row.settle(shown),
            )
        });
    }
    for (lane, (index, band, drawn)) in due.into_iter().enumerate() {
        all[index].bits = chooser.finish(lane);
        std::mem::swap(&mut band.last, drawn);
        if overlay && !all[index].changed {
            band.blank = Some(all[index].bits.clone());
        }
    }
    all
}
