//! From a data set to a certified model.

mod auto;
mod cross_validation;
mod epoch;
mod pilot;
mod polynomial;
mod run;
mod stiffness;

use std::{ops::ControlFlow, time::Instant};

pub use cross_validation::Trial;
pub(crate) use epoch::inverse;
pub(crate) use polynomial::default_settings;
pub use run::{Checkpoint, Progress};
use run::{Ending, Run, Solution};
use tuplewise_core::Settings;

use crate::{
    Dataset, Error, Evaluation, FitOptions, Model, Objective, ObjectiveOptions, Penalty,
    Polynomial, Scale, Summary, inference,
    numeric::dot,
    task::{Assessor, Design, Predictor},
};

/// A metric's training accuracy is measured on at most this many rows, evenly spaced.
const TRAINING_QUERIES: usize = 2_000;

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
    /// The learning curve.
    pub curve: Vec<Checkpoint>,
    /// The settings of the polynomial schedule, if that ran.
    pub settings: Option<Settings>,
    /// The penalties that cross-validation tried.
    pub trials: Vec<Trial>,
    /// What was reduced, and why there is no certificate or no standard error.
    pub notes: Vec<String>,
    /// If the tolerance was missed, why, and what to do.
    pub warning: Option<String>,
    /// The seconds taken, apart from certifying.
    pub fit_seconds: f64,
    /// The seconds spent on exact sums and certificates.
    pub certify_seconds: f64,
    /// The rows among which a metric looks for neighbours.
    reference: Option<Dataset>,
}

impl Fit {
    /// The model's quality on [matching](Dataset::matching) data. A metric's neighbours are
    /// training rows.
    ///
    /// # Errors
    /// As [`Model::evaluate`].
    pub fn evaluate(&self, data: &Dataset) -> Result<Evaluation, Error> {
        self.model.evaluate(data, self.reference.as_ref())
    }
}

/// Fits a model, by default until its certificate is within the tolerance.
///
/// The table's memory is freed as the scaled rows are made, unless a clone of it is kept.
///
/// # Errors
/// If an option is out of range or does not suit the task, memory is refused, or SGD diverges.
/// A missed tolerance is no error: see [`Certificate::reached`](crate::Certificate::reached).
pub fn fit(data: Dataset, options: &FitOptions) -> Result<Fit, Error> {
    fit_observed(data, options, |_| ControlFlow::Continue(()))
}

