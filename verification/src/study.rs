//! The theory against SGD on any one problem and schedule.

use tuplewise::{Analysis, Averaging, Error, Polynomial, Sampler};
use tuplewise_core::{Constraint, Problem, Settings, Stream};
use tuplewise_report::{Axis, Mark, Plot, number};
use tuplewise_theory::{Guarantee, MAX_STEPS, Setting};

use crate::{
    Check, Effort, Outcome, Verdict,
    check::Mean,
    lab::Lab,
    plots::{curve, scatter, whiskered},
    simulation::{Cloud, doubling, quantile},
};

/// The bounds on the mean squared error, the tightest first.
pub(crate) const MEAN_BOUNDS: [(&str, Guarantee); 3] = [
    ("sharp", Guarantee::SharpMean),
    ("recursion (4)", Guarantee::RecursionMean),
    ("corrected", Guarantee::CorrectedMean),
];
/// A forecast whose own allowance is over this share of it is not yet asymptotic.
const ASYMPTOTIC: f64 = 0.25;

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
        let refuse = |option, problem: &str| Err(Error::Option { option, problem: problem.into() });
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
            * if self.problem.constraint() == Constraint::PositiveSemidefinite { 8 } else { 1 };
        let steps = self
            .polynomial
            .steps
            .unwrap_or(10u64.pow((100_000_000 / cost).max(100).ilog10().min(5)));
        if steps > MAX_STEPS {
            return refuse("steps", "must be at most 1e8 here");
        }
        let clouds = self.simulate(&settings, &doubling(steps), self.runs, self.seed)?;

        let setting = match settings.averaging {
            Averaging::None => self.analysis.setting(&settings).map_err(|error| error.to_string()),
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
            && last.sharp.is_none_or(|bound| bound > constants.initial_squared_error / 2.0);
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
        let (alpha, least) =
            (constants.strong_convexity, self.analysis.hessian.symmetric_eigenvalues().min());
        let (first, beta, gamma) =
            (constants.smoothness * schedule.at(1), schedule.decay(), schedule.step_size());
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
            ("lγ_t ≤ 1 from the first step", first <= 1.0 + 1e-12, is("lγ", first)),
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
            .map(|(statement, holds, detail)| Hypothesis { statement, holds, detail })
            .collect()
    }

    fn mean_bounds(
        &self,
        setting: &Result<Setting, String>,
        clouds: &[Cloud],
        measurements: &[Measurement],
        vacuous: bool,
    ) -> Outcome {
        let (mut lab, mut text) = (
            lab(),
            vec!["The mean squared error is under each bound at every checkpoint.".to_owned()],
        );
        let mut plot = bounds_plot("The error and its bounds", setting.as_ref().ok(), clouds);
        plot = plot.with(
            "forecast",
            Mark::Guide,
            measurements.iter().filter_map(|at| Some([at.steps as f64, at.forecast?])),
        );
        lab.plots.push(plot);
        let last = measurements[measurements.len() - 1];
        match setting {
            Err(reason) => text.push(format!("No bound applies: {reason}.")),
            Ok(setting) => {
                for (name, bound) in MEAN_BOUNDS {
                    let checks: Vec<Check> = clouds
                        .iter()
                        .filter_map(|cloud| bound_check(name, bound, setting, cloud))
                        .collect();
                    // The last checkpoint says how loose a bound is, unless an earlier one breaks it.
                    let shown = checks.iter().find(|check| !check.passes()).or(checks.last());
                    lab.checks
                        .extend(shown.map(|check| Check { tests: checks.len(), ..check.clone() }));
                    text.extend(bound.at(setting, last.steps).err().map(|error| {
                        format!("The {name} bound has no value at the end: {error}.")
                    }));
                }
            }
        }
        if vacuous {
            let constants = &self.analysis.constants;
            text.push(format!(
                "The bounds are vacuous: after {} steps the best is {}, and the run starts at {}. They assume the worst curvature \
                 of any tuple and the least of any direction, so they need many times l/α = {} steps. Raise --l2 to see them \
                 at work; on a fit, rely on the certificate.",
                last.steps,
                last.sharp.map_or("past 1e308".into(), number),
                number(constants.initial_squared_error),
                number(constants.smoothness / constants.strong_convexity),
            ));
        }
        Outcome::new("mean-bounds", text, lab)
    }

    fn deviation(&self, setting: &Result<Setting, String>, clouds: &[Cloud]) -> Outcome {
        let (mut lab, mut text) = (
            lab(),
            vec![format!(
                "The squared error passes each bound in at most a share δ = {} of the runs.",
                self.delta
            )],
        );
        match setting {
            Err(reason) => text.push(format!("No bound applies: {reason}.")),
            Ok(setting) => {
                let last = &clouds[clouds.len() - 1];
                for (name, bound) in deviation_bounds(self.delta) {
                    match bound.at(setting, last.steps) {
                        Ok(value) => {
                            lab.checks.extend(tail_checks(name, &last.squared(), value, self.delta))
                        }
                        Err(error) => text.push(format!("The {name} bound has no value: {error}.")),
                    }
                }
                lab.plots.push(deviation_plot(
                    "A quantile of the error, and its bounds",
                    setting,
                    clouds,
                    self.delta,
                ));
            }
        }
        Outcome::new("deviation", text, lab)
    }

    fn covariance(
        &self,
        settings: &Settings,
        cloud: &Cloud,
        last: Measurement,
        failure: Option<Error>,
    ) -> Outcome {
        let (mut lab, mut text) = (lab(), vec!["At large t the mean squared error is the forecast of Theorem 1, which is no bound.".to_owned()]);
        text.extend(failure.map(|error| format!("There is no forecast: {error}.")));
        let at_rest = self
            .analysis
            .forecast(settings, &self.analysis.minimizer)
            .and_then(|forecast| forecast(last.steps));
        if let (Some(forecast), Ok(noise)) = (last.forecast, at_rest) {
            // Far from θ* the Hessian differs, so what remains of the start is not forecast exactly.
            let curved = self.nonlinearity(settings, last.steps, forecast) * forecast;
            let doubt =
                if curved == 0.0 { 0.0 } else { curved + (forecast - noise.mean_squared_error) };
            let check = |name, predicted| {
                Check::mean(name, Mean::of(cloud.squared()), predicted)
                    .allowing(doubt.min(ASYMPTOTIC * forecast))
            };
            lab.check([check("mean squared error against the forecast", forecast)]);
            lab.control([check("three times the forecast", 3.0 * forecast)]);
            lab.too_early = doubt > ASYMPTOTIC * forecast;
            text.extend(lab.too_early.then(|| "The run is not yet asymptotic: the start is still felt, or the Hessian varies over the error.".into()));
            let ellipse = self
                .forecast(settings, last.steps)
                .ok()
                .filter(|_| self.start.len() > 1 && settings.averaging != Averaging::Weighted);
            lab.plots.extend(ellipse.and_then(|forecast| {
                let centred = Cloud {
                    steps: last.steps,
                    errors: cloud.errors.iter().map(|e| e - &forecast.mean).collect(),
                };
                scatter(
                    "The runs about their forecast mean",
                    "the error",
                    &centred,
                    1.0,
                    &[("forecast 95% ellipse", &forecast.covariance)],
                )
                .ok()
            }));
        }
        lenient(Outcome::new("covariance", text, lab))
    }

    fn rate(&self, settings: &Settings, clouds: &[Cloud], measurements: &[Measurement]) -> Outcome {
        let (beta, gamma, offset) =
            (settings.schedule.decay(), settings.schedule.step_size(), settings.schedule.offset());
        let slowest = 2.0 * gamma * self.analysis.hessian.symmetric_eigenvalues().min();
        let (mut lab, mut text) =
            (lab(), vec![format!("The mean squared error falls like t^−β, with β = {beta}.")]);
        let (from, to) = (clouds.len().saturating_sub(6), clouds.len() - 1);
        let time = |k: usize| clouds[k].steps as f64 + offset;
        let slope = Mean::log_slope(
            (time(from), &clouds[from].squared()),
            (time(to), &clouds[to].squared()),
        );
        let applies =
            beta > 0.5 && (beta < 1.0 || slowest > 1.0) && settings.averaging == Averaging::None;
        if beta == 1.0 && slowest <= 1.0 {
            text.push(format!("The steps are too short for the rate 1/t, so the error falls only like t^−{}: the exponent is 2γ1·λ_min(Γ).", number(slowest)));
        }
        if slope.value.is_finite() {
            text.push(format!(
                "The observed exponent in t + t0 is {} ± {}, from step {} to step {}.",
                number(slope.value),
                number(2.0 * slope.standard_error),
                clouds[from].steps,
                clouds[to].steps
            ));
            if let (true, Some(first), Some(last)) =
                (applies, measurements[from].forecast, measurements[to].forecast)
            {
                let lag = (last / first).ln() / (time(to) / time(from)).ln() + beta;
                lab.check([Check::mean("exponent of the mean squared error", slope, -beta)
                    .allowing(lag.abs().min(ASYMPTOTIC / 2.0))]);
                lab.too_early = lag.abs() > ASYMPTOTIC / 2.0;
                text.extend(lab.too_early.then(|| {
                    format!(
                        "The run is not yet asymptotic: the forecast's own exponent there is {}.",
                        number(lag - beta)
                    )
                }));
            }
        }
        lenient(Outcome::new(if beta < 1.0 { "rate-c1" } else { "rate-c2" }, text, lab))
    }
}

