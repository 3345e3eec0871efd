//! The compressed form in which the library holds SPIR-V. The build script packs, and the library unpacks.
//!
//! Deflate alone leaves a third, because each repeat of an unrolled loop has new ids. But an operand differs little
//! from the same operand of the last such instruction, or from the latest result's id. So differences are stored, in a
//! column for each operand of each kind of instruction. The numbers are: the count of instructions, each instruction's
//! first word, and for each column which of the two references it takes, followed by its differences.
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
    for column in columns(&first_words) {
        let encode = |choice: usize| {
            let mut bytes = vec![choice as u8];
            for Operand { position, references } in &column {
                // The sign goes to the lowest bit, so that a small step back is a small number too.
                let step = words[*position].wrapping_sub(words[references[choice]]) as i32;
                write_number(&mut bytes, (step << 1 ^ step >> 31) as u32);
            }
            bytes
        };
        bytes.extend(std::cmp::min_by_key(encode(0), encode(1), Vec::len));
    }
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
    let mut references = vec![None; words.len()];
    for column in columns(&first_words) {
        let choice = read() as usize;
        for operand in column {
            let number = read();
            words[operand.position] = number >> 1 ^ (number & 1).wrapping_neg();
            references[operand.position] = Some(operand.references[choice]);
        }
    }
    for (position, reference) in references.into_iter().enumerate() {
        words[position] = words[position].wrapping_add(reference.map_or(0, |it| words[it]));
    }
    words.into_iter().flat_map(u32::to_le_bytes).collect()
}

/// An instruction's first word holds its length above its opcode.
fn word_count(first_word: u32) -> usize {
    if first_word == HEADER_MAGIC { HEADER_WORDS } else { (first_word >> 16) as usize }
}

/// The position of a word, and of two earlier ones that it may be close to.
struct Operand {
    position: usize,
    references: [usize; 2],
}

/// All operands: by kind of instruction, then by place in the instruction, then in order.
fn columns(first_words: &[u32]) -> impl Iterator<Item = Vec<Operand>> {
    let (mut kinds, mut start, mut latest_result) = (BTreeMap::<u32, Vec<Vec<Operand>>>::new(), 0, 0);
    for &first_word in first_words {
        let length = word_count(first_word);
        let columns = kinds.entry(first_word).or_insert_with(|| (1..length).map(|_| Vec::new()).collect());
        for (position, column) in (start + 1..).zip(columns) {
            let previous = column.last().map_or(0, |it| it.position);
            column.push(Operand { position, references: [previous, latest_result] });
        }
        // Most instructions of this length have a type, a result and operands.
        if length > 3 {
            latest_result = start + 2;
        }
        start += length;
    }
    kinds.into_values().flatten()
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
