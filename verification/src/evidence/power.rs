//! How wrong a formula must be for a claim to notice, and the controls that show it.
//!
//! A true value gives an observation within its reach, and a test passes any prediction within its
//! allowance of that. So a prediction that is past both is rejected as surely as a right one passes.
//! That is far more often than 99 times in 100, and lets no control be missed by chance.
//!
//! An equality takes its prediction for the true value, so if it passes, its controls are caught by
//! arithmetic: they show that the factor was computed rightly, and no more. A bound takes the least value that a
//! *pilot* allows: the same experiment on other runs. On the runs themselves its control could not fail.

use super::{check::Check, scatter::Side, statistics::quantile_lower_limit};

/// A factor is rounded up to this many significant digits, so that the one printed is the one tested.
const DIGITS: i32 = 4;

/// The least error in one formula that a claim is sure to notice.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Power {
    /// What is predicted.
    pub formula: String,
    /// The factor by which it must be wrong: either way for an equality, and too small for a bound.
    /// It is infinite if no error is sure to be noticed.
    pub detects: f64,
    /// Whether it counts towards the claim's own factor. A bound that no problem comes near does not.
    pub is_principal: bool,
    /// The sharpest check, with the formula wrong by just that factor.
    pub controls: Vec<Check>,
}

impl Power {
    /// `controls` makes the checks of a formula that is wrong by the given factor.
    pub(crate) fn new<Controls: IntoIterator<Item = Check>>(
        formula: impl Into<String>,
        factor: f64,
        controls: impl FnOnce(f64) -> Controls,
    ) -> Self {
        let formula = formula.into();
        let detects = rounded_up(factor);
        let mut controls: Vec<Check> = controls(detects).into_iter().collect();
        controls.retain(|_| detects.is_finite());
        for control in &mut controls {
            control.name = format!("{formula}, {} by {detects}", control.name);
        }
        Self {
            formula,
            detects,
            is_principal: true,
            controls,
        }
    }

    /// That of the sharpest of some equalities.
    pub(crate) fn of_equality(formula: impl Into<String>, checks: &[Check]) -> Self {
        let factors = checks.iter().map(|check| (equality_factor(check), check));
        let sharpest = factors.min_by(|a, b| a.0.total_cmp(&b.0));
        let factor = sharpest.map_or(f64::INFINITY, |(factor, _)| factor);
        Self::new(formula, factor, |factor| {
            sharpest.into_iter().flat_map(move |(_, check)| {
                [
                    check.against("too large", check.predicted * factor),
                    check.against("too small", check.predicted / factor),
                ]
            })
        })
    }

    /// That of a bound on a mean or a frequency.
    pub(crate) fn of_bound(formula: impl Into<String>, check: &Check, pilot: &Check) -> Self {
        let edge = check.blind_edge(pilot.least_truth(), Side::Below);
        Self::new(formula, ratio(check.predicted, edge), |factor| {
            [check.against("too small", check.predicted / factor)]
        })
    }

    /// That of a `bound` which the values may pass with probability δ. `frequency` tests a bound.
    pub(crate) fn of_quantile(
        formula: impl Into<String>,
        bound: f64,
        pilot: &[f64],
        frequency: impl Fn(f64) -> Check,
    ) -> Self {
        let check = frequency(bound);
        let sure_chance = check.blind_edge(check.predicted, Side::Above);
        // The true values reach this with at least that chance.
        let edge = quantile_lower_limit(pilot, sure_chance).unwrap_or(0.0);
        Self::new(formula, ratio(bound, edge), |factor| {
            let control = frequency(bound / factor);
            [control.against("too small", control.predicted)]
        })
    }

    /// The same, for a formula that is loose by nature.
    pub(crate) fn aside(self) -> Self {
        Self {
            is_principal: false,
            ..self
        }
    }

    /// The same factor as an estimate, for runs that have no pilot.
    pub(crate) fn without_controls(self) -> Self {
        Self {
            controls: Vec::new(),
            ..self
        }
    }
}

fn equality_factor(check: &Check) -> f64 {
    let truth = check.predicted;
    let edges = [Side::Above, Side::Below].map(|side| check.blind_edge(truth, side));
    let factors = edges.map(|edge| ratio(edge, truth).max(ratio(truth, edge)));
    factors[0].max(factors[1])
}

