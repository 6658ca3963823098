//! The suite's false-alarm rate, and the thresholds that follow from it.

use statrs::distribution::{Binomial, ContinuousCDF, DiscreteCDF, Normal};

/// The chance that a right program fails any test of the whole suite.
pub const FALSE_ALARM_RATE: f64 = 1e-4;
/// The most random tests that share that rate.
pub const MAX_TESTS: usize = 2_000;
/// How much stricter than its share a test is, as room for the normal approximation of a mean.
const MARGIN: f64 = 20.0;
/// One test's level.
const LEVEL: f64 = FALSE_ALARM_RATE / (MARGIN * MAX_TESTS as f64);
/// The level of each side of a test.
const TAIL: f64 = LEVEL / 2.0;

/// How many standard errors a normal estimate may be from its expectation.
pub(crate) fn most_standard_errors_of_many() -> f64 {
    -Normal::standard().inverse_cdf(TAIL)
}

/// The same for a mean of `count` values.
pub(super) fn most_standard_errors(count: f64, skewness: f64) -> f64 {
    let z = most_standard_errors_of_many();
    // Cornish and Fisher's terms for a studentised mean.
    let for_skewness = skewness.abs() * (2.0 * z * z + 1.0) / (6.0 * count.sqrt());
    let for_few_values = z * (z * z + 1.0) / (4.0 * (count - 1.0));
    z + for_skewness + for_few_values
}

/// How far the empirical law of `count` values may be from their true law. This is Massart's
/// inequality, which holds for any count.
pub(super) fn most_distance(count: f64) -> f64 {
    ((2.0 / LEVEL).ln() / (2.0 * count)).sqrt()
}

/// The most hits that agree with this chance, by the exact binomial tail.
pub(super) fn most_hits(trials: usize, chance: f64) -> usize {
    first_count(trials, chance, |law, hits| law.sf(hits) <= TAIL)
}

/// The fewest hits that agree with this chance.
pub(super) fn fewest_hits(trials: usize, chance: f64) -> usize {
    first_count(trials, chance, |law, hits| law.cdf(hits) > TAIL)
}

/// The least count of hits from which on `holds` is true, by bisection, or else `trials`.
fn first_count(trials: usize, chance: f64, holds: impl Fn(&Binomial, u64) -> bool) -> usize {
    let Ok(law) = Binomial::new(chance, trials as u64) else {
        return trials;
    };
    let mut low = 0;
    let mut high = trials;
    while low < high {
        let middle = usize::midpoint(low, high);
        if holds(&law, middle as u64) {
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    low
}

/// The least chance that agrees with so many hits: Clopper and Pearson's lower limit.
pub(super) fn least_chance(hits: usize, trials: usize) -> f64 {
    first_chance(|chance| most_hits(trials, chance) >= hits)
}

/// Their upper limit.
pub(super) fn greatest_chance(hits: usize, trials: usize) -> f64 {
    first_chance(|chance| fewest_hits(trials, chance) > hits)
}

/// The chance from which on `holds` is true, by bisection, or else 1.
fn first_chance(holds: impl Fn(f64) -> bool) -> f64 {
    /// They leave an error of 1e-9.
    const HALVINGS: usize = 30;
    let mut low = 0.0;
    let mut high = 1.0;
    for _ in 0..HALVINGS {
        let middle = f64::midpoint(low, high);
        if holds(middle) {
            high = middle;
        } else {
            low = middle;
        }
    }
    high
}

/// Of two equal samples from one law, the first holds all of the least so many values with a chance
/// under one side's level, since each has a chance of at most ½ to be there.
pub(crate) fn sure_rank() -> usize {
    (-TAIL.log2()).ceil() as usize
}
