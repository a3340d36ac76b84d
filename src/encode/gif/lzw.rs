//! GIF's LZW, laid open so that the pixels can be chosen to suit the dictionary.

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

/// Code 0 is no longer string's, so it means "none" wherever one is looked for.
struct Dictionary {
    /// A string's last index above its code, at a place that its parent and that index give.
    places: [u32; PLACES],
    cleared: [u16; CODES as usize],
    families: [Family; CODES as usize],
}

pub struct Coder {
    dictionary: Box<Dictionary>,
    next: u32,
    width: u32,
    /// The string matched so far; `RESET`, which has no children, before the first pixel.
    pub string: u32,
    bits: Bits,
}

impl Default for Coder {
    fn default() -> Self {
        let dictionary = Box::new(Dictionary { places: [0; _], cleared: [0; _], families: [Family::default(); _] });
        Self { dictionary, next: END + 1, width: NARROWEST, string: RESET, bits: Bits::default() }
    }
}

#[inline(always)]
fn place(string: u32, index: u8) -> usize {
    (string ^ u32::from(index).wrapping_mul(0x9e37_79b1) >> 18) as usize % PLACES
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
        std::hint::select_unpredictable(found < CODES, found, 0)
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

    /// Writes `string`, and returns the string that is only `index`. With `list`, which must be the
    /// same all through a band, the two are remembered for [`Coder::continuations`].
    #[inline(always)]
    pub fn restart(&mut self, string: u32, index: u8, list: bool) -> u32 {
        if string != RESET {
            let Dictionary { places, cleared, families } = &mut *self.dictionary;
            places[place(string, index)] = u32::from(index) << 12 | self.next;
            let cleared = &mut cleared[slot(string)];
            *cleared = std::hint::select_unpredictable(index == CLEAR, self.next as u16, *cleared);
            if list && index != CLEAR {
                let sibling = std::mem::replace(&mut families[slot(string)].child, self.next as u16);
                families[slot(self.next)] = Family { child: 0, sibling, last: index };
            }
            self.emit(string);
            if self.next == CODES {
                self.reset();
            }
        }
        index.into()
    }

    #[inline(always)]
    fn emit(&mut self, string: u32) {
        self.bits.push(string, self.width);
        self.width += u32::from(self.next == 1 << self.width);
        self.next += 1;
    }

    #[cold]
    fn reset(&mut self) {
        self.bits.push(RESET, self.width);
        let Dictionary { places, cleared, families } = &mut *self.dictionary;
        places.fill(0);
        cleared.fill(0);
        families.fill(Family::default());
        (self.next, self.width) = (END + 1, NARROWEST);
    }

    /// Takes `count` clear pixels.
    #[inline(always)]
    pub fn clear_run(&mut self, count: usize) {
        let mut string = self.string;
        for _ in 0..count {
            string = match self.with_clear(string) {
                0 => self.restart(string, CLEAR, false),
                longer => longer,
            };
        }
        self.string = string;
    }

    /// Ends a band of at least one pixel, and is ready for another.
    pub fn finish(&mut self) -> Bits {
        let string = std::mem::replace(&mut self.string, RESET);
        self.emit(string);
        self.reset();
        let bytes = Vec::with_capacity(self.bits.bytes.len() * 9 / 8);
        std::mem::replace(&mut self.bits, Bits { bytes, ..Bits::default() })
    }
}
