//! GIF's LZW, laid open so that the pixels can be chosen to suit the dictionary.

use super::palette::CLEAR;

const RESET: u16 = 256;
const END: u16 = 257;
const CODES: usize = 4096;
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
pub fn join<'a>(bands: impl IntoIterator<Item = &'a Bits>) -> Vec<u8> {
    let mut all = Bits { bytes: vec![8], ..Bits::default() };
    all.push(RESET.into(), NARROWEST);
    for band in bands {
        band.bytes.as_chunks().0.iter().for_each(|&word| all.push(u32::from_le_bytes(word), 32));
        all.push(band.pending as u32, band.count);
    }
    all.push(END.into(), NARROWEST);
    all.bytes.extend_from_slice(&all.pending.to_le_bytes()[..all.count.div_ceil(8) as usize]);
    all.bytes
}

/// A string in the dictionary. Code 0 is nobody's child, so it marks a missing link.
#[derive(Clone, Copy, Default)]
struct Entry {
    /// The string that is this one and `CLEAR`.
    cleared: u16,
    /// The first of those that are this one and a colour, and the next of the same parent.
    child: u16,
    sibling: u16,
    last: u8,
}

pub struct Coder {
    entries: Box<[Entry; CODES]>,
    next: usize,
    width: u32,
    /// The string matched so far; `RESET`, which has no children, before the first pixel.
    string: u16,
    bits: Bits,
}

impl Coder {
    pub fn new() -> Self {
        let entries = Box::new([Entry::default(); CODES]);
        Self { entries, next: usize::from(END) + 1, width: NARROWEST, string: RESET, bits: Bits::default() }
    }

    #[inline(always)]
    fn entry(&self, code: u16) -> Entry {
        self.entries[usize::from(code) % CODES]
    }

    /// The code of the string so far and `CLEAR`, if the dictionary has it.
    #[inline(always)]
    pub fn with_clear(&self) -> Option<u16> {
        Some(self.entry(self.string).cleared).filter(|&code| code != 0)
    }

    /// Each colour that the dictionary has after the string so far, and the code of the two.
    #[inline(always)]
    pub fn with_colours(&self) -> impl Iterator<Item = (u8, u16)> {
        let mut code = self.entry(self.string).child;
        std::iter::from_fn(move || {
            let (this, entry) = (Some(code).filter(|&code| code != 0)?, self.entry(code));
            code = entry.sibling;
            Some((entry.last, this))
        })
    }

    /// Takes one more pixel for free, by a code from `with_clear` or `with_colours`.
    #[inline(always)]
    pub fn extend(&mut self, code: u16) {
        self.string = code;
    }

    /// Writes the string so far and begins another with `index`.
    #[inline(always)]
    pub fn restart(&mut self, index: u8) {
        if self.string != RESET {
            if self.next < CODES {
                let parent = &mut self.entries[usize::from(self.string) % CODES];
                let link = if index == CLEAR { &mut parent.cleared } else { &mut parent.child };
                let sibling = std::mem::replace(link, self.next as u16);
                self.entries[self.next] = Entry { cleared: 0, child: 0, sibling, last: index };
            }
            self.emit();
            if self.next >= CODES + super::tone::knob(11) as usize {
                self.reset();
            }
        }
        self.string = index.into();
    }

    #[inline(always)]
    fn emit(&mut self) {
        self.bits.push(self.string.into(), self.width);
        self.width += u32::from(self.next == 1 << self.width && self.next < CODES);
        self.next += 1;
    }

    fn reset(&mut self) {
        self.bits.push(RESET.into(), self.width);
        self.entries[..usize::from(RESET)].fill(Entry::default());
        (self.next, self.width) = (usize::from(END) + 1, NARROWEST);
    }

    /// Takes `index` exactly.
    #[inline(always)]
    pub fn push(&mut self, index: u8) {
        let known = if index == CLEAR {
            self.with_clear()
        } else {
            self.with_colours().find(|(last, _)| *last == index).map(|(_, code)| code)
        };
        match known {
            Some(code) => self.extend(code),
            None => self.restart(index),
        }
    }

    /// Ends a band of at least one pixel.
    pub fn finish(mut self) -> Bits {
        self.emit();
        self.reset();
        self.bits
    }
}
