//! A whole fit: the penalty, the objective, its solution and the model.

use std::{ops::ControlFlow, time::Instant};

use tuplewise_core::Settings;

use super::{
    assembly::{Assembly, Counts},
    candidates::Candidate,
    cross_validation::Trial,
    options::FitOptions,
    selection::{self, Chosen},
};
use crate::{
    dataset::Dataset,
    error::Error,
    fit::{
        Checkpoint, Derivatives, Ending, Monitor, Progress, Stage, solve_objective,
        takes_whole_steps,
    },
    inference::Influences,
    metrics::{Evaluation, check_times},
    model::Model,
    objective::Objective,
};

/// A model, and how the fit went.
#[derive(Debug)]
#[non_exhaustive]
pub struct Fit {
    /// The model.
    pub model: Model,
    /// What was minimised.
    pub objective: Objective,
    /// The minimiser that was found, on the scaled features.
    pub theta: Vec<f64>,
    /// Why SGD stopped.
    pub ending: Ending,
    /// The learning curve.
    pub curve: Vec<Checkpoint>,
    /// The settings of the polynomial schedule, if that ran.
    pub settings: Option<Settings>,
    /// The penalties that cross-validation tried.
    pub trials: Vec<Trial>,
    /// The bases that it tried, the simplest first, if it tried any but the linear one.
    pub candidates: Vec<Candidate>,
    /// Whether each step visited all the tuples, and not a sample of them.
    pub took_whole_steps: bool,
    /// What was reduced, and why there is no certificate or no standard error.
    pub notes: Vec<String>,
    /// If the tolerance was missed, why, and what to do.
    pub warning: Option<String>,
    /// If the [optimism](crate::Summary::optimism) is large, that, and what to do.
    pub overfit: Option<String>,
    /// The seconds taken, apart from certifying.
    pub fit_seconds: f64,
    /// The seconds spent on exact sums and certificates.
    pub certify_seconds: f64,
    /// The seconds of both until the certificate was known. The rest went on the standard errors, the
    /// probabilities and the training quality.
    pub seconds_to_certificate: f64,
    /// The rows among which a metric looks for neighbours.
    reference: Option<Dataset>,
}

impl Fit {
    /// The model's quality on [matching](Dataset::matching) data. A metric's neighbours are
    /// training rows, and survival times are those of the options.
    ///
    /// # Errors
    /// As [`Model::evaluate_at`].
    pub fn evaluate(&self, data: &Dataset) -> Result<Evaluation, Error> {
        let times = &self.model.summary().train.times;
        self.model.evaluate_at(data, self.reference.as_ref(), times)
    }
}

/// Fits a model, by default until its certificate is within the tolerance.
///
/// The table's memory is freed as the scaled rows are made, unless a clone of it is kept.
///
/// # Errors
/// If an option is out of range or does not suit the task, memory is refused, or SGD diverges.
/// A missed tolerance is no error: see [`Fit::ending`].
pub fn fit(data: Dataset, options: &FitOptions) -> Result<Fit, Error> {
    fit_observed(data, options, |_| ControlFlow::Continue(()))
}

/// As [`fit`], calling `observer` many times a second. If it breaks, the model so far is returned.
///
/// # Errors
/// As [`fit`], or [`Error::Interrupted`] if it breaks while the penalty is being chosen, or before
/// any step has gained.
pub fn fit_observed(
    data: Dataset,
    options: &FitOptions,
    mut observer: impl FnMut(&Progress) -> ControlFlow<()>,
) -> Result<Fit, Error> {
    options.check()?;
    let output = data.task().output();
    output.check_basis(options.objective.basis, data.encoded.encoder.cells())?;
    let dimension = output.dimension(data.features(), options.objective_at(0.0).for_design());
    output.check_components(options.components, dimension)?;
    check_times(
        &data.labels.outcomes,
        &options.at,
        data.encoded.table.name(),
    )?;
    let started = Instant::now();
    let mut monitor = Monitor::new(&mut observer);

    let mut notes = Vec::new();
    let chosen = selection::choose(&data, options, &mut monitor, &mut notes)?;
    let Chosen { basis, l2, .. } = chosen;
    let reference = output.needs_reference().then(|| data.clone());
    let objective = Objective::new(data, &options.for_basis(basis).objective_at(l2))?;
    let solving = options.for_solving();
    monitor.stage = takes_whole_steps(&objective, &solving).then_some(Stage {
        basis,
        l2,
        is_trial: false,
        share_done: 0.0,
    });
    let mut solved = solve_objective(&objective, objective.start(), &solving, &mut monitor)?;

    if solved.solution.ending == Ending::Interrupted && solved.solution.theta == objective.start() {
        return Err(Error::Interrupted);
    }

    if solved.took_whole_steps && monitor.look_up() {
        // On wide rows, what is estimated from a Hessian takes longer than the fit.
        solved.derivatives = None;
        solved.within = None;
    }

    let assembly = Assembly {
        objective: &objective,
        solved: &solved,
        counts: Counts::of(&objective),
        chosen: &chosen,
        reference: reference.as_ref(),
        options,
    };
    let influences = |derivatives: &Derivatives| {
        Some(Influences::of(
            objective.exact()?,
            &solved.point,
            &derivatives.gradient,
        ))
    };
    let product = assembly.finish(influences, &mut notes)?;
    Ok(Fit {
        model: product.model,
        overfit: product.overfit,
        objective,
        theta: solved.solution.theta,
        ending: solved.solution.ending,
        curve: solved.solution.curve,
        settings: solved.solution.settings,
        trials: chosen.trials,
        candidates: chosen.candidates,
        took_whole_steps: solved.took_whole_steps,
        notes,
        warning: product.warning,
        fit_seconds: (started.elapsed() - monitor.certifying).as_secs_f64(),
        certify_seconds: monitor.certifying.as_secs_f64(),
        seconds_to_certificate: (monitor.certified_at - started).as_secs_f64(),
        reference,
    })
}
