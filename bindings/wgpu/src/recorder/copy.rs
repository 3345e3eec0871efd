//! What the host must agree on with `copy.wgsl`.

use crate::wgsl::{PUSH_BINDING, Shader, Storage};
use vksort::replay::PUSH_WORDS;

const GROUP_SIZE: u32 = 128;
/// A sorter's device allows this many. Each invocation takes its words in turn.
const MOST_GROUPS: u32 = 4096;
const _: () = assert!(PUSH_BINDING == 8, "copy.wgsl names this binding");

/// Its first binding is the source, and its second the destination.
pub(super) fn shader() -> Shader {
    let storage = [0, 1].map(|binding| Storage { binding, is_writable: binding == 1, element_bytes: 4 });
    Shader { text: include_str!("copy.wgsl").into(), storage: storage.into() }
}

/// The uniform words and the grid that copy `bytes` between these offsets of the two bindings.
/// Both offsets lie in the same half of a word.
pub(super) fn request([source, destination]: [u64; 2], bytes: u64) -> ([u32; PUSH_WORDS], [u32; 3]) {
    let words = (source % 4 + bytes).div_ceil(4) as u32;
    let kept_in_first = if source.is_multiple_of(4) { 0 } else { 0x0000_FFFF };
    let kept_in_last = if (source + bytes).is_multiple_of(4) { 0 } else { 0xFFFF_0000 };
    let mut push = [0; PUSH_WORDS];
    push[..5].copy_from_slice(&[(source / 4) as u32, (destination / 4) as u32, words, kept_in_first, kept_in_last]);
    (push, [words.div_ceil(GROUP_SIZE).min(MOST_GROUPS), 1, 1])
}
