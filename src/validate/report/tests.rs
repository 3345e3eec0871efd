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
