//! The compressed form in which the library holds SPIR-V. The build script packs, and the library unpacks.
//!
//! Deflate alone leaves a third, because each repeat of an unrolled loop has new ids. But an operand differs little
//! from the same operand of the last such instruction, so those differences are stored, side by side. The numbers are:
//! the count of instructions, each instruction's first word, and then the differences.
//!
//! Several modules may follow one another, and each header counts as an instruction. Those from one GLSL file are so
//! much alike that together they take a quarter less.

use std::collections::BTreeMap;

const HEADER_MAGIC: u32 = 0x0723_0203;
const HEADER_WORDS: usize = 5;
const DEFLATE_LEVEL: u8 = 6;

#[allow(dead_code, reason = "used by build.rs")]
pub fn pack(spirv: &[u8]) -> Vec<u8> {
    let words: Vec<u32> = spirv.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
    let (mut first_words, mut start) = (Vec::new(), 0);
    while let Some(&first_word) = words.get(start) {
        first_words.push(first_word);
        start += word_count(first_word);
    }
    let mut bytes = Vec::new();
    for &number in [first_words.len() as u32].iter().chain(&first_words) {
        write_number(&mut bytes, number);
    }
    let mut previous = 0;
    for_each_operand(&first_words, |position| {
        // The sign goes to the lowest bit, so that a small step back is a small number too.
        let step = words[position].wrapping_sub(previous) as i32;
        write_number(&mut bytes, (step << 1 ^ step >> 31) as u32);
        previous = words[position];
    });
    miniz_oxide::deflate::compress_to_vec(&bytes, DEFLATE_LEVEL)
}

#[allow(dead_code, reason = "not used by build.rs")]
pub fn unpack(packed: &[u8]) -> Vec<u8> {
    let mut bytes = miniz_oxide::inflate::decompress_to_vec(packed).expect("the build script packed it").into_iter();
    let mut read = || read_number(&mut bytes);
    let instructions = read();
    let first_words: Vec<u32> = (0..instructions).map(|_| read()).collect();
    let mut words = Vec::new();
    for &first_word in &first_words {
        // The operands' places are filled in below.
        words.resize(words.len() + word_count(first_word), first_word);
    }
    let mut previous = 0u32;
    for_each_operand(&first_words, |position| {
        let number = read();
        previous = previous.wrapping_add(number >> 1 ^ (number & 1).wrapping_neg());
        words[position] = previous;
    });
    words.into_iter().flat_map(u32::to_le_bytes).collect()
}

/// An instruction's first word holds its length above its opcode.
fn word_count(first_word: u32) -> usize {
    if first_word == HEADER_MAGIC { HEADER_WORDS } else { (first_word >> 16) as usize }
}

/// Visits the position of every operand: by kind of instruction, then by place in the instruction, then in order.
fn for_each_operand(first_words: &[u32], mut visit: impl FnMut(usize)) {
    let (mut starts_by_kind, mut start) = (BTreeMap::<u32, Vec<usize>>::new(), 0);
    for &first_word in first_words {
        starts_by_kind.entry(first_word).or_default().push(start);
        start += word_count(first_word);
    }
    for (first_word, starts) in starts_by_kind {
        for place in 1..word_count(first_word) {
            starts.iter().for_each(|start| visit(start + place));
        }
    }
}

/// Seven bits in a byte, the lowest first. A byte's top bit says that more follow.
fn write_number(bytes: &mut Vec<u8>, mut number: u32) {
    while number >= 0x80 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8);
}

fn read_number(bytes: &mut impl Iterator<Item = u8>) -> u32 {
    let mut number = 0;
    for (place, byte) in bytes.enumerate() {
        number |= u32::from(byte & 0x7f) << (7 * place);
        if byte < 0x80 {
            break;
        }
    }
    number
}
