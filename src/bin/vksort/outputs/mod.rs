//! Writes the outputs. Of those that are files, all appear, whole, or none does.

mod attributes;
mod interrupt;
mod staged;
mod target;

pub use interrupt::{Interrupted, Interrupts};
pub use target::{Place, Target};

use crate::threads::concurrently;
use anyhow::{Context, Result, bail};
use staged::{Contents, Staged};
use std::fs::File;
use std::io::Write;
use std::path::Path;

/// No two of them are the same file.
pub struct Outputs(Vec<Target>);

impl Outputs {
    /// Checks what can be known before there is anything to write.
    pub fn new(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Self> {
        let mut targets = Vec::<Target>::new();
        for path in paths {
            let target = Target::new(path.as_ref())?;
            if let Some(twin) = targets.iter().find(|other| other.collides_with(&target)) {
                bail!("two outputs name the same file: {} and {}", twin.name, target.name);
            }
            targets.push(target);
        }
        Ok(Self(targets))
    }

    /// Whether one of them may be standard output.
    pub fn has_descriptor(&self) -> bool {
        self.0.iter().any(|target| matches!(target.place, Place::Descriptor(_)))
    }

    /// In the order of the paths.
    pub fn targets(&self) -> &[Target] {
        &self.0
    }

    /// Takes a header and data for each path, in order.
    pub fn write(self, files: Vec<(Vec<u8>, impl AsRef<[u8]> + Send + 'static)>) -> Result<()> {
        interrupt::survive_size_limit()?;
        let (files, streams): (Vec<_>, Vec<_>) =
            self.0.into_iter().zip(files).partition(|(target, _)| matches!(target.place, Place::File(_)));
        // Streams go first, because they can block for ever, and so far a signal still ends the process. They go all at
        // once, because one program may read them in any order.
        concurrently(streams.into_iter().map(|(Target { name, place, .. }, (header, data))| {
            move || stream(&place, [&header, data.as_ref()]).with_context(|| format!("cannot write {name}"))
        }))?;
        let unchanged = |target: &Target| format!("cannot write {}; no file was changed", target.name);
        let interrupts = Interrupts::defer()?;
        let mut staged = Vec::new();
        for (target, (header, data)) in &files {
            if let Place::File(path) = &target.place {
                let file = Staged::new(path, [header, data.as_ref()], &interrupts);
                staged.push((target, file.with_context(|| unchanged(target))?));
            }
        }
        for next in 0..staged.len() {
            let is_last = next + 1 == staged.len();
            let (target, file) = &mut staged[next];
            if let Err(error) = file.commit(is_last, &interrupts) {
                let target = *target;
                let failures = staged.into_iter().filter_map(|(_, file)| file.undo().err());
                let stuck: String = failures.map(|failure| format!("; {failure:#}")).collect();
                let outcome =
                    if stuck.is_empty() { unchanged(target) } else { format!("cannot write {}{stuck}", target.name) };
                return Err(error.context(outcome));
            }
        }
        Ok(())
    }
}

fn stream(place: &Place, contents: Contents) -> std::io::Result<()> {
    let send = |mut file: &File| contents.iter().try_for_each(|part| file.write_all(part));
    match place {
        Place::Descriptor(file) => send(file),
        Place::Special(path) => send(&File::options().write(true).open(path)?),
        Place::File(_) => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::fs;

    #[test]
    fn a_failed_rename_undoes_the_earlier_outputs() -> Result<()> {
        let folder = tempfile::tempdir()?;
        let [old, linked, link, new, blocked] =
            ["old", "linked", "link", "new", "blocked"].map(|name| folder.path().join(name));
        fs::write(&old, "before")?;
        fs::write(&linked, "old")?;
        fs::hard_link(&linked, &link)?;
        let outputs = Outputs::new([&old, &linked, &new, &blocked])?;
        fs::create_dir(&blocked)?;

        let error = outputs.write(vec![(Vec::new(), "after"); 4]).unwrap_err().to_string();
        assert!(error.contains("blocked"), "{error}");
        assert_eq!([fs::read_to_string(&old)?, fs::read_to_string(&link)?], ["before", "old"]);
        assert!(!new.exists());
        assert_eq!(folder.path().read_dir()?.count(), 4);
        Ok(())
    }
}
