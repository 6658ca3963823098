//! What the theory says of a comparison: the optimum's test risk, and each sampler's forecast.

use rayon::prelude::*;
use tuplewise::{Analysis, Error, Expansion, Objective};
use tuplewise_core::Settings;

use super::{Curve, course::Course};

/// A forecast is far off if it misses the runs by this share of their distance from the optimum.
const FAR_OFF: f64 = 0.5;
/// A mean over runs is within this many standard errors of its expectation, 997 times in 1,000.
const STANDARD_ERRORS: f64 = 3.0;

/// The training optimum, and the test risk around it.
pub(super) struct Optimum {
    analysis: Analysis,
    pub(super) test_risk: f64,
    expansion: Result<Expansion, String>,
}

impl Optimum {
    pub(super) fn find(train: &Objective, test: &Objective) -> Result<Self, Error> {
        let analysis = train.analyze()?;
        let expansion = analysis
            .linearization(1)
            .and_then(|_| test.expand(&analysis));
        Ok(Self {
            test_risk: test.value(&analysis.minimizer)?,
            expansion: expansion.map_err(|error| error.to_string()),
            analysis,
        })
    }

    /// The mean test risk at each checkpoint, or why there is none.
    pub(super) fn forecast(
        &self,
        course: &Course<'_>,
        settings: &Settings,
    ) -> Result<Vec<f64>, String> {
        let expansion = self.expansion.as_ref()?;
        let forecast = || -> Result<Vec<f64>, Error> {
            let outlook = self
                .analysis
                .outlook(&course.problem, settings, course.start)?;
            (course.checkpoints.par_iter())
                .map(|&steps| expansion.mean_after(&outlook, steps))
                .collect()
        };
        forecast().map_err(|error| error.to_string())
    }

    /// Whether a curve's forecast misses its end by much, and by more than chance.
    pub(super) fn misses(&self, curve: &Curve, runs: usize) -> bool {
        let last = curve.means.len() - 1;
        let observed = curve.means[last];
        let chance = STANDARD_ERRORS * curve.deviations[last] / (runs as f64).sqrt();
        let allowed = chance + FAR_OFF * (observed - self.test_risk).abs();
        let forecast = curve.forecast.as_ref();
        forecast.is_some_and(|forecast| (forecast[last] - observed).abs() > allowed)
    }
}
