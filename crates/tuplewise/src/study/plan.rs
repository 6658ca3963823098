//! What a tolerance will cost under the paper's schedule.

use std::time::Instant;

use tuplewise_core::{Batch, Batches, Sampler, Settings, Sgd, Stream};
use tuplewise_theory::{Guarantee, Schedule, Setting};

use super::analysis::{Analysis, require_incomplete};
use crate::{
    error::Error,
    fit::default_settings,
    linalg::{add_scaled, dot},
    objective::Objective,
    train::FitOptions,
};

/// The tuples over which a step is timed.
const TIMED_TUPLES: u64 = 100_000;
/// The complete sampler's variance is estimated from this many batches, or from fewer if they would
/// hold over this many tuples, but from at least this many.
const MOST_BATCHES: usize = 4_000;
const MOST_TUPLES: usize = 1 << 24;
const LEAST_BATCHES: usize = 30;
/// No forecast or guarantee looks further.
const HORIZON: u64 = 1 << 62;
/// A forecast is found to within one of this many parts between two powers of 2.
const PARTS: u32 = 32;

/// The cost of a tolerance, forecast and guaranteed.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Plan {
    /// The measured constants.
    pub analysis: Analysis,
    /// The recommended schedule, batch and averaging.
    pub settings: Settings,
    /// A forecast of the steps after which the true gap is the tolerance, in mean.
    pub forecast_steps: Option<u64>,
    /// The measured time of one step.
    pub seconds_per_step: f64,
    /// Steps that are proven to be enough in mean, for the last iterate of γ_t = 2/(α(t + 2l/α)).
    pub guaranteed_steps: Option<u64>,
    /// An estimate of the complete sampler's gradient variance over the incomplete one's, at equal cost.
    pub variance_ratio: Option<f64>,
    /// Why any of these is missing.
    pub notes: Vec<String>,
}

/// Measures the objective, and forecasts the polynomial schedule of `options` on it.
///
/// # Errors
/// If an option is out of range, if the sampler is not the incomplete one, or as
/// [`Objective::analyze`].
pub fn plan(objective: &Objective, options: &FitOptions) -> Result<Plan, Error> {
    options.check()?;
    if let Some(polynomial) = &options.polynomial {
        require_incomplete(polynomial.sampler, "a plan")?;
    }
    let analysis = objective.analyze()?;
    let settings = default_settings(objective, &options.for_solving())?;
    let seconds_per_step = time_a_step(objective, &settings, options.seed)?;

    let forecast = forecast(&analysis, &settings, &objective.start(), options.tolerance);
    let guarantee = guarantee(&analysis, settings.batch, options.tolerance);
    let ratio = variance_ratio(objective, &analysis, settings.batch, options.seed);
    let mut notes = Vec::new();
    Ok(Plan {
        forecast_steps: or_note(forecast, "forecast", &mut notes),
        guaranteed_steps: or_note(guarantee, "guarantee", &mut notes),
        variance_ratio: or_note(ratio, "comparison of samplers", &mut notes),
        analysis,
        settings,
        seconds_per_step,
        notes,
    })
}

fn or_note<T>(result: Result<T, Error>, what: &str, notes: &mut Vec<String>) -> Option<T> {
    if let Err(error) = &result {
        notes.push(format!("there is no {what}: {error}"));
    }
    result.ok()
}

fn time_a_step(objective: &Objective, settings: &Settings, seed: u64) -> Result<f64, Error> {
    let kernel = objective.kernel();
    let problem = objective.problem(&*kernel)?;
    let mut sgd = Sgd::new(problem, settings, &objective.start(), Stream::new(seed))?;
    let started = Instant::now();
    sgd.run(TIMED_TUPLES.div_ceil(settings.batch as u64))?;
    Ok(started.elapsed().as_secs_f64() / sgd.steps() as f64)
}

/// The steps after which the forecast excess risk is within the tolerance: the first power of 2
/// that is enough, then the first of the parts below it.
fn forecast(
    analysis: &Analysis,
    settings: &Settings,
    start: &[f64],
    tolerance: f64,
) -> Result<u64, Error> {
    let forecast = analysis.forecast(settings, start)?;
    let is_enough =
        |&steps: &u64| forecast(steps).is_ok_and(|error| error.excess_risk <= tolerance);
    let mut powers = (0..=HORIZON.ilog2()).map(|power| 1 << power);
    let enough: u64 = powers
        .find(is_enough)
        .ok_or(tuplewise_theory::Error::Unreachable {
            target: tolerance,
            limit: HORIZON,
            unit: "steps",
        })?;
    let part_length = enough as f64 / f64::from(2 * PARTS);
    let mut parts =
        (1..=PARTS).map(|part| enough / 2 + (part_length * f64::from(part)).ceil() as u64);
    Ok(parts.find(is_enough).unwrap_or(enough))
}

/// The steps of γ_t = 2/(α(t + 2l/α)) after which the corrected bound is within the tolerance.
fn guarantee(analysis: &Analysis, batch: usize, tolerance: f64) -> Result<u64, Error> {
    let constants = analysis.constants;
    let strong_convexity = constants.strong_convexity;
    if strong_convexity == 0.0 {
        return Err(Error::option("l2", "must be positive for the bounds"));
    }
    let offset = 2.0 * constants.smoothness / strong_convexity;
    let schedule = Schedule::polynomial(2.0 / strong_convexity, 1.0, offset)?;
    let setting = Setting::new(constants, schedule, batch as u64)?;

    // The ‖e‖ at which ‖∇L_n(θ*)‖·‖e‖ + L‖e‖²/2 is the tolerance.
    let slope = constants.boundary_gradient;
    let root = (slope * slope + 2.0 * constants.risk_smoothness * tolerance).sqrt();
    let distance = 2.0 * tolerance / (slope + root);
    Ok(Guarantee::CorrectedMean.steps_needed(&setting, distance * distance, HORIZON)?)
}

/// The sample variance of the complete sampler's gradient at θ*, over v1/B.
fn variance_ratio(
    objective: &Objective,
    analysis: &Analysis,
    batch: usize,
    seed: u64,
) -> Result<f64, Error> {
    let kernel = objective.kernel();
    let theta = &analysis.minimizer;
    let mut batches = Batches::new(objective.space(), Sampler::Complete, batch)?;
    let draws = MOST_BATCHES.min(MOST_TUPLES / batch).max(LEAST_BATCHES);

    let mut stream = Stream::new(seed);
    let mut tuples = Vec::new();
    let mut scratch = Vec::new();
    let mut sum = vec![0.0; theta.len()];
    let mut squares = 0.0;
    for _ in 0..draws {
        tuples.clear();
        batches.append(&mut stream, &mut tuples);
        let mut drawn = Batch::new(&tuples, objective.space().arity(), &mut scratch);
        let mut gradient = vec![0.0; theta.len()];
        kernel.add_gradients(theta, &mut drawn, batches.divisor().recip(), &mut gradient);
        add_scaled(&mut sum, 1.0, &gradient);
        squares += dot(&gradient, &gradient);
    }
    let variance = (squares - dot(&sum, &sum) / draws as f64) / (draws - 1) as f64;
    Ok(variance * batches.divisor() / analysis.constants.variance)
}
