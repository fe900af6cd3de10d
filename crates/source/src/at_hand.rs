//! The file that each thread works on, so that a failure with no way back can still name it.

use std::cell::RefCell;
use std::path::{Path, PathBuf};

thread_local! {
    static FILE: RefCell<Option<PathBuf>> = const { RefCell::new(None) };
}

pub fn note(path: &Path) {
    FILE.set(Some(path.to_owned()));
}

/// Allocates nothing.
pub fn take() -> Option<PathBuf> {
    FILE.try_with(|file| file.try_borrow_mut().ok()?.take()).ok()?
}
