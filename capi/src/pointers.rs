//! What C passes by pointer: objects, and structs that can grow.

use crate::result::{VksortResult, guard, invalid};
use std::mem::MaybeUninit;
use std::{ptr, slice};
use vksort::Result;

/// Far beyond any struct's size, so that an uninitialized `struct_size` is likely to be caught.
const LARGEST_STRUCT: usize = 4096;

pub fn required<T>(pointer: Option<T>, name: &str) -> Result<T> {
    pointer.ok_or_else(|| invalid(format!("{name} is NULL")))
}

/// Hands a new object to C, or NULL after an error.
pub fn create<T>(out: Option<&mut MaybeUninit<*mut T>>, make: impl FnOnce() -> Result<T>) -> VksortResult {
    guard(|| {
        let out = required(out, "the pointer for the new object")?.write(ptr::null_mut());
        *out = Box::into_raw(Box::new(make()?));
        Ok(())
    })
}

pub fn destroy<T>(object: Option<Box<T>>) {
    guard(|| {
        drop(object);
        Ok(())
    });
}

/// A struct that later versions may extend at its end. It must have no padding there, or an older caller's
/// padding would be read as a newer field.
///
/// # Safety
/// It is `repr(C)`, starts with `struct_size: u32`, and every bit pattern is a valid value.
pub unsafe trait Growable: Sized {
    const NAME: &str;
    /// The size in the first release that had it. A struct that grows must state this.
    /// Anything less is a mistake, such as the size of a pointer, which would leave most fields at zero.
    const FIRST_SIZE: usize = size_of::<Self>();

    /// Fields that the caller's version lacks read as zero, and those that only it has must be zero.
    ///
    /// # Safety
    /// `from` is null, or points to `struct_size` readable bytes.
    unsafe fn read(from: *const Self) -> Result<Self> {
        // SAFETY: all accesses are within the caller's size and our own, and zero bytes are valid.
        unsafe {
            let size = caller_size(from)?;
            let (known, newer) = slice::from_raw_parts(from.cast::<u8>(), size).split_at(size.min(size_of::<Self>()));
            if newer.iter().any(|&byte| byte != 0) {
                return Err(invalid(format!("{} sets a field that this version of vksort does not know", Self::NAME)));
            }
            let mut value = MaybeUninit::<Self>::zeroed();
            ptr::copy_nonoverlapping(known.as_ptr(), value.as_mut_ptr().cast(), known.len());
            Ok(value.assume_init())
        }
    }

    /// Writes the fields after `struct_size` that the caller's version has, and zeroes those that only it has.
    ///
    /// # Safety
    /// `to` is null, or points to `struct_size` writable bytes.
    unsafe fn write(self, to: *mut Self) -> Result<()> {
        // SAFETY: all accesses are within the caller's size and our own.
        unsafe {
            let size = caller_size(to)?;
            to.cast::<u8>().write_bytes(0, size);
            ptr::copy_nonoverlapping((&raw const self).cast::<u8>(), to.cast(), size.min(size_of::<Self>()));
            to.cast::<u32>().write(size as u32);
        }
        Ok(())
    }
}

/// # Safety
/// `pointer` is null, or its `struct_size` is readable.
unsafe fn caller_size<T: Growable>(pointer: *const T) -> Result<usize> {
    // SAFETY: by the caller's obligation.
    let size = *required(unsafe { pointer.cast::<u32>().as_ref() }, T::NAME)? as usize;
    if size < T::FIRST_SIZE || size > LARGEST_STRUCT || !size.is_multiple_of(align_of::<T>()) {
        return Err(invalid(format!("struct_size is {size}: set it to sizeof({})", T::NAME)));
    }
    Ok(size)
}

/// Implements [`Growable`], and checks that the struct ends with the named field and no padding.
macro_rules! growable {
    ($name:ident ends with $last:ident: $type:ty) => {
        const _: () = assert!(std::mem::offset_of!($name, struct_size) == 0);
        const _: () = assert!(std::mem::offset_of!($name, $last) + size_of::<$type>() == size_of::<$name>());
        // SAFETY: the structs of this crate hold only numbers, handles, raw pointers and optional function pointers.
        unsafe impl $crate::pointers::Growable for $name {
            const NAME: &str = stringify!($name);
        }
    };
}
pub(crate) use growable;

#[cfg(test)]
mod tests {
    use super::*;

    #[repr(C)]
    struct Sample {
        struct_size: u32,
        old: u32,
        new: u32,
    }
    // SAFETY: it holds only numbers.
    unsafe impl Growable for Sample {
        const NAME: &str = "Sample";
        const FIRST_SIZE: usize = 8;
    }

    fn read(words: [u32; 4]) -> Result<[u32; 2]> {
        // SAFETY: each size used here is within the array, or refused.
        unsafe { Sample::read(words.as_ptr().cast()) }.map(|sample| [sample.old, sample.new])
    }

    fn write(size: u32) -> [u32; 4] {
        let mut words = [size, 9, 9, 9];
        // SAFETY: each size used here is within the array.
        unsafe { Sample { struct_size: 0, old: 1, new: 2 }.write(words.as_mut_ptr().cast()) }.unwrap();
        words
    }

    #[test]
    fn older_and_newer_callers_are_read() {
        assert_eq!(read([8, 1, 2, 3]), Ok([1, 0]));
        assert_eq!(read([12, 1, 2, 3]), Ok([1, 2]));
        assert_eq!(read([16, 1, 2, 0]), Ok([1, 2]));
        assert!(read([16, 1, 2, 3]).unwrap_err().to_string().contains("does not know"));
    }

    #[test]
    fn a_size_that_is_no_structs_is_refused() {
        for size in [0, 4, 10, 0xdead_bee0] {
            assert!(read([size, 1, 2, 3]).unwrap_err().to_string().contains("sizeof(Sample)"));
        }
    }

    #[test]
    fn only_the_callers_bytes_are_written() {
        assert_eq!([write(8), write(12), write(16)], [[8, 1, 9, 9], [12, 1, 2, 9], [16, 1, 2, 0]]);
    }
}
