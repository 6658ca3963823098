//! What the theory says of a comparison: the optimum's test risk, and each sampler's forecast.

use rayon::prelude::*;
use tuplewise::{Analysis, Ending, Error, Expansion, MAX_FORECAST, Objective};
use tuplewise_core::{Constraint, Problem, Settings};

use super::{Curve, course::Course};

/// A forecast is far off if it misses the runs by this share of their distance from the optimum.
const FAR_OFF: f64 = 0.5;
/// A mean over runs is within this many standard errors of its expectation, 997 times in 1,000.
const STANDARD_ERRORS: f64 = 3.0;

/// A fit that is certified to this stands for the optimum where there is no forecast.
const OPTIMUM_TOLERANCE: f64 = 1e-5;

/// The test risk of the training optimum, and what a forecast needs or why there is none.
pub(super) struct Optimum {
    pub(super) test_risk: f64,
    around: Result<(Analysis, Expansion), String>,
}

impl Optimum {
    pub(super) fn find(
        train: &Objective,
        problem: &Problem<'_>,
        test: &Objective,
    ) -> Result<Self, Error> {
        if let Some(reason) = why_no_forecast(problem) {
            return Ok(Self {
                test_risk: test.value(&certified_optimum(train, problem)?)?,
                around: Err(reason),
            });
        }
        let analysis = train.analyze()?;
        let expansion = analysis
            .linearization(1)
            .and_then(|_| test.expand(&analysis));
        Ok(Self {
            test_risk: test.value(&analysis.minimizer)?,
            around: expansion
                .map(|expansion| (analysis, expansion))
                .map_err(|error| error.to_string()),
        })
    }

    /// The mean test risk at each checkpoint, or why there is none.
    pub(super) fn forecast(
        &self,
        course: &Course<'_>,
        settings: &Settings,
    ) -> Result<Vec<f64>, String> {
        let (analysis, expansion) = self.around.as_ref()?;
        let forecast = || -> Result<Vec<f64>, Error> {
            let outlook = analysis.outlook(&course.problem, settings, course.start)?;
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

/// The reason, if it is known without an analysis, which in these cases can take minutes.
fn why_no_forecast(problem: &Problem<'_>) -> Option<String> {
    if problem.constraint() == Constraint::PositiveSemidefinite {
        return Some("it needs θ* inside the constraint, where a metric's seldom is".into());
    }
    let dimension = problem.kernel().dimension();
    (dimension > MAX_FORECAST).then(|| {
        format!("it is made for up to {MAX_FORECAST} coefficients, and there are {dimension}")
    })
}

fn certified_optimum(train: &Objective, problem: &Problem<'_>) -> Result<Vec<f64>, Error> {
    if problem.l2() > 0.0 && train.is_exact() {
        let solution = train.minimize(OPTIMUM_TOLERANCE)?;
        if solution.ending == Ending::Certified {
            return Ok(solution.theta);
        }
    }
    Err(Error::Limit(format!(
        "no fit is certified to {OPTIMUM_TOLERANCE:e}"
    )))
}
