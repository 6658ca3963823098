//! The steps after which a forecast is within a tolerance.

use super::outlook::Outlook;
use crate::error::Error;

/// No forecast or guarantee looks further.
pub(super) const HORIZON: u64 = 1 << 62;
/// A forecast is found to within one of this many parts between two powers of 2.
const PARTS: u64 = 32;

/// The steps after which the forecast's mean excess risk is within the tolerance.
pub(super) fn steps_in_mean(outlook: &Outlook, tolerance: f64) -> Result<u64, Error> {
    outlook.linearization()?;
    first_enough(1, |steps| {
        let error = outlook.error(steps);
        error.is_ok_and(|error| error.excess_risk <= tolerance)
    })
}

/// The same for its quantile at `level`, which is sought from `near` steps.
pub(super) fn steps_in_probability(
    outlook: &Outlook,
    tolerance: f64,
    level: f64,
    near: u64,
) -> Result<u64, Error> {
    let is_enough = |steps| outlook.is_within(tolerance, steps, level);
    let mut too_few = near.next_power_of_two() / 2;
    while too_few > 0 && is_enough(too_few) {
        too_few /= 2;
    }
    first_enough((2 * too_few).max(1), is_enough)
}

/// The first power of 2 from `lowest` on that is enough, then by bisection one of the parts below it.
fn first_enough(lowest: u64, is_enough: impl Fn(u64) -> bool) -> Result<u64, Error> {
    let mut powers = (lowest.ilog2()..=HORIZON.ilog2()).map(|power| 1 << power);
    let enough: u64 = powers.find(|&steps| is_enough(steps)).ok_or_else(|| {
        Error::Limit("with this schedule it stays above the tolerance for over 2^62 steps".into())
    })?;
    Ok(bisect(enough / 2, enough, is_enough))
}

/// Steps that are enough, within one part of some that are too few.
pub(super) fn bisect(mut too_few: u64, mut enough: u64, is_enough: impl Fn(u64) -> bool) -> u64 {
    let part = (too_few / PARTS).max(1);
    while enough - too_few > part {
        let middle = too_few.midpoint(enough);
        if is_enough(middle) {
            enough = middle;
        } else {
            too_few = middle;
        }
    }
    enough
}
