//! Statistical tests whose thresholds all follow from one false-alarm rate.

use statrs::distribution::{Binomial, ContinuousCDF, DiscreteCDF, Normal};

/// The chance that a right program fails any test of the whole suite.
pub const FALSE_ALARM_RATE: f64 = 1e-4;
/// The most random tests that share that rate.
pub const MAX_TESTS: usize = 2_000;
/// One test's level. The factor 20 is room for the normal approximation in the tests of means.
const LEVEL: f64 = FALSE_ALARM_RATE / (20.0 * MAX_TESTS as f64);
/// The relative allowance for rounding.
const ROUNDING: f64 = 1e-9;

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

/// A mean over independent runs, with the half-width of its interval at the suite's level.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Mean {
    pub(crate) value: f64,
    pub(crate) standard_error: f64,
    reach: f64,
}

impl Mean {
    pub(crate) fn of(values: impl IntoIterator<Item = f64>) -> Self {
        let values: Vec<f64> = values.into_iter().collect();
        let n = values.len() as f64;
        let value = values.iter().sum::<f64>() / n;
        let deviation =
            (values.iter().map(|x| (x - value).powi(2)).sum::<f64>() / (n - 1.0)).sqrt();
        let skewness = values
            .iter()
            .map(|x| ((x - value) / deviation.max(f64::MIN_POSITIVE)).powi(3))
            .sum::<f64>()
            / n;
        // Cornish and Fisher's terms for a studentised mean of skewed values, and for few of them.
        let z = -Normal::standard().inverse_cdf(LEVEL / 2.0);
        let quantile = z
            + skewness.abs() * (2.0 * z * z + 1.0) / (6.0 * n.sqrt())
            + z * (z * z + 1.0) / (4.0 * (n - 1.0));
        let standard_error = deviation / n.sqrt();
        Self {
            value,
            standard_error,
            reach: quantile * standard_error,
        }
    }

    /// The slope of the logarithm of the mean between two abscissae, from the same runs at both.
    pub(crate) fn log_slope((x1, first): (f64, &[f64]), (x2, last): (f64, &[f64])) -> Self {
        let [a, b] = [first, last].map(|values| values.iter().sum::<f64>() / values.len() as f64);
        let run = (x2 / x1).ln();
        Self {
            value: (b / a).ln() / run,
            ..Self::of(first.iter().zip(last).map(|(u, v)| (v / b - u / a) / run))
        }
    }
}

impl Check {
    fn new(
        name: impl Into<String>,
        observed: f64,
        predicted: f64,
        allowance: f64,
        tests: usize,
    ) -> Self {
        let allowance = allowance + ROUNDING * predicted.abs() + 1e-300;
        Self {
            name: name.into(),
            observed,
            predicted,
            is_bound: false,
            allowance,
            tests,
        }
    }

    /// Two computed numbers agree.
    pub(crate) fn exact(name: impl Into<String>, observed: f64, predicted: f64) -> Self {
        Self::new(name, observed, predicted, 0.0, 0)
    }

    pub(crate) fn mean(name: impl Into<String>, mean: Mean, predicted: f64) -> Self {
        Self::new(name, mean.value, predicted, mean.reach, 1)
    }

    /// A frequency, by the exact binomial tails, which is Clopper and Pearson's test.
    pub(crate) fn frequency(
        name: impl Into<String>,
        hits: usize,
        trials: usize,
        chance: f64,
    ) -> Self {
        let (n, chance) = (trials as u64, chance.clamp(0.0, 1.0));
        let law = Binomial::new(chance, n).ok();
        let first = |passes: &dyn Fn(&Binomial, u64) -> bool| {
            let (mut low, mut high) = (0, n);
            while low < high {
                let middle = low.midpoint(high);
                if law.as_ref().is_some_and(|law| passes(law, middle)) {
                    high = middle
                } else {
                    low = middle + 1
                }
            }
            low as f64
        };
        let observed = hits as f64 / trials as f64;
        let limit = if observed >= chance {
            first(&|law, k| law.sf(k) <= LEVEL / 2.0) + 0.5
        } else {
            first(&|law, k| law.cdf(k) > LEVEL / 2.0) - 0.5
        };
        Self::new(
            name,
            observed,
            chance,
            (limit / trials as f64 - chance).abs(),
            1,
        )
    }