/// No factor changes a sign, or moves a zero or a NaN.
fn ratio(numerator: f64, denominator: f64) -> f64 {
    let ratio = numerator / denominator;
    if ratio > 0.0 { ratio } else { f64::INFINITY }
}

/// The next number of [`DIGITS`] digits above `factor` and 1.
fn rounded_up(factor: f64) -> f64 {
    if !factor.is_finite() {
        return f64::INFINITY;
    }
    let factor = factor.max(1.0);
    let scale = 10f64.powi((DIGITS - 1 - factor.log10().floor() as i32).max(0));
    ((factor * scale).floor() + 1.0) / scale
}

#[cfg(test)]
mod tests {
    use tuplewise_core::Stream;

    use super::{super::statistics::Mean, *};

    const REPEATS: u64 = 200;
    const COUNT: usize = 5_000;

    fn uniform_values(seed: u64) -> Vec<f64> {
        let mut stream = Stream::new(seed);
        (0..COUNT).map(|_| stream.unit()).collect()
    }

    fn share_over(seed: u64, bound: f64, chance: f64) -> Check {
        let over = uniform_values(seed).iter().filter(|&&x| x > bound).count();
        Check::frequency("", over, COUNT, chance)
    }

    /// On fresh runs every control is caught. `truth` is the factor at which the prediction is
    /// right, and a quarter of the way from there it is missed more often than not.
    #[track_caller]
    fn assert_is_the_power(
        truth: f64,
        power: impl Fn(u64) -> Power,
        at: impl Fn(u64, f64) -> Check,
    ) {
        let mut missed_nearer = 0;
        for seed in 0..REPEATS {
            let power = power(seed);
            assert!(!power.controls.is_empty());
            assert!(power.controls.iter().all(Check::is_rejected), "{power:?}");
            let nearer = truth * (power.detects / truth).powf(0.25);
            missed_nearer += u64::from(at(seed, nearer).passes());
        }
        assert!(missed_nearer > REPEATS / 2, "{missed_nearer}");
    }

    #[test]
    fn an_equality_catches_its_factor_and_not_a_far_smaller_one() {
        let mean =
            |seed, factor: f64| Check::mean("", Mean::of(&uniform_values(seed)), 0.5 * factor);
        assert_is_the_power(1.0, |seed| Power::of_equality("", &[mean(seed, 1.0)]), mean);
        let share = |seed, factor: f64| share_over(seed, 0.9, 0.1 * factor);
        assert_is_the_power(
            1.0,
            |seed| Power::of_equality("", &[share(seed, 1.0)]),
            share,
        );
    }

    #[test]
    fn a_bound_catches_its_factor_and_not_a_far_smaller_one() {
        let mean = |seed, factor: f64| {
            Check::mean("", Mean::of(&uniform_values(seed)), 1.5 / factor).at_most()
        };
        let power = |seed| Power::of_bound("", &mean(seed, 1.0), &mean(seed + REPEATS, 1.0));
        assert_is_the_power(3.0, power, mean);
    }

    #[test]
    fn a_quantile_catches_its_factor_and_not_a_far_smaller_one() {
        let tail = |seed, bound| share_over(seed, bound, 0.2).at_most();
        let power = |seed| {
            let pilot = uniform_values(seed + REPEATS);
            Power::of_quantile("", 1.6, &pilot, |bound| tail(seed, bound))
        };
        assert_is_the_power(2.0, power, |seed, factor| tail(seed, 1.6 / factor));
    }

    #[test]
    fn a_control_is_missed_if_the_pilot_was_of_another_law() {
        let check = Check::mean("", Mean::of(&uniform_values(0)), 1.5).at_most();
        let power = Power::of_bound("", &check, &Check::exact("", 0.7, 1.5));
        assert!(power.controls[0].passes());
    }

    #[test]
    fn a_check_that_cannot_tell_its_prediction_from_zero_has_no_power() {
        let blunt = Check::exact("", 1.0, 1.0).allowing("", 0.6);
        let power = Power::of_equality("", &[blunt]);
        assert_eq!((power.detects, power.controls.len()), (f64::INFINITY, 0));
        assert_eq!([1.0, 1.0231, 27.31].map(rounded_up), [1.001, 1.024, 27.32]);
    }
}
