//! What a tolerance will cost under the paper's schedule.

use std::time::Instant;

use tuplewise_core::{Batch, Batches, Settings, Sgd, Stream};
use tuplewise_theory::{Guarantee, Iterate, Schedule, Setting};

use crate::{
    Analysis, Averaging, Error, FitOptions, Objective, Sampler,
    fit::default_settings,
    numeric::{add_scaled, dot, plus},
};

/// The tuples in the pilot that times a step.
const PILOT_TUPLES: u64 = 100_000;
/// The batches from which the complete sampler's variance is estimated.
const PILOT_BATCHES: usize = 4_000;
/// No forecast or guarantee looks further.
const HORIZON: u64 = 1 << 62;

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
    if options
        .polynomial
        .as_ref()
        .is_some_and(|given| given.sampler != Sampler::Incomplete)
    {
        return Err(Error::option("sampler", "must be incomplete for a plan"));
    }
    let analysis = objective.analyze()?;
    let settings = default_settings(
        objective,
        &options.polynomial.clone().unwrap_or_default(),
        options.batch,
        options.seed,
    )?;
    let kernel = objective.kernel();
    let mut sgd = Sgd::new(
        objective.problem(&*kernel)?,
        &settings,
        &objective.start(),
        Stream::new(options.seed),
    )?;
    let started = Instant::now();
    sgd.run(PILOT_TUPLES.div_ceil(settings.batch as u64))?;
    let seconds_per_step = started.elapsed().as_secs_f64() / sgd.steps() as f64;

    let mut notes = Vec::new();
    let mut noted = |what: &str, error: Error| notes.push(format!("there is no {what}: {error}"));
    Ok(Plan {
        forecast_steps: forecast(&analysis, &settings, &objective.start(), options.tolerance)
            .map_err(|error| noted("forecast", error))
            .ok(),
        guaranteed_steps: guarantee(&analysis, settings.batch, options.tolerance)
            .map_err(|error| noted("guarantee", error))
            .ok(),
        variance_ratio: variance_ratio(objective, &analysis, settings.batch, options.seed)
            .map_err(|error| noted("comparison of samplers", error))
            .ok(),
        analysis,
        settings,
        seconds_per_step,
        notes,
    })
}

impl Analysis {
    /// The forecast of Theorem 1 for a run from `start`, as a function of the steps.
    ///
    /// # Errors
    /// If θ* is on the boundary, or the sampler is not the incomplete one.
    pub fn forecast(
        &self,
        settings: &Settings,
        start: &[f64],
    ) -> Result<impl Fn(u64) -> Result<tuplewise_theory::ErrorForecast, Error> + use<>, Error> {
        if settings.sampler != Sampler::Incomplete {
            return Err(Error::option(
                "sampler",
                "must be incomplete for a forecast",
            ));
        }
        let (linear, error) = (
            self.linearization(settings.batch)?,
            plus(start, -1.0, &self.minimizer),
        );
        let schedule = theory_schedule(settings)?;
        let iterate = match settings.averaging {
            Averaging::Uniform => Iterate::Average,
            Averaging::Weighted => Iterate::WeightedAverage,
            _ => Iterate::Last,
        };
        Ok(move |steps| Ok(linear.forecast_error(schedule, iterate, &error, steps)?))
    }

    /// The constants with the schedule and batch of `settings`, for the bounds.
    ///
    /// # Errors
    /// If the objective is not strongly convex, or the sampler is not the incomplete one.
    pub fn setting(&self, settings: &Settings) -> Result<Setting, Error> {
        if settings.sampler != Sampler::Incomplete {
            return Err(Error::option(
                "sampler",
                "must be incomplete for the bounds",
            ));
        }
        Ok(Setting::new(
            self.constants,
            theory_schedule(settings)?,
            settings.batch as u64,
        )?)
    }
}

fn theory_schedule(settings: &Settings) -> Result<Schedule, Error> {
    let schedule = settings.schedule;
    Ok(Schedule::polynomial(
        schedule.step_size(),
        schedule.decay(),
        schedule.offset(),
    )?)
}

fn forecast(
    analysis: &Analysis,
    settings: &Settings,
    start: &[f64],
    tolerance: f64,
) -> Result<u64, Error> {
    let forecast = analysis.forecast(settings, start)?;
    let is_enough = |steps: u64| forecast(steps).is_ok_and(|error| error.excess_risk <= tolerance);
    let doubled = (0..=HORIZON.ilog2())
        .map(|power| 1 << power)
        .find(|&steps| is_enough(steps));
    let high: u64 = doubled.ok_or(tuplewise_theory::Error::Unreachable {
        target: tolerance,
        limit: HORIZON,
        unit: "steps",
    })?;
    let steps = (1..=32)
        .map(|part| high / 2 + (high as f64 * f64::from(part) / 64.0).ceil() as u64)
        .find(|&steps| is_enough(steps));
    Ok(steps.unwrap_or(high))
}

fn guarantee(analysis: &Analysis, batch: usize, tolerance: f64) -> Result<u64, Error> {
    let constants = analysis.constants;
    let (alpha, slope) = (constants.strong_convexity, constants.boundary_gradient);
    if alpha == 0.0 {
        return Err(Error::option("l2", "must be positive for the bounds"));
    }
    let setting = Setting::new(
        constants,
        Schedule::polynomial(2.0 / alpha, 1.0, 2.0 * constants.smoothness / alpha)?,
        batch as u64,
    )?;
    // The ‖e‖ at which ‖∇L_n(θ*)‖·‖e‖ + L‖e‖²/2 is the tolerance.
    let distance = 2.0 * tolerance
        / (slope + (slope * slope + 2.0 * constants.risk_smoothness * tolerance).sqrt());
    Ok(Guarantee::CorrectedMean.steps_needed(&setting, distance * distance, HORIZON)?)
}

fn variance_ratio(
    objective: &Objective,
    analysis: &Analysis,
    batch: usize,
    seed: u64,
) -> Result<f64, Error> {
    let (kernel, theta, mut stream) = (objective.kernel(), &analysis.minimizer, Stream::new(seed));
    let mut batches = Batches::new(objective.space(), Sampler::Complete, batch)?;
    let (mut sum, mut squares, mut tuples, mut scratch) =
        (vec![0.0; theta.len()], 0.0, Vec::new(), Vec::new());
    let draws = PILOT_BATCHES.min((1 << 24) / batch).max(30);
    for _ in 0..draws {
        tuples.clear();
        batches.append(&mut stream, &mut tuples);
        let (mut gradient, mut batch) = (
            vec![0.0; theta.len()],
            Batch::new(&tuples, objective.space().arity(), &mut scratch),
        );
        kernel.add_gradients(theta, &mut batch, batches.divisor().recip(), &mut gradient);
        add_scaled(&mut sum, 1.0, &gradient);
        squares += dot(&gradient, &gradient);
    }
    let variance = (squares - dot(&sum, &sum) / draws as f64) / (draws - 1) as f64;
    Ok(variance * batches.divisor() / analysis.constants.variance)
}
