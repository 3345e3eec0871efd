//! What a case sorts: keys and segments that are drawn, or read from a file.

use fastrand::Rng;
use std::sync::Arc;
use vksort::KeyType;
use vksort::oracle::keys::Distribution;
use vksort::oracle::lengths::Lengths;

const SEED: u64 = 1;

#[derive(Clone, PartialEq)]
pub enum Keys {
    Drawn(Distribution),
    File(Arc<[u8]>),
}

/// The contents of a key buffer.
#[derive(Clone, PartialEq)]
pub struct Input {
    pub keys: Keys,
    pub key_type: KeyType,
    pub len: usize,
    /// Whether each key is followed by its position.
    pub as_records: bool,
}

impl Input {
    pub fn words(&self) -> usize {
        self.words_for(self.len)
    }

    /// The words that hold this many elements.
    pub fn words_for(&self, elements: usize) -> usize {
        (elements * self.element_bytes()).div_ceil(4)
    }

    fn element_bytes(&self) -> usize {
        if self.as_records { 8 } else { self.key_type.bits() as usize / 8 }
    }

    /// Writes all `words()` words.
    pub fn fill(&self, words: &mut [u32]) {
        match (&self.keys, self.element_bytes()) {
            (Keys::File(file), _) => {
                let bytes: &mut [u8] = bytemuck::cast_slice_mut(words);
                let len = self.len * self.element_bytes();
                bytes[..len].copy_from_slice(&file[..len]);
            }
            (Keys::Drawn(keys), 2) => {
                let halves = &mut bytemuck::cast_slice_mut(words)[..self.len];
                keys.fill(self.key_type, SEED, halves, |_, key| key as u16);
            }
            (Keys::Drawn(keys), 4) => keys.fill(self.key_type, SEED, words, |_, key| key as u32),
            (Keys::Drawn(keys), _) => keys.fill(self.key_type, SEED, words.as_chunks_mut().0, |position, key| {
                [key as u32, if self.as_records { position } else { key >> 32 } as u32]
            }),
        }
    }
}

#[derive(Clone, PartialEq)]
pub enum Bounds {
    Drawn(Lengths),
    File(Arc<[u32]>),
}

impl Bounds {
    /// The offsets of segments that end at `keys`.
    pub fn offsets(&self, keys: u32) -> Vec<u32> {
        match self {
            Self::Drawn(lengths) => lengths.cut(keys, &mut Rng::with_seed(SEED)),
            Self::File(offsets) => offsets.iter().map(|&offset| offset.min(keys)).collect(),
        }
    }
}