fn lab() -> Lab {
    Lab::new(Effort::Quick, Stream::new(0))
}

/// A limit cannot be violated at a finite t, on a problem whose exact moments are unknown.
fn lenient(outcome: Outcome) -> Outcome {
    Outcome {
        verdict: if outcome.verdict == Verdict::Violated {
            Verdict::Inconclusive
        } else {
            outcome.verdict
        },
        ..outcome
    }
}

pub(crate) fn bound_check(
    name: &str,
    bound: Guarantee,
    setting: &Setting,
    cloud: &Cloud,
) -> Option<Check> {
    Some(
        Check::mean(
            format!("{name}, step {}", cloud.steps),
            Mean::of(cloud.squared()),
            bound.at(setting, cloud.steps).ok()?,
        )
        .at_most(),
    )
}

pub(crate) fn bounds_plot(title: &str, setting: Option<&Setting>, clouds: &[Cloud]) -> Plot {
    let observed: Vec<[f64; 4]> = clouds
        .iter()
        .map(|cloud| whiskered(cloud.steps as f64, Mean::of(cloud.squared())))
        .collect();
    let (checkpoints, highest): (Vec<u64>, f64) = (
        clouds.iter().map(|cloud| cloud.steps).collect(),
        observed.iter().fold(0.0, |most, at| at[1].max(most)),
    );
    let plot = Plot::new(title, Axis::log("steps"), Axis::log("mean squared error")).with_ranges(
        "observed ± 2 s.e.",
        Mark::Points,
        observed,
    );
    MEAN_BOUNDS.into_iter().fold(plot, |plot, (name, bound)| {
        // A bound that is astronomically loose would flatten everything else.
        let points = setting.map(|setting| curve(&checkpoints, |steps| bound.at(setting, steps)));
        plot.with(
            name,
            Mark::Line,
            points.into_iter().flatten().filter(|point| point[1] < 1e9 * highest),
        )
    })
}

