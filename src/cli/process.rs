//! How the process gets its memory and treats one signal.

/// Once glibc has freed one large buffer it keeps all later ones on its heaps, where those of
/// successive encoders and jobs pile up. Fixed thresholds hand whole frames back to the system, and
/// keep what is smaller for reuse, which spares page faults. And a limit on the size of files should
/// fail a write, as a full disk does, rather than end the process.
pub fn prepare() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    #[expect(unsafe_code, reason = "these calls have no safe wrapper")]
    // SAFETY: they set two numbers of the allocator and ignore a signal, before any other thread exists.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 4 << 20);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 16 << 20);
        libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
    }
}
