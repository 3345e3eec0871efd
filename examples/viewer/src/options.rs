//! The words on the command line, or in the page's query string.

use anyhow::{Context, Result, bail};

#[derive(Clone, Copy)]
pub struct Options {
    pub splat_count: u32,
    /// The camera starts paused.
    pub is_still: bool,
}

impl Options {
    pub fn parse(words: Vec<String>) -> Result<Self> {
        let mut options = Self { splat_count: 1_000_000, is_still: false };
        for word in words {
            if let Some(number) = word.strip_prefix("splats=") {
                options.splat_count = number.parse().with_context(|| format!("{number:?} is no count of splats"))?;
            } else if word == "still" {
                options.is_still = true;
            } else {
                bail!("{word:?} is no option; the options are splats=COUNT and still");
            }
        }
        Ok(options)
    }
}
