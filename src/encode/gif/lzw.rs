//! GIF's LZW, laid open so that the pixels can be chosen to suit the dictionary.

use std::hint::select_unpredictable;

use bytemuck::Zeroable;

use super::bits::Bits;
use super::palette::CLEAR;

const RESET: u32 = 256;
const END: u32 = 257;
/// A number from this on stands for no code.
pub const CODES: u32 = 4096;
const NARROWEST: u32 = 9;
/// The strings that end in one colour have a stretch of the table, which begins at one of this many
/// places. Of two strings with one place the older is forgotten. Only `CLEAR` has its stretch to itself.
const STARTS: u32 = 1 << 14;
const PLACES: usize = (STARTS + 2 * CODES) as usize;

/// The codes of a band of one clear pixel.
pub fn one_clear_pixel() -> Bits {
    let mut bits = Bits::default();
    [CLEAR.into(), RESET.into()].into_iter().for_each(|code| bits.push(code, NARROWEST));
    bits
}

/// The data of one image, from the codes of its bands, in `all`. Each band ends by resetting the
/// dictionary, so none depends on another.
pub fn join<'a, 'b>(bands: impl Iterator<Item = &'a Bits>, all: &'b mut Bits) -> &'b [u8] {
    all.clear();
    all.push(u64::from(NARROWEST - 1), 8);
    all.push(RESET.into(), NARROWEST);
    bands.for_each(|band| all.append(band));
    all.push(END.into(), NARROWEST);
    all.bytes()
}

/// A colour as the dictionary takes it: where its stretch begins, its index above that, and a top bit,
/// which an empty place lacks.
pub type Key = u32;

/// A key that is never found.
pub const NOTHING: Key = 1 << 30;

#[inline(always)]
pub fn key(index: u8) -> Key {
    let start =
        if index == CLEAR { 0 } else { CODES + (u32::from(index).wrapping_mul(0x9e37_79b1) >> (32 - STARTS.ilog2())) };
    1 << 31 | u32::from(index) << 16 | start
}

#[inline(always)]
fn index_in(key: Key) -> u8 {
    (key >> 16) as u8
}

/// The strings that are one string and a colour: the newest of them, and for each the next older, or 0.
#[derive(Clone, Copy, Zeroable)]
struct Family {
    child: u16,
    sibling: u16,
    last: u8,
}

#[derive(Zeroable)]
pub struct Dictionary {
    /// A string's code plus the key of its last colour. After `PLACES` comes a spare one, where a step
    /// that adds nothing writes; the rest only spare the lookups a test.
    places: [u32; PLACES.next_power_of_two()],
    families: [Family; CODES as usize],
    /// Whether there are any families.
    listed: bool,
    /// The code that was written as each one was made. They are packed into bits later, all at once.
    written: [u16; CODES as usize],
}

/// How far a band has come. It is apart from the dictionary so that a loop can keep it in registers.
#[derive(Clone, Copy)]
pub struct State {
    /// The string matched so far.
    string: u32,
    next: u32,
}

impl State {
    /// Before a band's first pixel. `RESET` has no children, so that pixel ends it; what is then written
    /// lies before the first code, and is never packed.
    pub const START: Self = Self { string: RESET, next: END };

    #[inline(always)]
    fn place(self, key: Key) -> usize {
        self.string.wrapping_add(key) as usize % PLACES.next_power_of_two()
    }
}

#[inline(always)]
fn slot(code: u32) -> usize {
    (code % CODES) as usize
}

impl Dictionary {
    /// The code of the string and one more colour, if there is one.
    #[inline(always)]
    pub fn find(&self, state: State, key: Key) -> u32 {
        self.places[state.place(key)].wrapping_sub(key)
    }

    /// Each colour that has been listed after the string, newest first, and the code of the two.
    #[inline(always)]
    pub fn continuations(&self, state: State) -> impl Iterator<Item = (u8, u32)> {
        let mut code = self.families[slot(state.string)].child;
        std::iter::from_fn(move || {
            let this = Some(u32::from(code)).filter(|&code| code != 0)?;
            let family = self.families[slot(this)];
            code = family.sibling;
            Some((family.last, this))
        })
    }

    /// Remembers for [`Dictionary::continuations`] that the next step ends the string with `key`.
    #[inline(always)]
    pub fn list(&mut self, state: State, key: Key) {
        if index_in(key) != CLEAR {
            let sibling = std::mem::replace(&mut self.families[slot(state.string)].child, state.next as u16);
            self.families[slot(state.next)] = Family { child: 0, sibling, last: index_in(key) };
            self.listed = true;
        }
    }

    /// Takes one pixel: by the code `longer` or, if that is none, by ending the string and beginning
    /// another with `key`. Which of the two cannot be predicted, so neither is a branch.
    #[inline(always)]
    pub fn step(&mut self, state: State, longer: u32, key: Key, bits: &mut Bits) -> State {
        let ends = longer >= CODES;
        self.written[slot(state.next)] = state.string as u16;
        self.places[select_unpredictable(ends, state.place(key), PLACES)] = key.wrapping_add(state.next);
        let (string, next) =
            (select_unpredictable(ends, index_in(key).into(), longer), state.next.wrapping_add(ends.into()));
        State { string, next: if next == CODES { self.reset(next, bits) } else { next } }
    }

    /// Packs the codes before `next`, and empties the dictionary. Returns its first free code.
    #[cold]
    fn reset(&mut self, next: u32, bits: &mut Bits) -> u32 {
        // The decoder's codes are as wide as the last one that it has made.
        let (width_at, mut made) = (|next: u32| (next - 1).ilog2() + 1, END + 1);
        while made < next {
            let (width, end) = (width_at(made), next.min((1 << width_at(made)) + 1));
            let joined = |codes: &[u16]| codes.iter().rev().fold(0, |joined, &code| joined << width | u64::from(code));
            let (fives, rest) = self.written[made as usize..end as usize].as_chunks::<5>();
            fives.iter().for_each(|five| bits.push(joined(five), 5 * width));
            bits.push(joined(rest), rest.len() as u32 * width);
            made = end;
        }
        bits.push(RESET.into(), width_at(next));
        self.places[..PLACES].fill(0);
        if std::mem::take(&mut self.listed) {
            self.families.fill(Family::zeroed());
        }
        END + 1
    }

    pub fn finish(&mut self, state: State, bits: &mut Bits) {
        self.written[slot(state.next)] = state.string as u16;
        self.reset(state.next + 1, bits);
    }
}
