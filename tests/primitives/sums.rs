//! Integer arithmetic, subgroup operations, and scans over the workgroup.

use crate::cases::{Case, Outcome, draw, exclusive_sums, rng, run, sum};
use crate::shapes::{Shape, shapes};

#[test]
fn arithmetic_subgroup_operations_and_scans() {
    let mut rng = rng();
    for shape in shapes() {
        let mut cases = Vec::new();
        for invocations in shape.invocation_counts() {
            for (wide, extremes) in [(0, false), (0, true), (1, false), (1, true)] {
                let mut word =
                    |_| if extremes { [0, 1, 1 << 31, u32::MAX][rng.usize(..4)] } else { rng.u32(..) >> rng.u32(..8) };
                let rows = (0..4).map(|_| draw(shape.group, &mut word)).collect();
                cases.push(Case { arguments: vec![invocations, cases.len() as u32 % shape.lanes, wide], rows });
            }
        }
        for outcome in run(&shader!("TestSums"), shape, &[], cases) {
            check_arithmetic(shape, &outcome);
            check_subgroups(shape, &outcome);
            check_scans(shape, &outcome);
        }
    }
}

fn check_arithmetic(shape: Shape, outcome: &Outcome) {
    let [first_shift, _, wide] = outcome.arguments();
    let [x, y, z, w] = [0, 1, 2, 3].map(|row| outcome.given(row, shape.group));
    let expect = |what, row, word: &dyn Fn(usize) -> u32| outcome.expect(what, row, (0..x.len()).map(word));
    let key = |low: u32, high: u32| u64::from(high * wide) << 32 | u64::from(low);
    expect("vksDivideUp", 0, &|i| x[i].div_ceil(y[i].max(1)));
    expect("vksBitWidth and VKS_LOG2", 1, &|i| (32 - x[i].leading_zeros()) | (i as u32 % 16) << 8);
    expect("vksHighProduct", 2, &|i| ((u64::from(x[i]) * u64::from(y[i])) >> 32) as u32);
    expect("vksLess", 3, &|i| (key(x[i], y[i]) < key(z[i], w[i])).into());
    expect("vksBitsFrom", 4, &|i| (key(x[i], y[i]) >> ((i as u32 + first_shift) % (32 << wide))) as u32);
}

fn check_subgroups(shape: Shape, outcome: &Outcome) {
    let [_, mask, _] = outcome.arguments();
    let (values, lanes) = (outcome.given(0, shape.group), shape.lanes as usize);
    let up_to = |i: usize| &values[i - i % lanes..=i];
    let all = || 0..values.len();
    outcome.expect("vksShuffleXor", 5, all().map(|i| values[i ^ mask as usize]));
    outcome.expect("vksBroadcastFirst", 6, all().map(|i| up_to(i)[0]));
    outcome.expect("vksSubgroupInclusiveAdd", 7, all().map(|i| sum(up_to(i))));
    outcome.expect_some("vksSubgroupSum", 8, all().map(|i| (i % lanes == lanes - 1).then(|| sum(up_to(i)))));
}

fn check_scans(shape: Shape, outcome: &Outcome) {
    let [invocations, _, _] = outcome.arguments();
    outcome.expect("vksExclusiveAdd", 9, exclusive_sums(outcome.given(0, invocations)));
    outcome.expect_in_all("vksScanTotal", 10, sum(outcome.given(0, invocations)));
    outcome.expect_in_all("vksSum", 11, sum(outcome.given(0, shape.group)));
    let least = [0, 1, 2, 3].map(|row| *outcome.given(row, shape.group).iter().min().unwrap());
    outcome.expect("vksMin", 12, draw(shape.group, |i| least[i as usize % 4]));
    outcome.expect("vksMin", 13, draw(shape.group, |i| least[3 - i as usize % 4]));
}
