//! One band of rows, followed from frame to frame.
//!
//! Dithering, frame differences and lossy LZW are one decision: of the colours that are near enough,
//! take one that the dictionary gives for free. Whatever a pixel then gets wrong is owed by the three
//! below it. Nothing is owed sideways, so all but the dictionary's part runs on whole vectors.
//!
//! A pixel changes only when what it shows is no longer near enough, so the dither stays put. Where
//! the water is calm it shows exactly the dithered calm picture, so a ripple leaves no trail.

use std::hint::select_unpredictable;
use std::ops::Range;

use super::lzw::{Bits, Coder};
use super::palette::{CLEAR, Ink, Palette, index_of};
use super::tone::{LEVEL, Tone};
use crate::math::simd;
use crate::raster::{Canvas, Pixel, Plane};

/// Sixteenths of a pixel's error that are passed on. More is smoother, and costs bytes.
const DIFFUSED: i32 = 11;
const MOST_OWED: i32 = 24 * LEVEL;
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

/// How hard to save bytes.
#[derive(Clone, Copy)]
pub struct Loss {
    /// How much more squared error than the best colour's is worth saving a code, in a smooth sky.
    tolerance: i32,
    /// How many of the dictionary's other colours to try when the best one is not there.
    search: usize,
}

impl Loss {
    pub fn of(quality: f64) -> Self {
        let tolerance = f64::from(4 * LEVEL * LEVEL) * (libm::exp2((100.0 - quality) / 11.5) - 1.0);
        // The search takes as long as all the rest, and gains little until the tolerance is wide.
        Self { tolerance: tolerance as i32, search: ((75.0 - quality).max(0.0) / 1.5) as usize }
    }
}

/// The pixel may keep what it shows, if that makes the string longer.
const MAY_KEEP: u32 = 1;

/// One row's working values, a number for each pixel.
#[derive(Default)]
struct Row {
    /// What the row above got wrong, with a spare at each end, and what this row should show.
    errors: [Vec<i32>; 3],
    target: [Vec<i32>; 3],
    /// The nearest colour, and the one to begin a new string with.
    nearest: Vec<Ink>,
    opening: Vec<Ink>,
    /// The most error that any other colour may have, doubled, and `MAY_KEEP`.
    leeway: Vec<u32>,
}

pub struct Band {
    pub rows: Range<usize>,
    /// What the screen holds at each pixel, and the pixels of the last frame.
    shown: Vec<Ink>,
    last: Vec<Pixel>,
    /// The codes of a band that changes nothing.
    blank: Option<Bits>,
}

/// Buffers for one thread.
#[derive(Default)]
pub struct Scratch {
    row: Row,
    coder: Coder,
}

/// The part of a row that one pass works on.
struct Span<'a> {
    at: usize,
    drawn: &'a [Pixel],
    last: &'a [Pixel],
    calm: &'a [Pixel],
    calm_inks: &'a [Ink],
    masking: &'a [u8],
}

impl Row {
    fn start(&mut self, width: usize) {
        for errors in &mut self.errors {
            errors.clear();
            errors.resize(width + 2, 0);
        }
        self.target.iter_mut().for_each(|values| values.resize(width, 0));
        [&mut self.nearest, &mut self.opening, &mut self.leeway].into_iter().for_each(|values| values.resize(width, 0));
    }

    /// Finds the targets of the pixels `drawn`, from `at` on, and their nearest colours.
    #[inline(always)]
    fn aim(&mut self, palette: &Palette, at: usize, drawn: &[Pixel]) {
        let len = drawn.len();
        let ([l, a, b], [owed_l, owed_a, owed_b]) =
            (parts_mut(&mut self.target, at, len), parts(&self.errors, at, len + 2));
        let nearest = &mut self.nearest[at..][..len];
        owe(l, owed_l, drawn, |tone| tone.0[0]);
        owe(a, owed_a, drawn, |tone| tone.0[1]);
        owe(b, owed_b, drawn, |tone| tone.0[2]);
        for (nearest, (l, (a, b))) in nearest.iter_mut().zip(l.iter().zip(a.iter().zip(b))) {
            *nearest = Palette::cell(Tone([*l, *a, *b]));
        }
        palette.look_up(nearest);
    }

