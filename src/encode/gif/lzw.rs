//! GIF's LZW, laid open so that the pixels can be chosen to suit the dictionary.

use std::hint::select_unpredictable;

use super::palette::CLEAR;

const RESET: u32 = 256;
const END: u32 = 257;
const CODES: u32 = 4096;
/// Places in the hash table. Of two strings with one place the older is forgotten, which is rare.
const PLACES: usize = 1 << 14;
const NARROWEST: u32 = 9;

/// Bits, the lowest first.
#[derive(Default, Clone)]
pub struct Bits {
    bytes: Vec<u8>,
    pending: u64,
    count: u32,
}

impl Bits {
    /// `width` is at most 32.
    #[inline(always)]
    fn push(&mut self, value: u32, width: u32) {
        self.pending |= u64::from(value) << self.count;
        self.count += width;
        if self.count >= 32 {
            self.bytes.extend_from_slice(&(self.pending as u32).to_le_bytes());
            (self.pending, self.count) = (self.pending >> 32, self.count - 32);
        }
    }

    pub fn len(&self) -> usize {
        self.bytes.len() + self.count.div_ceil(8) as usize
    }
}

/// The data of one image, from the codes of its bands. Each band ends by resetting the dictionary,
/// so none depends on another.
pub fn join<'a>(bands: impl Iterator<Item = &'a Bits> + Clone) -> Vec<u8> {
    let mut all = Bits {
        bytes: Vec::with_capacity(bands.clone().map(|band| band.bytes.len() + 4).sum::<usize>() + 8),
        ..Bits::default()
    };
    all.bytes.push(8);
    all.push(RESET, NARROWEST);
    for band in bands {
        band.bytes.as_chunks().0.iter().for_each(|&word| all.push(u32::from_le_bytes(word), 32));
        all.push(band.pending as u32, band.count);
    }
    all.push(END, NARROWEST);
    all.bytes.extend_from_slice(&all.pending.to_le_bytes()[..all.count.div_ceil(8) as usize]);
    all.bytes
}

/// The strings that are one string and a colour: the newest of them, and for each the next older.
#[derive(Clone, Copy, Default)]
struct Family {
    child: u16,
    sibling: u16,
    last: u8,
}

/// Code 0 is no longer string's, so it means "none" wherever one is looked for. Each table has a
/// spare place at its end, where a step that adds nothing can write.
struct Dictionary {
    /// A string's last index above its code, at a place that its parent and that index give.
    places: [u32; PLACES + 1],
    cleared: [u16; CODES as usize + 1],
    families: [Family; CODES as usize],
    /// The code that was written as each one was made. They are packed into bits later, all at once.
    written: [u16; CODES as usize],
}

/// How far the coder has come. It is apart from the dictionary so that a loop can keep it in registers.
#[derive(Clone, Copy)]
pub struct State {
    /// The string matched so far.
    pub string: u32,
    next: u32,
}

/// Before a band's first pixel. `RESET` has no children, so that pixel ends it; what is then written
/// lies before the first code, and is never packed.
const START: State = State { string: RESET, next: END };

pub struct Coder {
    dictionary: Box<Dictionary>,
    pub state: State,
    bits: Bits,
}

impl Default for Coder {
    fn default() -> Self {
        let dictionary =
            Box::new(Dictionary { places: [0; _], cleared: [0; _], families: [Family::default(); _], written: [0; _] });
        Self { dictionary, state: START, bits: Bits::default() }
    }
}

#[inline(always)]
fn place(string: u32, index: u8) -> usize {
    (string ^ u32::from(index).wrapping_mul(0x9e37_79b1) >> (32 - PLACES.ilog2())) as usize % PLACES
}

#[inline(always)]
fn slot(code: u32) -> usize {
    (code % CODES) as usize
}

impl Coder {
    /// The code of `string` and `index`, or 0.
    #[inline(always)]
    pub fn with(&self, string: u32, index: u8) -> u32 {
        let found = self.dictionary.places[place(string, index)] ^ u32::from(index) << 12;
        select_unpredictable(found < CODES, found, 0)
    }

    /// The same for `CLEAR`, which is asked for most and never forgotten.
    #[inline(always)]
    pub fn with_clear(&self, string: u32) -> u32 {
        self.dictionary.cleared[slot(string)].into()
    }

    /// Each colour that has been listed after `string`, newest first, and the code of the two.
    #[inline(always)]
    pub fn continuations(&self, string: u32) -> impl Iterator<Item = (u8, u32)> {
        let mut code = self.dictionary.families[slot(string)].child;
        std::iter::from_fn(move || {
            let this = Some(u32::from(code)).filter(|&code| code != 0)?;
            let family = self.dictionary.families[slot(this)];
            code = family.sibling;
            Some((family.last, this))
        })
    }

    /// Remembers for [`Coder::continuations`] that the next step ends the string with `index`.
    #[inline(always)]
    pub fn list(&mut self, state: State, index: u8) {
        if index != CLEAR {
            let families = &mut self.dictionary.families;
            let sibling = std::mem::replace(&mut families[slot(state.string)].child, state.next as u16);
            families[slot(state.next)] = Family { child: 0, sibling, last: index };
        }
    }

    /// Takes one pixel: by the code `longer` or, if that is 0, by ending the string and beginning
    /// another with `index`. Which of the two cannot be predicted, so neither is a branch.
    #[inline(always)]
    pub fn step(&mut self, State { string, next }: State, longer: u32, index: u8) -> State {
        let (Dictionary { places, cleared, written, .. }, ends) = (&mut *self.dictionary, longer == 0);
        written[slot(next)] = string as u16;
        places[select_unpredictable(ends, place(string, index), PLACES)] = u32::from(index) << 12 | next;
        cleared[select_unpredictable(ends & (index == CLEAR), slot(string), CODES as usize)] = next as u16;
        let (string, next) = (select_unpredictable(ends, index.into(), longer), next + u32::from(ends));
        State { string, next: if next == CODES { self.reset(next) } else { next } }
    }

    /// Packs the codes before `next`, and empties the dictionary. Returns its first free code.
    #[cold]
    fn reset(&mut self, next: u32) -> u32 {
        let Dictionary { places, cleared, families, written } = &mut *self.dictionary;
        // The decoder's codes are as wide as the last one that it has made.
        let width = |next: u32| (next - 1).ilog2() + 1;
        (END + 1..next).for_each(|made| self.bits.push(written[slot(made)].into(), width(made)));
        self.bits.push(RESET, width(next));
        places.fill(0);
        cleared.fill(0);
        families.fill(Family::default());
        END + 1
    }

    /// Takes `count` clear pixels.
    #[inline(always)]
    pub fn clear_run(&mut self, count: usize) {
        let mut state = self.state;
        for _ in 0..count {
            match self.with_clear(state.string) {
                0 => state = self.step(state, 0, CLEAR),
                longer => state.string = longer,
            }
        }
        self.state = state;
    }

    /// Ends a band of at least one pixel, and is ready for another.
    pub fn finish(&mut self) -> Bits {
        let State { string, next } = std::mem::replace(&mut self.state, START);
        self.dictionary.written[slot(next)] = string as u16;
        self.reset(next + 1);
        let bytes = Vec::with_capacity(self.bits.bytes.len() * 9 / 8);
        std::mem::replace(&mut self.bits, Bits { bytes, ..Bits::default() })
    }
}
