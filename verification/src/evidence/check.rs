//! One comparison of an observation with a prediction, at the suite's level.

use super::{
    level::{fewest_hits, most_distance, most_hits},
    statistics::{Mean, distance_from_law},
};

/// The relative allowance for rounding.
const ROUNDING: f64 = 1e-9;
/// Keeps an allowance positive, since the strain divides by it.
const LEAST_ALLOWANCE: f64 = 1e-300;

/// One comparison of an observation with a prediction.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Check {
    /// What is compared.
    pub name: String,
    /// What was measured.
    pub observed: f64,
    /// What the theory gives.
    pub predicted: f64,
    /// Whether the prediction is an upper bound, and not a value to match.
    pub is_bound: bool,
    /// How far the observation may be from the prediction.
    pub allowance: f64,
    /// The random tests behind it, of which this is the closest to failing.
    pub tests: usize,
}

impl Check {
    /// Two computed numbers agree.
    pub(crate) fn exact(name: impl Into<String>, observed: f64, predicted: f64) -> Self {
        Self {
            tests: 0,
            ..Self::random(name, observed, predicted, 0.0)
        }
    }

    /// A mean, by its standard error.
    pub(crate) fn mean(name: impl Into<String>, mean: Mean, predicted: f64) -> Self {
        Self::random(name, mean.value, predicted, mean.reach)
    }

    /// A frequency, by the exact binomial tails, which is Clopper and Pearson's test.
    pub(crate) fn frequency(
        name: impl Into<String>,
        hits: usize,
        trials: usize,
        chance: f64,
    ) -> Self {
        let chance = chance.clamp(0.0, 1.0);
        let observed = hits as f64 / trials as f64;
        // The limit lies half-way between two counts, so that rounding decides nothing.
        let limit = if observed >= chance {
            most_hits(trials, chance) as f64 + 0.5
        } else {
            fewest_hits(trials, chance) as f64 - 0.5
        };
        let reach = (limit / trials as f64 - chance).abs();
        Self::random(name, observed, chance, reach)
    }

    /// The values follow the law `cdf`, by Kolmogorov and Smirnov's distance.
    pub(crate) fn law(name: impl Into<String>, values: &[f64], cdf: impl Fn(f64) -> f64) -> Self {
        let distance = distance_from_law(values, cdf);
        Self::random(name, distance, 0.0, most_distance(values.len() as f64))
    }

    /// One random test, whose observation chance may put as far as `reach` from the prediction.
    fn random(name: impl Into<String>, observed: f64, predicted: f64, reach: f64) -> Self {
        Self {
            name: name.into(),
            observed,
            predicted,
            is_bound: false,
            allowance: reach + ROUNDING * predicted.abs() + LEAST_ALLOWANCE,
            tests: 1,
        }
    }

    /// Only an observation above the prediction counts against it.
    pub(crate) fn at_most(self) -> Self {
        Self {
            is_bound: true,
            ..self
        }
    }

    /// Adds a computed allowance, such as the distance that a limit still is from its value at finite t.
    pub(crate) fn allowing(self, extra: f64) -> Self {
        Self {
            allowance: self.allowance + extra.abs(),
            ..self
        }
    }

    /// The closest to failing, standing for them all. Of bounds that hold, that is the tightest.
    pub(super) fn worst(checks: impl IntoIterator<Item = Self>) -> Option<Self> {
        checks.into_iter().reduce(Self::worse)
    }

    fn worse(self, other: Self) -> Self {
        let tests = self.tests + other.tests;
        let worse = if other.severity() > self.severity() {
            other
        } else {
            self
        };
        Self { tests, ..worse }
    }

    /// The strain, except that a bound which is not reached ranks by how tight it is, from −1 to 0.
    fn severity(&self) -> f64 {
        let strain = self.strain();
        if strain.is_nan() {
            f64::INFINITY
        } else if strain <= 0.0 && self.predicted > 0.0 {
            self.observed / self.predicted - 1.0
        } else {
            strain
        }
    }

    /// The discrepancy over its allowance. The check passes up to 1, and a control at 2 or more is
    /// missed as rarely as a true claim is rejected.
    pub fn strain(&self) -> f64 {
        let excess = self.observed - self.predicted;
        let discrepancy = if self.is_bound { excess } else { excess.abs() };
        discrepancy / self.allowance
    }

    /// Whether the observation is within the allowance.
    pub fn passes(&self) -> bool {
        self.strain() <= 1.0
    }
}

#[cfg(test)]
mod tests {
    use tuplewise_core::Stream;

    use super::{super::statistics::Readings, *};

    fn uniform_values() -> Vec<f64> {
        let mut stream = Stream::new(0);
        (0..10_000).map(|_| stream.unit()).collect()
    }

    #[track_caller]
    fn assert_tells_apart(truth: Check, falsehood: Check) {
        assert!(truth.passes(), "{truth:?}");
        assert!(!falsehood.passes(), "{falsehood:?}");
        let worst = Check::worst([truth.clone(), falsehood, truth]).unwrap();
        assert!(!worst.passes(), "{worst:?}");
    }

    #[test]
    fn a_mean_passes_the_truth_and_fails_a_falsehood() {
        let mean = Mean::of(&uniform_values());
        let against = |predicted| Check::mean("", mean, predicted);
        assert_tells_apart(against(0.5), against(0.54));
        assert_tells_apart(against(0.54).at_most(), against(0.46).at_most());
        assert_tells_apart(against(0.54).allowing(0.04), against(f64::NAN));
    }

    #[test]
    fn a_slope_passes_the_truth_and_fails_a_falsehood() {
        let first = Readings {
            at: 1.0,
            values: uniform_values(),
        };
        let cubes = first.values.iter().map(|x| x * x * x).collect();
        let last = Readings {
            at: 2.0,
            values: cubes,
        };
        let slope = Mean::log_slope(&first, &last);
        assert_tells_apart(Check::mean("", slope, -1.0), Check::mean("", slope, -1.15));
    }

    #[test]
    fn a_frequency_passes_the_truth_and_fails_a_falsehood() {
        let low = uniform_values().iter().filter(|&&x| x < 0.1).count();
        assert_tells_apart(
            Check::frequency("", low, 10_000, 0.1),
            Check::frequency("", low, 10_000, 0.14),
        );
        assert_tells_apart(
            Check::frequency("", 0, 100, 0.0),
            Check::frequency("", 1, 100, 1e-20),
        );
    }

    #[test]
    fn a_law_passes_the_truth_and_fails_a_falsehood() {
        let values = uniform_values();
        assert_tells_apart(
            Check::law("", &values, |x| x),
            Check::law("", &values, |x| x.powf(1.2)),
        );
    }

    #[test]
    fn an_exact_check_allows_only_for_rounding() {
        assert_tells_apart(
            Check::exact("", 0.1 + 0.2, 0.3),
            Check::exact("", 0.300001, 0.3),
        );
    }

    /// A fair coin gives 30 heads in 30 with probability 9.3e-10, and 29 or more with 2.9e-8.
    #[test]
    fn a_frequency_is_rejected_exactly_where_its_tail_is_under_the_level() {
        assert_eq!(
            [0, 1, 29, 30].map(|heads| Check::frequency("", heads, 30, 0.5).passes()),
            [false, true, true, false]
        );
    }
}
