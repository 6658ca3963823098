//! What a tolerance will cost under the paper's schedule.

use std::time::Instant;

use tuplewise_core::{Problem, Sampler, Settings, Sgd, Stream};
use tuplewise_theory::{Guarantee, Schedule};

use super::{
    analysis::Analysis,
    noise::StepNoise,
    outlook::{Outlook, require_narrow},
    rehearsal::{Rehearsal, Stage},
    search::{HORIZON, steps_in_mean, steps_in_probability},
};
use crate::{
    error::{Error, require},
    fit::default_settings,
    objective::Objective,
    train::FitOptions,
};

/// The tuples over which a step is timed.
const TIMED_TUPLES: u64 = 100_000;
/// Trial runs whose mean gap is this many times the forecast's refute it. Where it holds they are
/// about a fifth over, and their mean varies by 40% at most.
const FAR_OFF: f64 = 3.0;

/// The cost of a tolerance, forecast and guaranteed.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Plan {
    /// The measured constants.
    pub analysis: Analysis,
    /// The schedule, batch and averaging: those of the options, and recommended where they are silent.
    pub settings: Settings,
    /// The noise in a step's gradient.
    pub noise: StepNoise,
    /// A forecast of the steps after which the true gap is the tolerance, in mean.
    pub forecast_steps: Option<u64>,
    /// Whether trial runs of those steps ended far above the tolerance.
    pub forecast_is_refuted: bool,
    /// If a confidence was given, a forecast of the steps after which that share of the runs are
    /// within the tolerance.
    pub confident_steps: Option<u64>,
    /// The trial runs by which that was corrected, if they could be afforded.
    pub rehearsal: Option<Rehearsal>,
    /// The measured time of one step.
    pub seconds_per_step: f64,
    /// Steps that are proven to be enough in mean, for the last iterate of γ_t = 2/(α(t + 2l/α)).
    pub guaranteed_steps: Option<u64>,
    /// The complete sampler's gradient variance over the incomplete one's, at equal cost.
    pub variance_ratio: Option<f64>,
    /// Whether that is exact, as it is for pairs, and not an estimate.
    pub variance_ratio_is_exact: bool,
    /// Why any of these is missing.
    pub notes: Vec<String>,
}

/// Measures the objective, and forecasts the polynomial schedule of `options` on it.
///
/// # Errors
/// If an option is out of range, if the tuples do not suit the sampler, or as
/// [`Objective::analyze`].
pub fn plan(objective: &Objective, options: &FitOptions) -> Result<Plan, Error> {
    make_plan(objective, options, None)
}

/// As [`plan`], with the steps after which a share `confidence` of the runs are forecast to be
/// within the tolerance. That comes from the law of Theorem 1, with more if a [`Rehearsal`] calls for them,
/// and is no bound.
///
/// # Errors
/// Unless 0 < `confidence` < 1; past [`MAX_FORECAST`](crate::MAX_FORECAST) coefficients; or as
/// [`plan`].
pub fn plan_with_confidence(
    objective: &Objective,
    options: &FitOptions,
    confidence: f64,
) -> Result<Plan, Error> {
    let is_share = 0.0 < confidence && confidence < 1.0;
    require("confidence", confidence, "between 0 and 1", is_share)?;
    require_narrow(objective.dimension())?;
    make_plan(objective, options, Some(confidence))
}

fn make_plan(
    objective: &Objective,
    options: &FitOptions,
    confidence: Option<f64>,
) -> Result<Plan, Error> {
    options.check()?;
    let kernel = objective.kernel();
    let problem = objective.problem(&*kernel)?;
    let start = objective.start();
    let settings = default_settings(objective, &options.for_solving())?;
    let seconds_per_step = time_a_step(problem, &settings, &start, options.seed)?;
    let analysis = objective.analyze()?;
    let outlook = analysis.outlook(&problem, &settings, &start)?;

    let tolerance = options.tolerance;
    let mut notes = Vec::new();
    let forecast_steps = or_note(steps_in_mean(&outlook, tolerance), "forecast", &mut notes);
    let stage = Stage {
        objective,
        problem,
        analysis: &analysis,
        settings: &settings,
        outlook: &outlook,
        tolerance,
        seed: options.seed,
    };
    let refutation = forecast_steps.and_then(|steps| refutation(&stage, steps));
    notes.extend(refutation.clone());
    let confident = confidence.zip(forecast_steps).and_then(|(level, in_mean)| {
        let found = with_confidence(&stage, level, in_mean, refutation.is_some());
        or_note(found, "forecast with confidence", &mut notes)
    });
    if confident.is_some_and(|(_, rehearsal)| rehearsal.is_none()) {
        let note = "trial runs would take too long, so the confidence rests on the limit law alone";
        notes.push(note.into());
    }
    let guaranteed = guarantee(&analysis, &outlook, tolerance);
    let guaranteed_steps = or_note(guaranteed, "guarantee", &mut notes);
    let complete = complete_noise(&analysis, &problem, settings.batch);
    let complete = or_note(complete, "comparison of samplers", &mut notes);
    let ratio_of =
        |noise: &StepNoise| noise.covariance.trace() * noise.tuples / analysis.constants.variance;
    Ok(Plan {
        variance_ratio: complete.as_ref().map(ratio_of),
        variance_ratio_is_exact: complete.is_some_and(|noise| noise.standard_error.is_none()),
        noise: outlook.noise().clone(),
        analysis,
        settings,
        forecast_steps,
        forecast_is_refuted: refutation.is_some(),
        confident_steps: confident.map(|(steps, _)| steps),
        rehearsal: confident.and_then(|(_, rehearsal)| rehearsal),
        seconds_per_step,
        guaranteed_steps,
        notes,
    })
}

