//! The theory against SGD on any one problem and schedule.

mod covariance;
mod defaults;
mod deviation;
mod hypotheses;
mod limits;
mod mean_bounds;
mod rate;
mod runs;

use std::ops::RangeInclusive;

pub use hypotheses::Hypothesis;
pub use runs::Measurement;
use runs::Runs;
use tuplewise::{Analysis, Error, Polynomial, StepNoise};
use tuplewise_core::{Problem, Settings};
use tuplewise_theory::{MAX_STEPS, Setting, sharp::LocalCurvature};

use crate::{
    evidence::Outcome,
    problems::BuiltIn,
    simulation::{Simulator, doubling},
};

/// Fewer runs give no standard error worth the name, and more take too much memory.
const ALLOWED_RUNS: RangeInclusive<usize> = 10..=1_000_000;

/// A problem with its [`Analysis`], and how to run SGD on it.
///
/// The example `own_kernel` makes one for a kernel of your own.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Study<'a> {
    problem: Problem<'a>,
    analysis: &'a Analysis,
    start: &'a [f64],
    local_curvature: Option<&'a LocalCurvature>,
    /// The schedule. The default is the last iterate of γ_t = 1/(α(t + l/α)), for up to 100,000 steps.
    pub polynomial: Polynomial,
    /// The batch B; 16 by default.
    pub batch: usize,
    /// The independent runs; 200 by default.
    pub runs: usize,
    /// The chance with which a bound in probability may fail; 0.05 by default.
    pub delta: f64,
    /// The seed.
    pub seed: u64,
}

/// What a [`Study`] found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Findings {
    /// How SGD ran.
    pub settings: Settings,
    /// The noise in a step's gradient.
    pub noise: StepNoise,
    /// What the bounds on the last iterate take, unless none applies to this problem and sampler.
    pub setting: Option<Setting>,
    /// Which hypotheses hold.
    pub hypotheses: Vec<Hypothesis>,
    /// The error at each checkpoint.
    pub measurements: Vec<Measurement>,
    /// The verdicts on the mean bounds, the bounds in probability, the forecast and the rate.
    pub outcomes: Vec<Outcome>,
    /// Whether no bound promises even to halve the starting error.
    pub vacuous: bool,
}

impl<'a> Study<'a> {
    /// A study with the default run. `start` must be the one that `analysis` was made for.
    pub fn new(problem: Problem<'a>, analysis: &'a Analysis, start: &'a [f64]) -> Self {
        Self {
            problem,
            analysis,
            start,
            local_curvature: None,
            polynomial: Polynomial::default(),
            batch: defaults::BATCH,
            runs: defaults::RUNS,
            delta: defaults::DELTA,
            seed: 0,
        }
    }

    /// Sets the schedule.
    #[must_use]
    pub fn with_polynomial(self, polynomial: Polynomial) -> Self {
        Self { polynomial, ..self }
    }

    /// Sets the batch.
    #[must_use]
    pub fn with_batch(self, batch: usize) -> Self {
        Self { batch, ..self }
    }

    /// Sets the number of runs.
    #[must_use]
    pub fn with_runs(self, runs: usize) -> Self {
        Self { runs, ..self }
    }

    /// Sets δ.
    #[must_use]
    pub fn with_delta(self, delta: f64) -> Self {
        Self { delta, ..self }
    }

    /// Sets the seed.
    #[must_use]
    pub fn with_seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Also tests the bound in probability with this local curvature, which must be the problem's.
    #[must_use]
    pub fn with_local_curvature(self, curvature: impl Into<Option<&'a LocalCurvature>>) -> Self {
        Self {
            local_curvature: curvature.into(),
            ..self
        }
    }

    /// The problem's minimiser and constants.
    pub fn analysis(&self) -> &'a Analysis {
        self.analysis
    }

    /// Runs SGD, and compares it with every result that applies.
    ///
    /// # Errors
    /// If a setting is out of range, or SGD diverges.
    pub fn run(&self) -> Result<Findings, Error> {
        self.check()?;
        let settings = self.settings()?;
        let checkpoints = doubling(self.steps()?);
        let simulator = Simulator {
            problem: self.problem,
            analysis: self.analysis,
            start: self.start,
        };
        let clouds = simulator.clouds(&settings, &checkpoints, self.runs, self.seed)?;
        let runs = Runs::new(simulator, settings, clouds)?;
        let mut outcomes = vec![
            mean_bounds::judge(&runs),
            deviation::judge(&runs, self.delta, self.local_curvature),
            covariance::judge(&runs),
            rate::judge(&runs),
        ];
        if self.analysis.assumes_kernel {
            let remark =
                "The kernel's Hessian and constants are assumed: a probe has not refuted them.";
            outcomes
                .iter_mut()
                .for_each(|outcome| outcome.text.push(remark.into()));
        }
        Ok(Findings {
            hypotheses: hypotheses::examine(self.analysis, &runs.settings, runs.outlook.noise()),
            noise: runs.outlook.noise().clone(),
            setting: runs.outlook.setting().ok(),
            vacuous: runs.bounds_are_vacuous(),
            settings: runs.settings,
            measurements: runs.measurements,
            outcomes,
        })
    }

    fn check(&self) -> Result<(), Error> {
        if !ALLOWED_RUNS.contains(&self.runs) {
            return Err(refusal("runs", "must be from 10 to 1000000"));
        }
        if !(0.0 < self.delta && self.delta < 1.0) {
            return Err(refusal("delta", "must be between 0 and 1"));
        }
        Ok(())
    }

    fn settings(&self) -> Result<Settings, Error> {
        let schedule = defaults::schedule(&self.polynomial, &self.analysis.constants)?;
        Ok(Settings::new(schedule)
            .with_batch(self.batch)
            .with_sampler(self.polynomial.sampler)
            .with_averaging(self.polynomial.averaging.unwrap_or_default()))
    }

    fn steps(&self) -> Result<u64, Error> {
        match self.polynomial.steps {
            None => Ok(defaults::steps(
                &self.problem,
                self.batch,
                self.settings()?.schedule,
            )),
            Some(steps) if steps <= MAX_STEPS => Ok(steps),
            Some(_) => Err(refusal("steps", "must be at most 1e8 here")),
        }
    }
}

fn refusal(option: &'static str, problem: &str) -> Error {
    Error::Option {
        option,
        problem: problem.into(),
    }
}

impl BuiltIn {
    /// This problem, ready to be run.
    ///
    /// # Errors
    /// None for the built-in problems; the type is that of building any problem.
    pub fn study(&self) -> Result<Study<'_>, Error> {
        Ok(Study::new(self.problem()?, &self.analysis, &self.start))
    }
}
