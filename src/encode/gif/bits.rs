//! GIF's codes as bits, the lowest first.

#[derive(Default, Clone)]
pub struct Bits {
    words: Vec<u64>,
    pending: u64,
    count: u32,
}

impl Bits {
    #[inline(always)]
    pub fn push(&mut self, value: u64, width: u32) {
        self.pending |= value << self.count;
        if self.count + width >= 64 {
            self.words.push(self.pending);
            self.pending = value >> 1 >> (63 - self.count);
        }
        self.count = (self.count + width) % 64;
    }

    pub fn append(&mut self, other: &Self) {
        other.words.iter().for_each(|&word| self.push(word, 64));
        self.push(other.pending, other.count);
    }

    /// In bytes.
    pub fn len(&self) -> usize {
        8 * self.words.len() + self.count.div_ceil(8) as usize
    }

    /// Leaves room for about as many again.
    pub fn take(&mut self) -> Self {
        let words = Vec::with_capacity(self.words.len() * 9 / 8);
        std::mem::replace(self, Self { words, ..Self::default() })
    }

    pub fn clear(&mut self) {
        self.words.clear();
        (self.pending, self.count) = (0, 0);
    }

    /// Nothing may be pushed after this, until they are cleared.
    pub fn bytes(&mut self) -> &[u8] {
        let len = self.len();
        self.words.push(self.pending);
        &bytemuck::cast_slice(&self.words)[..len]
    }
}
