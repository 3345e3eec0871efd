//! The `vksort` command, run on files in a temporary folder.
//!
//! `VKSORT_TEST_BINARY` names the program, where the tests run away from the place that they were built in.

mod archives;
mod bad_input;
mod bench;
mod completions;
mod folder;
mod headers;
mod keys;
mod manual;
mod npy;
mod outputs;
mod probe;
mod profiles;
mod replacing;
mod report;
mod sort;
mod streams;
mod tune;
