//! Deflate (RFC 1951) for filtered rows of rippled pictures.
//!
//! Such rows hold no repeats worth finding but runs of zeros, so all the gain is in a Huffman code
//! fitted to the data. General compressors either search for matches, or use a fixed code that
//! loses a tenth. Each piece stands alone and ends on a byte, so bands compress in parallel.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// Literals, the end of a block, and lengths.
const SYMBOLS: usize = 286;
const END: usize = 256;
/// Four codes this long fit beside the up to seven bits that wait in a 64-bit word.
const LONGEST: u8 = 14;
/// Bytes that are tested together for being zero.
const GROUP: usize = 16;
/// The code is fitted to one group in this many.
const SAMPLING: usize = 7;
const LONGEST_MATCH: usize = 258;

/// A code's bits, in the order in which they are written, and their number.
#[derive(Clone, Copy, Default)]
struct Code {
    bits: u32,
    len: u32,
}

struct Writer<'a> {
    out: &'a mut [u8],
    at: usize,
    pending: u64,
    count: u32,
}

impl Writer<'_> {
    /// `len` is at most 56.
    #[inline(always)]
    fn put(&mut self, bits: u64, len: u32) {
        self.pending |= bits << self.count;
        self.count += len;
        self.out[self.at..][..8].copy_from_slice(&self.pending.to_le_bytes());
        self.at += self.count as usize / 8;
        (self.pending, self.count) = (self.pending >> (self.count & 56), self.count & 7);
    }

    #[inline(always)]
    fn code(&mut self, code: Code) {
        self.put(code.bits.into(), code.len);
    }

    /// At least `GROUP` zeros: one literal, then copies of the byte before.
    fn zeros(&mut self, codes: &[Code; SYMBOLS], count: usize) {
        self.code(codes[0]);
        let mut left = count - 1;
        while left >= 3 {
            let len = left.min(LONGEST_MATCH);
            let (symbol, extra) = length_symbol(len);
            self.code(codes[symbol]);
            // The distance of 1 is the single zero bit after the extra bits.
            self.put(extra.bits.into(), extra.len + 1);
            left -= len;
        }
        (0..left).for_each(|_| self.code(codes[0]));
    }
}

fn length_symbol(len: usize) -> (usize, Code) {
    let over = len as u32 - 3;
    let extra = (over | 4).ilog2() - 2;
    match len {
        LONGEST_MATCH => (SYMBOLS - 1, Code::default()),
        _ => (END + 1 + (4 * extra + (over >> extra)) as usize, Code { bits: over & ((1 << extra) - 1), len: extra }),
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

/// Huffman's lengths. Every symbol gets one, because only a sample was counted.
fn lengths(weights: &[u32; SYMBOLS]) -> [u8; SYMBOLS] {
    let mut floor = (weights.iter().sum::<u32>() >> LONGEST).max(1);
    loop {
        let mut heap: BinaryHeap<_> =
            weights.iter().enumerate().map(|(node, &weight)| Reverse((weight.max(floor), node))).collect();
        let (mut parents, mut next) = ([0; 2 * SYMBOLS - 1], SYMBOLS);
        while let (Some(Reverse(a)), Some(Reverse(b))) = (heap.pop(), heap.pop()) {
            (parents[a.1], parents[b.1]) = (next, next);
            heap.push(Reverse((a.0 + b.0, next)));
            next += 1;
        }
        let mut depths = [0; 2 * SYMBOLS - 1];
        (0..2 * SYMBOLS - 2).rev().for_each(|node| depths[node] = depths[parents[node]] + 1);
        if depths.iter().all(|&depth| depth <= LONGEST) {
            return std::array::from_fn(|symbol| depths[symbol]);
        }
        floor += floor.div_ceil(2);
    }
}

fn canonical(lengths: &[u8; SYMBOLS]) -> [Code; SYMBOLS] {
    let (mut codes, mut next) = ([Code::default(); SYMBOLS], 0u32);
    for len in 1..=u32::from(LONGEST) {
        for (code, _) in codes.iter_mut().zip(lengths).filter(|(_, own)| u32::from(**own) == len) {
            *code = Code { bits: next.reverse_bits() >> (32 - len), len };
            next += 1;
        }
        next <<= 1;
    }
    codes
}

/// Compresses `data` as blocks that are not the last, into the start of `out`. Returns their length.
#[inline(always)]
pub fn compress(data: &[u8], out: &mut Vec<u8>) -> usize {
    out.resize(out.len().max(data.len() * usize::from(LONGEST) / 8 + 256), 0);
    let (groups, tail) = data.as_chunks::<GROUP>();
    let lengths = lengths(&weights(groups));
    let (codes, mut writer) = (canonical(&lengths), Writer { out, at: 0, pending: 0, count: 0 });

    // A dynamic block of all 286 codes and two distances, whose lengths are plain 4-bit numbers.
    writer.put(0b100 | 29 << 3 | 1 << 8 | 15 << 13, 17);
    (0..19).for_each(|index| writer.put(if index < 3 { 0 } else { 4 }, 3));
    lengths.iter().chain(&[1, 1]).for_each(|len| writer.put((len.reverse_bits() >> 4).into(), 4));

    let mut zeros = 0;
    for group in groups {
        if *group == [0; GROUP] {
            zeros += GROUP;
            continue;
        }
        if zeros > 0 {
            writer.zeros(&codes, std::mem::take(&mut zeros));
        }
        for four in group.as_chunks::<4>().0 {
            let [a, b, c, d] = [0, 1, 2, 3].map(|i| codes[usize::from(four[i])]);
            let (first, second) = (a.bits | b.bits << a.len, c.bits | d.bits << c.len);
            writer.put(u64::from(first) | u64::from(second) << (a.len + b.len), (a.len + b.len) + (c.len + d.len));
        }
    }
    if zeros > 0 {
        writer.zeros(&codes, zeros);
    }
    tail.iter().for_each(|&byte| writer.code(codes[usize::from(byte)]));
    writer.code(codes[END]);

    // An empty stored block brings the stream to a whole byte.
    writer.put(0, 3);
    writer.put(0, (8 - writer.count) % 8);
    writer.put(0xffff_0000, 32);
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
