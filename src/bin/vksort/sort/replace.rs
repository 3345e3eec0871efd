//! An output may replace an input only with that input's own whole sorted form, so that no data is lost.

use crate::identity::Identity;
use crate::npy::Source;
use crate::outputs::{Place, Target};
use anyhow::{Result, bail};
use std::path::Path;

/// What an output holds.
pub enum Origin<'a> {
    /// All of this input, in sorted order.
    Whole(&'a Source),
    /// What top-k keeps of it.
    Part(&'a Source),
    Indices,
}

/// Files count as the same under any name: through a link, or as standard input or output.
pub fn check(targets: &[Target], origins: &[Origin], inputs: &[&Source], profile: Option<&Path>) -> Result<()> {
    let profile = profile.filter(|path| path.is_file()).and_then(Identity::of_path);
    for (target, origin) in targets.iter().zip(origins).filter(|(target, _)| target.identity.is_some()) {
        let name = &target.name;
        if target.identity == profile {
            bail!("cannot write {name}: it is the file of --profile. Give this output another name");
        }
        let Some(input) = inputs.iter().find(|input| input.file == target.identity) else { continue };
        let contents = match origin {
            Origin::Indices => "the indices".into(),
            Origin::Whole(source) | Origin::Part(source) if source.file != input.file => {
                format!("the sorted form of {}", source.name)
            }
            Origin::Part(_) => "only what --top-k keeps of it".into(),
            Origin::Whole(source) if !source.is_whole_file => "only the array at its end".into(),
            Origin::Whole(_) if matches!(target.place, Place::File(_)) => continue,
            Origin::Whole(_) => {
                bail!("cannot write {name}: it leads to the input {}. Name that file instead", input.name)
            }
        };
        bail!(
            "cannot write {name}: that would replace the input {} with {contents}. Give this output another name",
            input.name
        );
    }
    Ok(())
}
