//! Random numbers that are the same in every run, release and machine.

use rand_pcg::Pcg32;
use rand_pcg::rand_core::{Rng, SeedableRng};

pub struct Random(Pcg32);

impl Random {
    /// The stream that belongs to `path`, such as `[seed, source, drop]`. Any stream can be opened
    /// without drawing from another, which is what lets a render start at any frame.
    pub fn at(path: &[u64]) -> Self {
        let seed = path.iter().fold(0, |seed, part| Pcg32::seed_from_u64(seed ^ part).next_u64());
        Self(Pcg32::seed_from_u64(seed))
    }

    /// Uniform from 0 up to 1.
    pub fn unit(&mut self) -> f64 {
        f64::from(self.0.next_u32()) / 4_294_967_296.0
    }

    pub fn between(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * self.unit()
    }
}