/// How trial runs contradict the forecast for the mean, if they do.
fn refutation(stage: &Stage<'_>, steps: u64) -> Option<String> {
    let outcome = match stage.mean_gap(steps) {
        Ok(Some(gap)) if gap > FAR_OFF * stage.tolerance => {
            format!("their mean gap is {gap:.2e}")
        }
        Ok(_) => return None,
        Err(error) => error.to_string(),
    };
    Some(format!(
        "trial runs refute the forecast for the mean, which holds only near the minimum and for \
         steps that do not overshoot it: {outcome}"
    ))
}

/// The steps by the limit law, or as many more as trial runs call for.
fn with_confidence(
    stage: &Stage<'_>,
    level: f64,
    in_mean: u64,
    is_law_refuted: bool,
) -> Result<(u64, Option<Rehearsal>), Error> {
    let by_law = steps_in_probability(stage.outlook, stage.tolerance, level, in_mean)?;
    match stage.affordable_runs(by_law) {
        Some(runs) => {
            let (steps, rehearsal) = stage.rehearse(runs, by_law, level)?;
            Ok((steps, Some(rehearsal)))
        }
        None if is_law_refuted => Err(Error::Limit(
            "the limit law is refuted, and trial runs of its steps would take too long".into(),
        )),
        None => Ok((by_law, None)),
    }
}

/// The complete sampler's noise, if there is any noise to compare it with.
fn complete_noise(
    analysis: &Analysis,
    problem: &Problem<'_>,
    batch: usize,
) -> Result<StepNoise, Error> {
    if analysis.constants.variance == 0.0 {
        let reason = "every tuple has the same gradient at the minimum";
        return Err(Error::Limit(reason.into()));
    }
    analysis.step_noise(problem, Sampler::Complete, batch)
}

fn or_note<T>(result: Result<T, Error>, what: &str, notes: &mut Vec<String>) -> Option<T> {
    if let Err(error) = &result {
        notes.push(format!("there is no {what}: {error}"));
    }
    result.ok()
}

fn time_a_step(
    problem: Problem<'_>,
    settings: &Settings,
    start: &[f64],
    seed: u64,
) -> Result<f64, Error> {
    let mut sgd = Sgd::new(problem, settings, start, Stream::new(seed))?;
    let started = Instant::now();
    sgd.run(TIMED_TUPLES.div_ceil(settings.batch as u64))?;
    Ok(started.elapsed().as_secs_f64() / sgd.steps() as f64)
}

/// The steps of γ_t = 2/(α(t + 2l/α)) after which the corrected bound is within the tolerance.
fn guarantee(analysis: &Analysis, outlook: &Outlook, tolerance: f64) -> Result<u64, Error> {
    let constants = analysis.constants;
    let strong_convexity = constants.strong_convexity;
    if strong_convexity == 0.0 {
        return Err(Error::option("l2", "must be positive for the bounds"));
    }
    let offset = 2.0 * constants.smoothness / strong_convexity;
    let schedule = Schedule::polynomial(2.0 / strong_convexity, 1.0, offset)?;
    let setting = outlook.setting_with(schedule)?;

    // The ‖e‖ at which ‖∇L_n(θ*)‖·‖e‖ + L‖e‖²/2 is the tolerance.
    let slope = constants.boundary_gradient;
    let root = (slope * slope + 2.0 * constants.risk_smoothness * tolerance).sqrt();
    let distance = 2.0 * tolerance / (slope + root);
    Ok(Guarantee::CorrectedMean.steps_needed(&setting, distance * distance, HORIZON)?)
}
