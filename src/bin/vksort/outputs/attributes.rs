//! Makes a new file able to take an old one's place.

use std::fs::File;

/// Gives `new` the owner, group, mode and extended attributes of `old`. Access control lists are among the last.
/// False if that is not allowed, or if `old` has other names, which a rename would leave with the old contents.
#[cfg(unix)]
pub fn hand_over(old: &File, new: &File) -> bool {
    use std::os::unix::fs::{MetadataExt, fchown};
    old.metadata().is_ok_and(|metadata| {
        metadata.nlink() == 1
            && fchown(new, Some(metadata.uid()), Some(metadata.gid())).is_ok()
            && copy_extended_attributes(old, new).is_ok()
            && new.set_permissions(metadata.permissions()).is_ok()
    })
}

/// The standard library can neither count a file's links here nor copy its access control list.
#[cfg(not(unix))]
pub fn hand_over(_old: &File, _new: &File) -> bool {
    false
}

#[cfg(unix)]
fn copy_extended_attributes(old: &File, new: &File) -> std::io::Result<()> {
    use xattr::FileExt;
    // A file system without them lists none. The new file may have inherited some from its folder.
    for name in [old, new].into_iter().flat_map(|file| file.list_xattr().into_iter().flatten()) {
        match old.get_xattr(&name)? {
            value if value == new.get_xattr(&name)? => {}
            Some(value) => new.set_xattr(&name, &value)?,
            None => new.remove_xattr(&name)?,
        }
    }
    Ok(())
}