    /// Decides what each pixel may be.
    #[inline(always)]
    fn weigh(&mut self, span: &Span, shown: &[Ink], tolerance: i32) {
        let (at, len) = (span.at, span.drawn.len());
        let [l, a, b] = parts(&self.target, at, len);
        let (nearest, opening, leeway) =
            (&mut self.nearest[at..][..len], &mut self.opening[at..][..len], &mut self.leeway[at..][..len]);
        let (last, calm, calm_inks, masking, shown) =
            (&span.last[..len], &span.calm[..len], &span.calm_inks[..len], &span.masking[..len], &shown[..len]);
        for x in 0..len {
            let (target, pixel, before, calm_ink) = (Tone([l[x], a[x], b[x]]), span.drawn[x], shown[x], calm_inks[x]);
            let least = target.distance(Tone::of(nearest[x]));
            let worse = target.distance(Tone::of(before)).wrapping_sub(least);
            let allowed = tolerance.wrapping_mul(masking[x].into()) >> 4;
            let is_fixed = (pixel == calm[x]) | (pixel == 0) | (pixel == last[x]);
            let fixed = if pixel == calm[x] {
                calm_ink
            } else if pixel == 0 {
                0
            } else {
                before
            };
            let keepable = !is_fixed & (before != 0);
            nearest[x] = if is_fixed { fixed } else { nearest[x] };
            // A new string can begin with any colour, so there keeping is worth less.
            opening[x] =
                if keepable & (worse <= (allowed >> 1).wrapping_add(allowed >> 3)) { before } else { nearest[x] };
            let may_keep = (nearest[x] == before) | keepable & (worse <= allowed);
            leeway[x] = if is_fixed { 0 } else { (least.wrapping_add(allowed) as u32) << 1 } | u32::from(may_keep);
        }
    }

    /// Picks each pixel's colour and codes it. With `OVERLAY`, a pixel that keeps its colour is left clear.
    #[inline(always)]
    fn code<const OVERLAY: bool>(
        &self,
        palette: &Palette,
        search: usize,
        coder: &mut Coder,
        at: usize,
        shown: &mut [Ink],
    ) {
        let len = shown.len();
        let (nearest, opening, leeway) =
            (&self.nearest[at..][..len], &self.opening[at..][..len], &self.leeway[at..][..len]);
        let mut state = coder.state;
        for x in 0..len {
            let (string, before, keep) = (state.string, shown[x], if OVERLAY { CLEAR } else { index_of(shown[x]) });
            let kept = if OVERLAY { coder.with_clear(string) } else { coder.with(string, keep) };
            let (kept, best) = (kept & (leeway[x] & MAY_KEEP).wrapping_neg(), coder.with(string, index_of(nearest[x])));
            let (mut code, mut ink) = select_unpredictable(kept != 0, (kept, before), (best, nearest[x]));
            if search > 0 && code == 0 {
                let (target, mut most) =
                    (Tone([0, 1, 2].map(|axis| self.target[axis][at + x])), (leeway[x] >> 1) as i32);
                for (index, other) in coder.continuations(string).take(search) {
                    let error = target.distance(palette.tones[usize::from(index)]);
                    (most, code, ink) = select_unpredictable(
                        error < most,
                        (error, other, palette.inks[usize::from(index)]),
                        (most, code, ink),
                    );
                }
            }
            let opens = select_unpredictable(opening[x] == before, keep, index_of(opening[x]));
            if search > 0 && code == 0 {
                coder.list(state, opens);
            }
            (state, shown[x]) = (coder.step(state, code, opens), select_unpredictable(code == 0, opening[x], ink));
        }
        coder.state = state;
    }

    /// Records what the pixels from `at` on get wrong, but for those that had no choice.
    #[inline(always)]
    fn settle(&mut self, at: usize, shown: &[Ink]) {
        let len = shown.len();
        let ([l, a, b], [wrong_l, wrong_a, wrong_b]) =
            (parts(&self.target, at, len), parts_mut(&mut self.errors, at + 1, len));
        let leeway = &self.leeway[at..][..len];
        for x in 0..len {
            let (Tone(shown), chose) = (Tone::of(shown[x]), -i32::from(leeway[x] > MAY_KEEP));
            wrong_l[x] = l[x].wrapping_sub(shown[0]) & chose;
            wrong_a[x] = a[x].wrapping_sub(shown[1]) & chose;
            wrong_b[x] = b[x].wrapping_sub(shown[2]) & chose;
        }
    }
}

// These spell the three out: through `array::map` the vectoriser loses sight of the lengths.
#[inline(always)]
fn parts([l, a, b]: &[Vec<i32>; 3], at: usize, len: usize) -> [&[i32]; 3] {
    [&l[at..][..len], &a[at..][..len], &b[at..][..len]]
}

#[inline(always)]
fn parts_mut([l, a, b]: &mut [Vec<i32>; 3], at: usize, len: usize) -> [&mut [i32]; 3] {
    [&mut l[at..][..len], &mut a[at..][..len], &mut b[at..][..len]]
}

