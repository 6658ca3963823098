//! Seeded random streams, and parallel replicates that do not depend on the thread count.

use std::convert::Infallible;

use rand::{Rng, SeedableRng, TryRng};
use rand_xoshiro::{SplitMix64, Xoshiro256PlusPlus};
use rayon::prelude::*;

/// A seeded source of random bits (xoshiro256++), the same on every platform.
///
/// It implements [`rand::Rng`], so any distribution of the `rand` family can draw from it.
#[derive(Clone, Debug)]
pub struct Stream(Xoshiro256PlusPlus);

impl Stream {
    /// The first stream of a seed.
    pub fn new(seed: u64) -> Self {
        Self::numbered(seed, 0)
    }

    /// Stream number `index` of a seed. Distinct `(seed, index)` give distinct states.
    pub fn numbered(seed: u64, index: u64) -> Self {
        // The first word is a bijection of the seed and, given it, the second is one of the index.
        let key = SplitMix64::seed_from_u64(seed).next_u64();
        let mut mixer = SplitMix64::seed_from_u64(key ^ index);
        let words = [key, mixer.next_u64(), mixer.next_u64(), mixer.next_u64()];
        let mut state = Xoshiro256PlusPlus::from_seed(bytemuck::cast(words.map(u64::to_le_bytes)));
        // Streams of one seed share a word; a few rounds spread their differences over it.
        for _ in 0..4 {
            state.next_u64();
        }
        Self(state)
    }

    /// An exactly uniform integer in `0..bound`, or 0 if `bound` is 0.
    #[inline]
    pub fn below(&mut self, bound: u64) -> u64 {
        // Lemire's method: the high half of the product, less the few low halves that bias it.
        loop {
            let product = u128::from(self.0.next_u64()) * u128::from(bound);
            let low = product as u64;
            if low >= bound || low >= bound.wrapping_neg() % bound {
                return (product >> 64) as u64;
            }
        }
    }

    /// [`below`](Self::below) for bounds of up to 128 bits.
    pub fn below_wide(&mut self, bound: u128) -> u128 {
        if let Ok(narrow) = u64::try_from(bound) {
            return self.below(narrow).into();
        }
        loop {
            let bits = u128::from(self.0.next_u64()) << 64 | u128::from(self.0.next_u64());
            let candidate = bits >> bound.leading_zeros();
            if candidate < bound {
                return candidate;
            }
        }
    }

    /// A uniform number in (0, 1].
    pub fn unit(&mut self) -> f64 {
        ((self.0.next_u64() >> 11) + 1) as f64 / (1u64 << 53) as f64
    }

    /// Puts `items` in a uniformly random order.
    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.below(last as u64 + 1) as usize);
        }
    }
}

impl TryRng for Stream {
    type Error = Infallible;

    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        self.0.try_next_u32()
    }

    #[inline]
    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        self.0.try_next_u64()
    }

    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Infallible> {
        self.0.try_fill_bytes(bytes)
    }
}

/// Runs `experiment` once on each of the first `runs` streams of `seed`, in parallel.
///
/// The results come in stream order, so they are the same for any number of threads.
///
/// # Errors
/// The error of the lowest-numbered run that failed.
pub fn replicate<T: Send, E: Send>(
    runs: usize,
    seed: u64,
    experiment: impl Fn(Stream) -> Result<T, E> + Sync,
) -> Result<Vec<T>, E> {
    let run = |index: usize| experiment(Stream::numbered(seed, index as u64));
    // Short pieces, so that no thread is left alone with a long one at the end.
    let pieces = (0..runs).into_par_iter().with_max_len(runs.div_ceil(256));
    let results: Vec<_> = pieces.map(run).collect();
    results.into_iter().collect()
}
