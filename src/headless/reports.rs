//! Joins the validator's reports on the pieces of a sort into one.
#![forbid(unsafe_code)]

use crate::Report;
use crate::shader::abi::*;

impl Report {
    /// A report of no keys and no faults.
    pub(super) fn of_nothing() -> Self {
        let is_mark = |word: usize| [CHECK_MARK_BEFORE, CHECK_MARK_AFTER].contains(&(word as u32));
        Self(std::array::from_fn(|word| if is_mark(word) { CHECK_MARK } else { 0 }))
    }

    /// Joins this report, which has no faults, with that of another part of the result.
    /// `position` tells where an entry of that part lies in the whole.
    pub(super) fn followed_by(self, mut later: Self, position: impl Fn(u32) -> u32) -> Self {
        let checksums = [CHECK_CONTENT_BEFORE, CHECK_CONTENT_AFTER, CHECK_UNTOUCHED_BEFORE, CHECK_UNTOUCHED_AFTER];
        for word in checksums.into_iter().flat_map(|word| [word, word + 1]).chain([CHECK_KEYS_CHECKED]) {
            later.0[word as usize] = later.word(word).wrapping_add(self.word(word));
        }
        if let Some(index) = later.first_bad_index() {
            later.0[CHECK_FIRST_BAD as usize] = !position(index);
        }
        later
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with(words: &[(u32, u32)]) -> Report {
        let mut report = Report::of_nothing();
        words.iter().for_each(|&(word, value)| report.0[word as usize] = value);
        report
    }

    #[test]
    fn a_fault_in_a_later_piece_shows_at_its_position() {
        let shifted = |index| index + 100;
        let good = with(&[(CHECK_KEYS_CHECKED, 100), (CHECK_CONTENT_BEFORE, 7), (CHECK_CONTENT_AFTER, 7)]);
        assert!(good.followed_by(good, shifted).is_ok());
        assert!(!good.followed_by(with(&[(CHECK_CONTENT_AFTER, 1)]), shifted).is_ok());
        let bad = with(&[(CHECK_KEYS_CHECKED, 10), (CHECK_INVERSIONS, 1), (CHECK_FIRST_BAD, !3)]);
        let joined = good.followed_by(bad, shifted);
        assert_eq!((joined.keys_checked(), joined.inversions(), joined.first_bad_index()), (110, 1, Some(103)));
    }
}
