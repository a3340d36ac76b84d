//! Picking each pixel's colour and coding it.
//!
//! Dithering, frame differences and lossy LZW are one decision: of the colours that are near enough,
//! take one that the dictionary gives for free. Each lookup has to wait for the one before, so several
//! bands go through the loop side by side. They have a dictionary each, and do not affect one another.

use std::hint::select_unpredictable;
use std::ops::Range;

use bytemuck::Zeroable;

use super::bits::Bits;
use super::lzw::{CODES, Dictionary, Key, NOTHING, State, key};
use super::palette::{CLEAR, Ink, Palette, index_of};
use super::row::{MAY_KEEP, Row};
use super::tone::{LEVEL, Tone};
use crate::math::simd;

/// The most bands that are coded side by side.
pub const LANES: usize = 4;
/// The pixels of a row that are coded at a time.
const PIECE: usize = 256;

/// How hard to save bytes.
#[derive(Clone, Copy)]
pub struct Loss {
    /// How much more squared error than the best colour's is worth saving a code, in a smooth sky.
    pub tolerance: i32,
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

/// All that the loop needs of one band, at fixed distances, so that one register reaches every band's.
#[derive(Zeroable)]
struct Lane {
    dictionary: Dictionary,
    /// For each pixel of a piece: keeping what it shows, its nearest colour, and the one to begin a string with.
    keep: [Key; PIECE],
    nearest: [Key; PIECE],
    opening: [Key; PIECE],
    /// The code that keeping gave, and the one that was taken.
    kept: [u32; PIECE],
    taken: [u32; PIECE],
}

/// A row of one band, and what its pixels show.
pub type Line<'a> = (&'a mut Row, &'a mut [Ink]);

pub struct Chooser {
    lanes: Box<[Lane; LANES]>,
    states: [State; LANES],
    bits: [Bits; LANES],
}

impl Default for Chooser {
    fn default() -> Self {
        Self { lanes: bytemuck::zeroed_box(), states: [State::START; LANES], bits: Default::default() }
    }
}

impl Lane {
    #[inline(always)]
    fn offer(&mut self, overlay: bool, row: &Row, at: usize, shown: &[Ink]) {
        let len = shown.len().min(PIECE);
        let (nearest, opening, leeway) =
            (&row.nearest[at..][..len], &row.opening[at..][..len], &row.leeway[at..][..len]);
        for x in 0..len {
            let (keep, other) = (key(if overlay { CLEAR } else { index_of(shown[x]) }), key(index_of(opening[x])));
            self.keep[x] = if leeway[x] & MAY_KEEP != 0 { keep } else { NOTHING };
            self.nearest[x] = key(index_of(nearest[x]));
            self.opening[x] = if opening[x] == shown[x] { keep } else { other };
        }
    }

    #[inline(always)]
    fn show(&self, row: &Row, at: usize, shown: &mut [Ink]) {
        let len = shown.len().min(PIECE);
        let (nearest, opening) = (&row.nearest[at..][..len], &row.opening[at..][..len]);
        for x in 0..len {
            let (nearest, opening) = (nearest[x], opening[x]);
            let new = if self.taken[x] < CODES { nearest } else { opening };
            shown[x] = if self.kept[x] < CODES { shown[x] } else { new };
        }
    }
}

impl Chooser {
    /// Codes one row of each of the first bands. With `overlay`, a pixel that keeps its colour is left clear.
    pub fn code(&mut self, palette: &Palette, loss: Loss, overlay: bool, lines: &mut [Line]) {
        let width = lines[0].1.len();
        for at in (0..width).step_by(PIECE) {
            for (lane, (row, shown)) in self.lanes.iter_mut().zip(&*lines) {
                simd::vectorised(
                    #[inline(always)]
                    || lane.offer(overlay, row, at, &shown[at..]),
                );
            }
            let run = match (loss.search, lines.len()) {
                (0, 1) => Self::run::<1, false>,
                (0, 2) => Self::run::<2, false>,
                (0, 3) => Self::run::<3, false>,
                (0, _) => Self::run::<LANES, false>,
                _ => Self::run::<LANES, true>,
            };
            run(self, palette, loss.search, lines, at..width.min(at + PIECE));
            for (lane, (row, shown)) in self.lanes.iter().zip(&mut *lines) {
                simd::vectorised(
                    #[inline(always)]
                    || lane.show(row, at, &mut shown[at..]),
                );
            }
        }
    }

    fn run<const N: usize, const SEARCH: bool>(
        &mut self,
        palette: &Palette,
        search: usize,
        lines: &mut [Line],
        piece: Range<usize>,
    ) {
        let (lanes, mut states) = (&mut *self.lanes, self.states);
        for x in 0..piece.len().min(PIECE) {
            for index in 0..if SEARCH { lines.len().min(N) } else { N } {
                let (lane, state) = (&mut lanes[index], states[index]);
                let kept = lane.dictionary.find(state, lane.keep[x]);
                let mut taken = select_unpredictable(kept < CODES, kept, lane.dictionary.find(state, lane.nearest[x]));
                if SEARCH && taken >= CODES {
                    taken = other_colour(&lane.dictionary, state, palette, search, lines[index].0, piece.start + x);
                    if taken >= CODES {
                        lane.dictionary.list(state, lane.opening[x]);
                    }
                }
                (lane.kept[x], lane.taken[x]) = (kept, taken);
                states[index] = lane.dictionary.step(state, taken, lane.opening[x], &mut self.bits[index]);
            }
        }
        self.states = states;
    }

    /// Ends the band in `lane`, which has at least one pixel, and is ready for another.
    pub fn finish(&mut self, lane: usize) -> Bits {
        let state = std::mem::replace(&mut self.states[lane], State::START);
        self.lanes[lane].dictionary.finish(state, &mut self.bits[lane]);
        self.bits[lane].take()
    }
}

/// Of the first `search` colours that make the string longer, makes the best that is near enough the
/// nearest of pixel `x`, and gives its code.
#[inline(always)]
fn other_colour(
    dictionary: &Dictionary,
    state: State,
    palette: &Palette,
    search: usize,
    row: &mut Row,
    x: usize,
) -> u32 {
    let target = Tone([0, 1, 2].map(|axis| row.target[axis][x]));
    let mut best = ((row.leeway[x] >> 1) as i32, CODES, CLEAR);
    for (index, code) in dictionary.continuations(state).take(search) {
        let error = target.distance(palette.tones[usize::from(index)]);
        best = select_unpredictable(error < best.0, (error, code, index), best);
    }
    row.nearest[x] = palette.inks[usize::from(best.2)];
    best.1
}
