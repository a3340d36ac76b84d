//! How the process gets its memory and treats one signal. All of millpond's `unsafe` is here.

#![expect(unsafe_code, reason = "these calls have no safe wrapper")]

use std::alloc::{GlobalAlloc, Layout, System};

/// The system's allocator, asking Linux for huge pages under large buffers. With small pages, taking
/// the faults is half the time of decoding a photograph.
pub struct Allocator;

/// Once glibc has freed one large buffer it keeps all later ones on its heaps, where those of
/// successive encoders and jobs pile up. A fixed threshold hands each back to the system. And a limit
/// on the size of files should fail a write, as a full disk does, rather than end the process.
pub fn prepare() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: they set two numbers of the allocator and ignore a signal, before any other thread exists.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 256 << 10);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 4 << 20);
        libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
    }
}

#[cfg_attr(not(all(target_os = "linux", target_env = "gnu")), expect(unused_variables))]
fn advised(block: *mut u8, len: usize) -> *mut u8 {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    if len >= 2 << 20 && !block.is_null() {
        // The advice takes whole pages. Given to less than glibc mapped, it would split the mapping,
        // which could then no longer grow in place.
        let lead = block.addr() % 4096;
        // SAFETY: this advice changes neither what the pages hold nor who may use them.
        unsafe { libc::madvise(block.wrapping_sub(lead).cast(), lead + len, libc::MADV_HUGEPAGE) };
    }
    block
}

// SAFETY: each method hands its arguments to `System`, and returns the block that it got.
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        advised(unsafe { System.alloc(layout) }, layout.size())
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        advised(unsafe { System.alloc_zeroed(layout) }, layout.size())
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        advised(unsafe { System.realloc(block, layout, size) }, size)
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { System.dealloc(block, layout) }
    }
}
