//! The theory against SGD on any one problem and schedule.

mod verdicts;

use tuplewise::{Analysis, Averaging, Error, Polynomial, Sampler};
use tuplewise_core::{Constraint, Problem, Settings};
use tuplewise_report::number;
use tuplewise_theory::MAX_STEPS;

use crate::{
    Outcome,
    bounds::MEAN_BOUNDS,
    check::Mean,
    simulation::{Cloud, doubling},
};

/// A problem with its [`Analysis`], and how to run SGD on it.
///
/// The example `own_kernel` makes one for a kernel of your own.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Study<'a> {
    pub(crate) problem: Problem<'a>,
    pub(crate) analysis: &'a Analysis,
    pub(crate) start: &'a [f64],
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

/// One hypothesis of the theorems, on this problem.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hypothesis {
    /// What it asks.
    pub statement: &'static str,
    /// Whether it is met.
    pub holds: bool,
    /// The numbers.
    pub detail: String,
}

/// The mean squared error after some steps. A formula that does not apply is `None`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Measurement {
    /// The steps.
    pub steps: u64,
    /// The mean over the runs.
    pub observed: f64,
    /// Its standard error.
    pub standard_error: f64,
    /// The forecast of Theorem 1 at finite t.
    pub forecast: Option<f64>,
    /// The sharp bound.
    pub sharp: Option<f64>,
    /// Recursion (4).
    pub recursion: Option<f64>,
    /// The corrected closed form.
    pub corrected: Option<f64>,
}

/// What a [`Study`] found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Findings {
    /// How SGD ran.
    pub settings: Settings,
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
            polynomial: Polynomial::default(),
            batch: 16,
            runs: 200,
            delta: 0.05,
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

    /// The problem's minimiser and constants.
    pub fn analysis(&self) -> &'a Analysis {
        self.analysis
    }

    /// Runs SGD, and compares it with every result that applies.
    ///
    /// # Errors
    /// If a setting is out of range, or SGD diverges.
    pub fn run(&self) -> Result<Findings, Error> {
        let constants = &self.analysis.constants;
        let refuse = |option, problem: &str| {
            Err(Error::Option {
                option,
                problem: problem.into(),
            })
        };
        if !(10..=1_000_000).contains(&self.runs) {
            return refuse("runs", "must be from 10 to 1000000");
        }
        if !(0.0 < self.delta && self.delta < 1.0) {
            return refuse("delta", "must be between 0 and 1");
        }
        let (alpha, l) = (constants.strong_convexity, constants.smoothness);
        let offset = if alpha > 0.0 { l / alpha } else { 1000.0 };
        let first_step = (l + alpha).recip();
        let settings = Settings::new(self.polynomial.schedule(first_step, 1.0, offset)?)
            .with_batch(self.batch)
            .with_sampler(self.polynomial.sampler)
            .with_averaging(self.polynomial.averaging.unwrap_or_default());
        let cost = (self.start.len() + 10)
            * self.batch.max(8)
            * if self.problem.constraint() == Constraint::PositiveSemidefinite {
                8
            } else {
                1
            };
        let steps = self
            .polynomial
            .steps
            .unwrap_or(10u64.pow((100_000_000 / cost).max(100).ilog10().min(5)));
        if steps > MAX_STEPS {
            return refuse("steps", "must be at most 1e8 here");
        }
        let clouds = self.simulate(&settings, &doubling(steps), self.runs, self.seed)?;

        let setting = match settings.averaging {
            Averaging::None => self
                .analysis
                .setting(&settings)
                .map_err(|error| error.to_string()),
            _ => Err("the bounds are about the last iterate, not an average".into()),
        };
        let forecast = self.analysis.forecast(&settings, self.start);
        let measure = |cloud: &Cloud| {
            let (steps, mean) = (cloud.steps, Mean::of(cloud.squared()));
            let [sharp, recursion, corrected] =
                MEAN_BOUNDS.map(|bound| bound.1.at(setting.as_ref().ok()?, steps).ok());
            let forecast = forecast
                .as_ref()
                .ok()
                .and_then(|forecast| forecast(steps).ok())
                .map(|error| error.mean_squared_error);
            Measurement {
                steps,
                observed: mean.value,
                standard_error: mean.standard_error,
                forecast,
                sharp,
                recursion,
                corrected,
            }
        };
        let measurements: Vec<Measurement> = clouds.iter().map(measure).collect();
        let last = measurements[measurements.len() - 1];
        let vacuous = setting.is_ok()
            && last
                .sharp
                .is_none_or(|bound| bound > constants.initial_squared_error / 2.0);
        let outcomes = vec![
            self.mean_bounds(&setting, &clouds, &measurements, vacuous),
            self.deviation(&setting, &clouds),
            self.covariance(&settings, &clouds[clouds.len() - 1], last, forecast.err()),
            self.rate(&settings, &clouds, &measurements),
        ];
        Ok(Findings {
            hypotheses: self.hypotheses(&settings),
            settings,
            measurements,
            outcomes,
            vacuous,
        })
    }

    fn hypotheses(&self, settings: &Settings) -> Vec<Hypothesis> {
        let (constants, schedule) = (&self.analysis.constants, settings.schedule);
        let (alpha, least) = (
            constants.strong_convexity,
            self.analysis.hessian.symmetric_eigenvalues().min(),
        );
        let (first, beta, gamma) = (
            constants.smoothness * schedule.at(1),
            schedule.decay(),
            schedule.step_size(),
        );
        let is = |symbol: &str, value: f64| format!("{symbol} = {}", number(value));
        let mut list = vec![
            (
                "every kernel is convex",
                constants.kernel_convexity >= 0.0,
                is("μ", constants.kernel_convexity),
            ),
            ("the risk is strongly convex", alpha > 0.0, is("α", alpha)),
            (
                "tuples are drawn with replacement",
                settings.sampler == Sampler::Incomplete,
                is("B", settings.batch as f64),
            ),
            (
                "θ* is interior",
                constants.boundary_gradient == 0.0,
                is("‖∇L_n(θ*)‖", constants.boundary_gradient),
            ),
            (
                "lγ_t ≤ 1 from the first step",
                first <= 1.0 + 1e-12,
                is("lγ", first),
            ),
            ("½ < β ≤ 1", beta > 0.5, is("β", beta)),
            (
                "the error is surely bounded",
                constants.error_bound.is_some(),
                constants
                    .error_bound
                    .map_or("Azuma's bound needs --radius".into(), |m1| is("M1", m1)),
            ),
        ];
        if beta == 1.0 {
            list.push((
                "2αγ1 > 1, for C₂",
                2.0 * alpha * gamma > 1.0,
                is("2αγ1", 2.0 * alpha * gamma),
            ));
            list.push((
                "2γ1·λ_min(Γ) > 1, for Σ*",
                2.0 * least * gamma > 1.0,
                is("2γ1·λ_min", 2.0 * least * gamma),
            ));
        }
        list.into_iter()
            .map(|(statement, holds, detail)| Hypothesis {
                statement,
                holds,
                detail,
            })
            .collect()
    }
}
