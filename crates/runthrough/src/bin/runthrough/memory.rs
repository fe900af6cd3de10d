//! The allocator, and a clean end when the system has no more memory to give.

// Stable Rust has no other hook for a failed allocation: without this, the process aborts.
#![allow(unsafe_code)]

use mimalloc::MiMalloc;
use std::alloc::{GlobalAlloc, Layout};
use std::io::Write;

/// A scenario is mostly small allocations, which mimalloc serves faster than the system's allocator.
struct Allocator;

#[global_allocator]
static ALLOCATOR: Allocator = Allocator;

/// Moving a block of up to so many bytes is quicker than asking whether it can stay.
const SMALL: usize = 1024;

// SAFETY: each call goes to mimalloc as it came, but for a small `realloc`, which does what the trait's own would.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        granted(unsafe { MiMalloc.alloc(layout) })
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        granted(unsafe { MiMalloc.alloc_zeroed(layout) })
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        if layout.size().max(size) > SMALL {
            return granted(unsafe { MiMalloc.realloc(block, layout, size) });
        }
        unsafe {
            let moved = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
            moved.copy_from_nonoverlapping(block, layout.size().min(size));
            self.dealloc(block, layout);
            moved
        }
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { MiMalloc.dealloc(block, layout) }
    }
}

#[inline]
fn granted(block: *mut u8) -> *mut u8 {
    if block.is_null() { give_up() } else { block }
}

/// Must not allocate. The lock stays held, so that only the first thread speaks.
#[cold]
fn give_up() -> ! {
    let mut out = std::io::stderr().lock();
    if let Some(file) = runthrough_source::at_hand::take() {
        _ = write!(out, "{}: ", file.display());
    }
    _ = out.write_all(b"error: the system has no more memory for this run\n");
    _ = out.write_all(
        b"  help       split the largest file, use fewer `--jobs`, or raise the cap on memory (`ulimit -v`)\n",
    );
    std::process::exit(2)
}
