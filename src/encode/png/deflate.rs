//! Deflate (RFC 1951) for filtered rows of rippled pictures.
//!
//! Such rows hold no repeats worth finding but runs of zeros, so all the gain is in a Huffman code
//! fitted to the data. General compressors either search for matches, or use a fixed code that
//! loses a tenth. Each piece stands alone and ends on a byte, so bands compress in parallel.

use fearless_simd::prelude::*;

use super::huffman::{Code, LONGEST, SYMBOLS, Tables};

const END: usize = 256;
/// Bytes that are tested together for being zero, and the groups of them that are coded at a time.
const GROUP: usize = 16;
const BATCH: usize = 16;
/// The code is fitted to one group in this many.
const SAMPLING: usize = 13;
const LONGEST_MATCH: usize = 258;

/// Writes the highest bit first, as Huffman codes go. Deflate fills a byte from its lowest, so each is
/// turned round at the end.
struct Writer<'a> {
    out: &'a mut [u8],
    at: usize,
    pending: u64,
    count: u32,
}

impl Writer<'_> {
    /// `len` is at most 56.
    #[inline(always)]
    fn put(&mut self, (bits, len): (u64, u32)) {
        (self.pending, self.count) = (self.pending << len | bits, self.count + len);
        self.out[self.at..self.at + 8].copy_from_slice(&self.pending.rotate_right(self.count).to_be_bytes());
        (self.at, self.count) = (self.at + self.count as usize / 8, self.count % 8);
    }

    /// A plain number, whose lowest bit goes first.
    #[inline(always)]
    fn number(&mut self, value: u32, len: u32) {
        self.put((u64::from(value.reverse_bits()) >> (32 - len), len));
    }

    /// At least `GROUP` zeros: one literal, then copies of the byte before.
    #[inline(always)]
    fn zeros(&mut self, code: &Code, count: usize) {
        self.put(code.of(0));
        let mut left = count - 1;
        while left >= 3 {
            let len = left.min(LONGEST_MATCH);
            let (symbol, extra, extra_len) = length_symbol(len);
            self.put(code.of(symbol));
            // The distance of 1 is the single zero bit after the extra bits.
            self.number(extra, extra_len + 1);
            left -= len;
        }
        for _ in 0..left {
            self.put(code.of(0));
        }
    }
}

/// With its extra bits, and their number.
fn length_symbol(len: usize) -> (usize, u32, u32) {
    let over = len as u32 - 3;
    let extra = (over | 4).ilog2() - 2;
    match len {
        LONGEST_MATCH => (SYMBOLS - 1, 0, 0),
        _ => (END + 1 + (4 * extra + (over >> extra)) as usize, over & ((1 << extra) - 1), extra),
    }
}

fn weights(groups: &[[u8; GROUP]]) -> [u32; SYMBOLS] {
    let (mut literals, mut weights) = ([[0; 256]; 4], [0; SYMBOLS]);
    let mut flat = 0;
    for group in groups.iter().step_by(SAMPLING) {
        if *group == [0; GROUP] {
            flat += 1;
        } else {
            // Separate tables keep equal neighbours from waiting on one counter.
            group.iter().enumerate().for_each(|(i, &byte)| literals[i % 4][usize::from(byte)] += 1);
        }
    }
    (0..256).for_each(|byte| weights[byte] = literals.iter().map(|table| table[byte]).sum());
    weights[0] += flat / 8;
    weights[END + 1..].fill(flat / 64);
    weights[SYMBOLS - 1] = flat / 16;
    weights
}

/// Compresses `data` as blocks that are not the last, into the start of `out`. Returns their length.
#[inline(always)]
pub fn compress<S: Simd>(simd: S, data: &[u8], out: &mut Vec<u8>) -> usize {
    out.resize(out.len().max(data.len() * usize::from(LONGEST) / 8 + 256), 0);
    let (code, mut writer) = (Code::fit(&weights(data.as_chunks().0)), Writer { out, at: 0, pending: 0, count: 0 });
    // A dynamic block of all 286 codes and two distances, whose lengths are plain 4-bit numbers.
    writer.number(0b100 | 29 << 3 | 1 << 8 | 15 << 13, 17);
    for index in 0..19 {
        writer.number(if index < 3 { 0 } else { 4 }, 3);
    }
    for &len in code.lengths.iter().chain(&[1, 1]) {
        writer.put((len.into(), 4));
    }

    let ((batches, tail), tables, lanes) =
        (data.as_chunks::<{ GROUP * BATCH }>(), Tables::new(simd, &code), S::u8s::LEN);
    let (mut zeros, mut bits, mut lengths) = (0, [[0; 4]; BATCH], [[0; 4]; BATCH]);
    for batch in batches {
        if batch.iter().fold(0, |any, byte| any | byte) == 0 {
            zeros += batch.len();
            continue;
        }
        for at in (0..batch.len() / lanes).map(|vector| vector * lanes) {
            let fours = at / 4..(at + lanes) / 4;
            let (bits, lengths) = (&mut bits.as_flattened_mut()[fours.clone()], &mut lengths.as_flattened_mut()[fours]);
            tables.code(S::u8s::from_slice(simd, &batch[at..][..lanes]), bits, lengths);
        }
        for (group, (bits, lengths)) in batch.as_chunks::<GROUP>().0.iter().zip(bits.iter().zip(&lengths)) {
            if *group == [0; GROUP] {
                zeros += GROUP;
                continue;
            }
            if zeros > 0 {
                writer.zeros(&code, std::mem::take(&mut zeros));
            }
            for (a, b) in [(0, 1), (2, 3)] {
                if lengths[a] + lengths[b] <= 56 {
                    writer.put((bits[a] << lengths[b] | bits[b], lengths[a] + lengths[b]));
                } else {
                    writer.put((bits[a], lengths[a]));
                    writer.put((bits[b], lengths[b]));
                }
            }
        }
    }
    if zeros > 0 {
        writer.zeros(&code, zeros);
    }
    for &byte in tail {
        writer.put(code.of(byte.into()));
    }
    writer.put(code.of(END));
    // An empty stored block brings the stream to a whole byte.
    writer.number(0, 3);
    writer.number(0, (8 - writer.count) % 8);
    writer.number(0xffff_0000, 32);
    writer.out[..writer.at].iter_mut().for_each(|byte| *byte = byte.reverse_bits());
    writer.at
}

/// What comes before the first piece of a zlib stream.
pub const HEADER: [u8; 2] = [0x78, 0x01];

/// What comes after the last: an empty final block, and the Adler-32 of all the data, put together
/// from that of each piece and its length.
pub fn trailer(pieces: impl IntoIterator<Item = (u32, usize)>) -> [u8; 6] {
    const MODULUS: u64 = 65_521;
    let (mut sum, mut sums) = (1, 0);
    for (adler, len) in pieces {
        sums = (sums + u64::from(adler >> 16) + len as u64 % MODULUS * (sum + MODULUS - 1)) % MODULUS;
        sum = (sum + u64::from(adler & 0xffff) + MODULUS - 1) % MODULUS;
    }
    let [a, b, c, d] = ((sums << 16 | sum) as u32).to_be_bytes();
    [0x03, 0x00, a, b, c, d]
}