/// Along one `axis`, what each pixel is plus what the three above it got wrong.
#[inline(always)]
fn owe(target: &mut [i32], errors: &[i32], drawn: &[Pixel], axis: impl Fn(Tone) -> i32) {
    let above = errors.iter().zip(&errors[1..]).zip(&errors[2..]);
    for ((target, &pixel), ((left, middle), right)) in target.iter_mut().zip(drawn).zip(above) {
        let owed = left.wrapping_add(middle << 1).wrapping_add(*right).wrapping_mul(DIFFUSED).wrapping_add(32) >> 6;
        *target = axis(Tone::of(pixel)).wrapping_add(owed.clamp(-MOST_OWED, MOST_OWED));
    }
}

/// Dithers whole rows of `width` pixels, with no regard to their cost.
pub fn dither(palette: &Palette, pixels: &[Pixel], width: usize, inks: &mut [Ink]) {
    let mut row = Row::default();
    row.start(width);
    for (pixels, inks) in pixels.chunks(width).zip(inks.chunks_mut(width)) {
        simd::vectorised(
            #[inline(always)]
            || {
                row.aim(palette, 0, pixels);
                for (x, &pixel) in pixels.iter().enumerate() {
                    (inks[x], row.leeway[x]) = if pixel == 0 { (0, 0) } else { (row.nearest[x], u32::MAX) };
                }
                row.settle(0, inks);
            },
        );
    }
}

impl Band {
    pub fn new(common: &Common, rows: Range<usize>) -> Self {
        let pixels = rows.start * common.calm.size.width..rows.end * common.calm.size.width;
        Self {
            rows,
            shown: common.calm_inks.pixels[pixels.clone()].to_vec(),
            last: common.calm.pixels[pixels].to_vec(),
            blank: None,
        }
    }

    /// Codes the band of the next frame, and tells whether it differs from the last. With
    /// `OVERLAY`, the last frame shows through the pixels that are left clear.
    pub fn code<const OVERLAY: bool>(
        &mut self,
        common: &Common,
        loss: Loss,
        drawn: &[Pixel],
        scratch: &mut Scratch,
    ) -> (Bits, bool) {
        let changed = drawn != self.last;
        if let Some(blank) = self.blank.as_ref().filter(|_| OVERLAY && !changed) {
            return (blank.clone(), false);
        }
        let width = common.calm.size.width;
        scratch.row.start(width);
        let rows = drawn.chunks(width).zip(self.shown.chunks_mut(width).zip(self.last.chunks(width)));
        for (y, (drawn, (shown, last))) in self.rows.clone().zip(rows) {
            simd::vectorised(
                #[inline(always)]
                || code_row::<OVERLAY>(common, loss, scratch, y, [drawn, last], shown),
            );
        }
        self.last.copy_from_slice(drawn);
        let bits = scratch.coder.finish();
        if OVERLAY && !changed {
            self.blank = Some(bits.clone());
        }
        (bits, changed)
    }
}

#[inline(always)]
fn code_row<const OVERLAY: bool>(
    common: &Common,
    loss: Loss,
    scratch: &mut Scratch,
    y: usize,
    [drawn, last]: [&[Pixel]; 2],
    shown: &mut [Ink],
) {
    let (Scratch { row, coder }, width) = (scratch, drawn.len());
    let is_still = |at: usize| OVERLAY && drawn[at..(at + RUN).min(width)] == last[at..(at + RUN).min(width)];
    let mut at = 0;
    while at < width {
        let still = is_still(at);
        let end = (at + RUN..width).step_by(RUN).find(|&at| is_still(at) != still).unwrap_or(width);
        if still {
            coder.clear_run(end - at);
            row.errors.iter_mut().for_each(|errors| errors[at + 1..end + 1].fill(0));
        } else {
            let (calm, calm_inks, masking) =
                (&common.calm.row(y)[at..], &common.calm_inks.row(y)[at..], &common.masking.row(y)[at..]);
            let span = Span { at, drawn: &drawn[at..end], last: &last[at..], calm, calm_inks, masking };
            row.aim(&common.palette, at, span.drawn);
            row.weigh(&span, &shown[at..], loss.tolerance);
            match loss.search {
                0 => row.code::<OVERLAY>(&common.palette, 0, coder, at, &mut shown[at..end]),
                search => row.code::<OVERLAY>(&common.palette, search, coder, at, &mut shown[at..end]),
            }
            row.settle(at, &shown[at..end]);
        }
        at = end;
    }
}
