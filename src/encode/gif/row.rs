//! What each pixel of a row should show, and what it may show instead.
//!
//! Whatever a pixel gets wrong is owed by the three below it. Nothing is owed sideways, so all of this
//! runs on whole vectors. A pixel changes only when what it shows is no longer near enough, so the
//! dither stays put. Where the water is calm it shows exactly the dithered calm picture, so a ripple
//! leaves no trail.

use super::palette::{Ink, Palette};
use super::tone::{LEVEL, Tone};
use crate::math::simd;
use crate::raster::Pixel;

/// Sixteenths of a pixel's error that are passed on. More is smoother, and costs bytes.
const DIFFUSED: i32 = 11;
const MOST_OWED: i32 = 24 * LEVEL;

/// The pixel may keep what it shows, if that makes the string longer.
pub const MAY_KEEP: u32 = 1;

/// One row's working values, a number for each pixel.
#[derive(Default)]
pub struct Row {
    /// What the row above got wrong, with a spare at each end, and what this row should show.
    errors: [Vec<i32>; 3],
    pub target: [Vec<i32>; 3],
    /// The nearest colour, and the one to begin a new string with.
    pub nearest: Vec<Ink>,
    pub opening: Vec<Ink>,
    /// The most error that any other colour may have, doubled, and `MAY_KEEP`.
    pub leeway: Vec<u32>,
}

/// The part of a row that one pass works on.
pub struct Span<'a> {
    pub at: usize,
    pub drawn: &'a [Pixel],
    pub last: &'a [Pixel],
    pub calm: &'a [Pixel],
    pub calm_inks: &'a [Ink],
    pub masking: &'a [u8],
}

impl Row {
    pub fn start(&mut self, width: usize) {
        for errors in &mut self.errors {
            errors.clear();
            errors.resize(width + 2, 0);
        }
        self.target.iter_mut().for_each(|values| values.resize(width, 0));
        [&mut self.nearest, &mut self.opening, &mut self.leeway].into_iter().for_each(|values| values.resize(width, 0));
    }

    /// Finds the targets of the pixels `drawn`, from `at` on, and their nearest colours.
    #[inline(always)]
    pub fn aim(&mut self, palette: &Palette, at: usize, drawn: &[Pixel]) {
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
    pub fn weigh(&mut self, span: &Span, shown: &[Ink], tolerance: i32) {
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

    /// The pixels from `at` on have not changed, and keep what they show.
    #[inline(always)]
    pub fn hold(&mut self, at: usize, shown: &[Ink]) {
        self.nearest[at..][..shown.len()].copy_from_slice(shown);
        self.opening[at..][..shown.len()].copy_from_slice(shown);
        self.leeway[at..][..shown.len()].fill(MAY_KEEP);
    }

    /// Records what the pixels get wrong, but for those that had no choice.
    #[inline(always)]
    pub fn settle(&mut self, shown: &[Ink]) {
        let len = shown.len();
        let ([l, a, b], [wrong_l, wrong_a, wrong_b]) =
            (parts(&self.target, 0, len), parts_mut(&mut self.errors, 1, len));
        let leeway = &self.leeway[..len];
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
                row.settle(inks);
            },
        );
    }
}