    /// Kolmogorov and Smirnov's distance from a law, with Massart's threshold, exact for any size.
    pub(crate) fn law(name: impl Into<String>, values: &[f64], cdf: impl Fn(f64) -> f64) -> Self {
        let (mut levels, n): (Vec<f64>, f64) = (
            values.iter().map(|&x| cdf(x)).collect(),
            values.len() as f64,
        );
        levels.sort_by(f64::total_cmp);
        let gap =
            |(k, level): (usize, &f64)| (level - k as f64 / n).max((k + 1) as f64 / n - level);
        Self::new(
            name,
            levels.iter().enumerate().map(gap).fold(0.0, f64::max),
            0.0,
            ((2.0 / LEVEL).ln() / (2.0 * n)).sqrt(),
            1,
        )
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
    pub(crate) fn worst(checks: impl IntoIterator<Item = Self>) -> Option<Self> {
        let key = |check: &Self| match check.strain() {
            strain if strain.is_nan() => f64::INFINITY,
            ..=0.0 if check.predicted > 0.0 => check.observed / check.predicted - 1.0,
            strain => strain,
        };
        checks.into_iter().reduce(|a, b| Self {
            tests: a.tests + b.tests,
            ..if key(&b) > key(&a) { b } else { a }
        })
    }

    /// The discrepancy over its allowance. The check passes up to 1, and a control at 2 or more is
    /// missed as rarely as a true claim is rejected.
    pub fn strain(&self) -> f64 {
        let excess = self.observed - self.predicted;
        (if self.is_bound { excess } else { excess.abs() }) / self.allowance
    }

    /// Whether the observation is within the allowance.
    pub fn passes(&self) -> bool {
        self.strain() <= 1.0
    }
}

#[cfg(test)]
mod tests {
    use tuplewise_core::Stream;

    use super::*;

    #[test]
    fn each_kind_of_check_passes_the_truth_and_fails_a_falsehood() {
        let mut stream = Stream::new(0);
        let values: Vec<f64> = (0..10_000).map(|_| stream.unit()).collect();
        let (mean, low) = (
            Mean::of(values.iter().copied()),
            values.iter().filter(|&&x| x < 0.1).count(),
        );
        let cubes: Vec<f64> = values.iter().map(|x| x * x * x).collect();
        let slope = Mean::log_slope((1.0, &values), (2.0, &cubes));
        for (truth, falsehood) in [
            (Check::mean("", mean, 0.5), Check::mean("", mean, 0.54)),
            (
                Check::mean("", mean, 0.54).at_most(),
                Check::mean("", mean, 0.46).at_most(),
            ),
            (
                Check::mean("", mean, 0.54).allowing(0.04),
                Check::mean("", mean, f64::NAN),
            ),
            (Check::mean("", slope, -1.0), Check::mean("", slope, -1.15)),
            (
                Check::frequency("", low, 10_000, 0.1),
                Check::frequency("", low, 10_000, 0.14),
            ),
            (
                Check::frequency("", 0, 100, 0.0),
                Check::frequency("", 1, 100, 1e-20),
            ),
            (
                Check::law("", &values, |x| x),
                Check::law("", &values, |x| x.powf(1.2)),
            ),
            (
                Check::exact("", 0.1 + 0.2, 0.3),
                Check::exact("", 0.300001, 0.3),
            ),
        ] {
            assert!(
                truth.passes() && !falsehood.passes(),
                "{truth:?} {falsehood:?}"
            );
            assert!(
                !Check::worst([truth.clone(), falsehood, truth])
                    .unwrap()
                    .passes()
            );
        }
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