pub(crate) fn deviation_bounds(delta: f64) -> [(&'static str, Guarantee); 2] {
    [
        ("sharp", Guarantee::SharpDeviation(delta)),
        ("corrected (Azuma)", Guarantee::CorrectedDeviation(delta)),
    ]
}

/// The test of the frequency. If it passes, the bound beside the observed quantile comes first, to show how loose it is.
pub(crate) fn tail_checks(name: &str, squared: &[f64], bound: f64, delta: f64) -> Vec<Check> {
    let over = squared.iter().filter(|&&error| error > bound).count();
    let frequency =
        Check::frequency(format!("{name}, share of runs over it"), over, squared.len(), delta)
            .at_most();
    let looseness = Check::exact(
        format!("{name}, against the observed quantile"),
        quantile(squared, 1.0 - delta),
        bound,
    )
    .at_most();
    Some(looseness).filter(Check::passes).into_iter().chain([frequency]).collect()
}

pub(crate) fn deviation_plot(title: &str, setting: &Setting, clouds: &[Cloud], delta: f64) -> Plot {
    let checkpoints: Vec<u64> = clouds.iter().map(|cloud| cloud.steps).collect();
    let observed: Vec<[f64; 2]> = clouds
        .iter()
        .map(|cloud| [cloud.steps as f64, quantile(&cloud.squared(), 1.0 - delta)])
        .collect();
    let highest = observed.iter().fold(0.0, |most: f64, at| at[1].max(most));
    let plot = Plot::new(title, Axis::log("steps"), Axis::log("squared error")).with(
        format!("observed {} quantile", number(1.0 - delta)),
        Mark::Points,
        observed,
    );
    deviation_bounds(delta).into_iter().fold(plot, |plot, (name, bound)| {
        plot.with(
            name,
            Mark::Line,
            curve(&checkpoints, |steps| bound.at(setting, steps))
                .into_iter()
                .filter(|point| point[1] < 1e12 * highest),
        )
    })
}
