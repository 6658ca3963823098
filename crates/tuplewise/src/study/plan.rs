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
/// Trial runs that need this many times the law's steps show that the law does not describe them.
const FAR_OFF: u64 = 2;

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
    let confident = confidence
        .zip(forecast_steps)
        .and_then(|(confidence, in_mean)| {
            let stage = Stage {
                objective,
                analysis: &analysis,
                settings: &settings,
                outlook: &outlook,
                tolerance,
                confidence,
                seed: options.seed,
            };
            let found = with_confidence(&stage, in_mean, &mut notes);
            or_note(found, "forecast with confidence", &mut notes)
        });
    let guaranteed = guarantee(&analysis, &outlook, tolerance);
    let guaranteed_steps = or_note(guaranteed, "guarantee", &mut notes);
    let complete = analysis.step_noise(&problem, Sampler::Complete, settings.batch);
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
        confident_steps: confident.map(|(steps, _)| steps),
        rehearsal: confident.and_then(|(_, rehearsal)| rehearsal),
        seconds_per_step,
        guaranteed_steps,
        notes,
    })
}

/// The steps by the limit law, or as many more as trial runs call for.
fn with_confidence(
    stage: &Stage<'_>,
    in_mean: u64,
    notes: &mut Vec<String>,
) -> Result<(u64, Option<Rehearsal>), Error> {
    let by_law = steps_in_probability(stage.outlook, stage.tolerance, stage.confidence, in_mean)?;
    let Some(runs) = stage.affordable_runs(by_law) else {
        let note = "trial runs would take too long, so the confidence rests on the limit law alone";
        notes.push(note.into());
        return Ok((by_law, None));
    };
    let (steps, rehearsal) = stage.rehearse(runs, by_law)?;
    if steps > FAR_OFF * by_law {
        notes.push(format!(
            "the limit law asks for {by_law} steps and trial runs for {steps}, so the forecast for \
             the mean is too hopeful as well; shorter first steps would suit it better"
        ));
    }
    Ok((steps, Some(rehearsal)))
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
