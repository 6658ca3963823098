//! One comparison of an observation with a prediction, at the suite's level.

use super::{
    level::most_distance,
    scatter::{Scatter, Side},
    statistics::{Mean, distance_from_law},
};

/// The relative allowance for rounding. No sum here has over 1e6 terms, each rounded by 1e-16, and
/// θ* is found to 1e-10.
const ROUNDING: f64 = 1e-9;
/// Keeps an allowance positive, since the strain divides by it.
const LEAST_ALLOWANCE: f64 = 1e-300;

/// One part of how far an observation may be from its prediction.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Allowance {
    /// What it allows for. Only `chance` follows from the false-alarm rate.
    pub source: &'static str,
    /// Its size.
    pub amount: f64,
}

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
    /// How far the observation may be from the prediction: the sum of the
    /// [`allowances`](Self::allowances).
    pub allowance: f64,
    /// The random tests behind it, of which this is the closest to failing.
    pub tests: usize,
    scatter: Scatter,
    /// The allowances beyond those for chance and for rounding.
    biases: Vec<Allowance>,
}

impl Check {
    /// Two computed numbers agree.
    pub(crate) fn exact(name: impl Into<String>, observed: f64, predicted: f64) -> Self {
        Self {
            tests: 0,
            ..Self::random(name, observed, predicted, Scatter::Even(0.0))
        }
    }

    /// A mean, by its standard error.
    pub(crate) fn mean(name: impl Into<String>, mean: Mean, predicted: f64) -> Self {
        Self::random(name, mean.value, predicted, Scatter::Even(mean.reach))
    }

    /// A frequency, by the exact binomial tails, which is Clopper and Pearson's test.
    pub(crate) fn frequency(
        name: impl Into<String>,
        hits: usize,
        trials: usize,
        chance: f64,
    ) -> Self {
        let observed = hits as f64 / trials as f64;
        Self::random(
            name,
            observed,
            chance.clamp(0.0, 1.0),
            Scatter::Binomial(trials),
        )
    }

    /// The values follow the law `cdf`, by Kolmogorov and Smirnov's distance.
    pub(crate) fn law(name: impl Into<String>, values: &[f64], cdf: impl Fn(f64) -> f64) -> Self {
        let scatter = Scatter::Even(most_distance(values.len() as f64));
        Self::random(name, distance_from_law(values, cdf), 0.0, scatter)
    }

    fn random(name: impl Into<String>, observed: f64, predicted: f64, scatter: Scatter) -> Self {
        let check = Self {
            name: name.into(),
            observed,
            predicted,
            is_bound: false,
            allowance: 0.0,
            tests: 1,
            scatter,
            biases: Vec::new(),
        };
        check.summed()
    }

    fn summed(self) -> Self {
        Self {
            allowance: self.allowances().iter().map(|part| part.amount).sum(),
            ..self
        }
    }

    /// Every part of the allowance that is not zero, and where it comes from.
    pub fn allowances(&self) -> Vec<Allowance> {
        let side = if self.observed >= self.predicted {
            Side::Above
        } else {
            Side::Below
        };
        let mut parts = vec![Allowance {
            source: "chance",
            amount: self.scatter.reach(self.predicted, side),
        }];
        parts.extend(&self.biases);
        parts.push(Allowance {
            source: "rounding",
            amount: self.rounding(),
        });
        parts.retain(|part| part.amount != 0.0);
        parts
    }

    fn rounding(&self) -> f64 {
        ROUNDING * self.predicted.abs() + LEAST_ALLOWANCE
    }

    /// Only an observation above the prediction counts against it.
    pub(crate) fn at_most(self) -> Self {
        Self {
            is_bound: true,
            ..self
        }
    }

    /// Adds a computed allowance, such as the distance that a limit still is from its value at
    /// finite t. It must not be computed from a gap to the prediction, or it would swallow any error there.
    pub(crate) fn allowing(mut self, source: &'static str, amount: f64) -> Self {
        self.biases.push(Allowance {
            source,
            amount: amount.abs(),
        });
        self.summed()
    }

    /// The same test of another prediction.
    pub(crate) fn against(&self, name: impl Into<String>, predicted: f64) -> Self {
        let check = Self {
            name: name.into(),
            predicted,
            ..self.clone()
        };
        check.summed()
    }

    /// Whether an observation of at most `largest` could fail it.
    pub(crate) fn could_fail(&self, largest: f64) -> bool {
        let worst = Self {
            observed: largest,
            ..self.clone()
        };
        !worst.summed().passes()
    }

    /// Where the true value is `truth`, a prediction that is past this on one `side` is rejected as
    /// surely as a right one passes. The observation can stray towards it, and gets its allowance.
    pub(crate) fn blind_edge(&self, truth: f64, side: Side) -> f64 {
        let bias: f64 = self.biases.iter().map(|part| part.amount).sum();
        let shift = side.sign() * (bias + self.rounding());
        let expected = truth + shift;
        let strayed = expected + side.sign() * self.scatter.reach(expected, side);
        self.scatter.limit(strayed + shift, side)
    }

    /// The least true value that could have given the observation.
    pub(crate) fn least_truth(&self) -> f64 {
        self.scatter.limit(self.observed, Side::Below)
    }

    /// The closest to failing, standing for them all. Of bounds that hold, that is the tightest.
    pub(crate) fn worst(checks: impl IntoIterator<Item = Self>) -> Option<Self> {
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

    /// Whether the observation is outside it. A check with a NaN neither passes nor is rejected, so
    /// it counts for no claim and catches no control.
    pub fn is_rejected(&self) -> bool {
        self.strain() > 1.0
    }

    /// How the observation stands to the prediction: `≤` under a bound, `≈` within the allowance
    /// otherwise, and `>` or `≠` outside it.
    pub fn relation(&self) -> &'static str {
        match (self.passes(), self.is_bound) {
            (true, true) if self.observed <= self.predicted => "≤",
            (true, _) => "≈",
            (false, true) => ">",
            (false, false) => "≠",
        }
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
        assert_tells_apart(against(0.54).allowing("", 0.04), against(f64::NAN));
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

    #[test]
    fn an_observation_over_its_bound_is_never_shown_as_under_it() {
        let mean = Mean::of(&uniform_values());
        let relation = |excess: f64| {
            Check::mean("", mean, mean.value - excess)
                .at_most()
                .relation()
        };
        assert_eq!([-0.001, 0.001, 0.1].map(relation), ["≤", "≈", ">"]);
    }

    #[test]
    fn the_allowance_is_the_sum_of_its_named_parts() {
        let check = Check::frequency("", 40, 100, 0.5).allowing("lag", -0.25);
        let parts = check.allowances();
        let sources: Vec<&str> = parts.iter().map(|part| part.source).collect();
        assert_eq!(sources, ["chance", "lag", "rounding"]);
        assert_eq!(check.allowance, parts[0].amount + 0.25 + parts[2].amount);
    }

    #[test]
    fn a_bound_that_no_observation_passes_cannot_fail() {
        let could_fail = |chance| {
            Check::frequency("", 0, 100, chance)
                .at_most()
                .could_fail(1.0)
        };
        assert_eq!([0.5, 0.9].map(could_fail), [true, false]);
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
