//! The instruction set that the kernels run with. Every level gives the same bits.

use std::sync::OnceLock;

use fearless_simd::{Level, Simd};

/// Every level that this processor has, slowest first, with the name that `MILLPOND_SIMD` takes.
pub fn levels() -> Vec<(&'static str, Level)> {
    let best = Level::new();
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    let found = [
        ("baseline", Some(Level::baseline())),
        ("sse4.2", best.as_sse4_2().map(Level::Sse4_2)),
        ("avx2", best.as_avx2().map(Level::Avx2)),
        ("avx512", best.as_avx512().map(Level::Avx512)),
    ];
    #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
    let found = [("baseline", Some(best))];
    found.into_iter().filter_map(|(name, level)| Some((name, level?))).collect()
}

/// The environment variable that picks a level other than the best.
pub const VARIABLE: &str = "MILLPOND_SIMD";

/// The level that the environment names, or else the best.
pub fn level() -> Level {
    static LEVEL: OnceLock<Level> = OnceLock::new();
    *LEVEL.get_or_init(|| {
        let asked = std::env::var(VARIABLE).unwrap_or_default();
        levels().into_iter().find(|(name, _)| *name == asked).map_or_else(Level::new, |(_, level)| level)
    })
}

/// Runs `kernel` with the chosen level's instructions open to the compiler's vectoriser. The
/// closure must be `#[inline(always)]`, or it is compiled once, for the baseline.
#[inline(always)]
pub fn vectorised<T>(kernel: impl FnOnce() -> T) -> T {
    fearless_simd::dispatch!(level(), _simd => kernel())
}

/// Adding this to a float of small magnitude leaves the nearest integer in its low bits. Unlike a
/// conversion instruction it behaves alike on every processor.
pub const ROUND: f32 = 12_582_912.0;

/// Asks for `values` to be brought into cache, on processors where that can be done safely.
#[inline(always)]
pub fn prefetch<S: Simd>(simd: S, values: &[u32]) {
    #[cfg(target_arch = "x86_64")]
    if let Some(sse2) = simd.level().as_sse2() {
        fearless_simd::kernel!(
            #[inline(always)]
            fn lines(_sse2: Sse2, values: &[u32]) {
                use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
                for line in values.chunks_exact(16) {
                    _mm_prefetch::<_MM_HINT_T1>(line.as_ptr().cast());
                }
            }
        );
        lines(sse2, values);
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = (simd, values);
}