/// As [`fit`], calling `observer` many times a second. If it breaks, the model so far is returned.
///
/// # Errors
/// As [`fit`].
pub fn fit_observed(
    data: Dataset,
    options: &FitOptions,
    mut observer: impl FnMut(&Progress) -> ControlFlow<()>,
) -> Result<Fit, Error> {
    options.check()?;
    let started = Instant::now();
    let reference = Design::needs_reference(data.task()).then(|| data.clone());
    let l2 = if let Penalty::Fixed(l2) = options.objective.l2 {
        l2
    } else {
        0.0
    };
    let mut objective = Objective::new(
        data,
        &ObjectiveOptions {
            l2: Penalty::Fixed(l2),
            ..options.objective.clone()
        },
    )?;
    Predictor::check_components(&objective.data.design, options.components)?;
    let (mut notes, mut trials) = (objective.notes().to_vec(), Vec::new());
    let mut run = Run::new(options, &mut observer);
    if let Penalty::CrossValidated(folds) = options.objective.l2 {
        (objective.l2, trials) = cross_validation::choose(&objective, folds, &mut run)?;
    }

    let solution = solve(&objective, objective.start(), &mut run)?;
    let warning = solution.advice(&objective, &run);
    if objective.l2 == 0.0 {
        notes.push("with --l2 0 the minimum may not exist, as on separable data, so there is no certificate".into());
    }
    let Solution {
        point,
        certificate,
        settings,
        ..
    } = &solution;
    let errors = inference::standard_errors(
        &objective,
        &solution.point,
        solution.derivatives.as_ref(),
        &mut notes,
    );
    let prepared = &objective.data;
    let mut predictor = Predictor::new(
        &prepared.design,
        &prepared.scaling,
        &point.theta,
        options.components,
    );
    let train = match (&reference, objective.exact()) {
        (None, Some(exact)) => {
            let mut scores = vec![0.0; prepared.labels.len()];
            exact
                .sums
                .rows()
                .iter()
                .zip(&point.scores)
                .for_each(|(&row, &score)| scores[row] = score);
            // Dense rows are centred, which takes this off each score.
            let offset = if objective.features().is_sparse() {
                0.0
            } else {
                dot(&predictor.outputs()[0], &prepared.scaling.means)
            };
            predictor.calibrate(&prepared.labels, &scores, offset);
            Assessor {
                predictor: &predictor,
                cutoff: options.cutoff,
            }
            .evaluate_scores(&prepared.labels, &exact.sums.pairs, &scores)
        }
        (Some(data), _) => Assessor {
            predictor: &predictor,
            cutoff: options.cutoff,
        }
        .evaluate(data, None, TRAINING_QUERIES)?,
        (None, None) => Evaluation::default(),
    };
    if train.concordance == Some(1.0) && errors.is_some() {
        notes.push("the scores put every training pair in order, so the penalty settles the coefficients' size, and their intervals are no evidence".into());
    }
    let summary = Summary {
        rows: prepared.labels.len(),
        tuples: objective.space().count() as f64,
        loss: objective.loss,
        l2: objective.l2,
        scale: objective.scale(),
        objective: point.value,
        objective_is_exact: objective.is_exact(),
        steps: run.steps,
        tuples_drawn: run.tuples,
        certificate: *certificate,
        standard_errors: errors.as_ref().map(|errors| errors.values.clone()),
        degrees_of_freedom: errors.as_ref().and_then(|errors| errors.degrees_of_freedom),
        unidentified: errors.map(|errors| errors.unidentified).unwrap_or_default(),
        train,
    };
    Ok(Fit {
        model: Model::new(prepared.schema.clone(), predictor, summary, options.cutoff)?,
        curve: run.finished_curve(&solution),
        settings: settings.clone(),
        theta: solution.point.theta,
        objective,
        trials,
        notes,
        warning,
        fit_seconds: (started.elapsed() - run.certifying).as_secs_f64(),
        certify_seconds: run.certifying.as_secs_f64(),
        reference,
    })
}

fn solve(objective: &Objective, start: Vec<f64>, run: &mut Run<'_>) -> Result<Solution, Error> {
    run.begin(objective);
    match (&run.options.polynomial, objective.exact()) {
        (None, Some(exact)) => auto::solve(exact, start, run),
        (polynomial, _) => polynomial::solve(
            objective,
            polynomial.as_ref().unwrap_or(&Polynomial::default()),
            start,
            run,
        ),
    }
}

impl Solution {
    /// Why the tolerance was missed, and what to do.
    fn advice(&self, objective: &Objective, run: &Run<'_>) -> Option<String> {
        let remedy = match self.ending {
            Ending::Converged => return None,
            Ending::Interrupted => "the fit was interrupted, and this is the model so far".into(),
            Ending::Steps if objective.l2 == 0.0 => return None,
            _ if !objective.is_exact() => "all class triplets of over 1024 rows can only be sampled, so the objective is an estimate and its bound is loose; raise --l2, or use --triplets neighbours".into(),
            Ending::Steps => "raise --steps, or leave it out to run until the tolerance".into(),
            Ending::Stalled => "the sums are not precise enough to go further; raise --tolerance or --l2, or scale the features".into(),
            Ending::Budget if objective.scale() == Scale::None => format!("the budget of {} tuples ran out; features on unequal scales slow SGD, so leave out --scale none, or raise --max-tuples", run.budget),
            Ending::Budget if self.settings.is_some() => format!("the budget of {} tuples ran out; raise --max-tuples, or use --schedule auto", run.budget),
            Ending::Budget => format!("the budget of {} tuples ran out; raise --max-tuples, --tolerance or --l2", run.budget),
        };
        Some(format!(
            "the tolerance {:e} was not reached: {remedy}",
            run.options.tolerance
        ))
    }
}
