//! From a solved objective to a model, in the file's units and with its summary.

use super::{
    candidates::CHANCE,
    curves::curves,
    options::FitOptions,
    overfit,
    probabilities::{self, Scored},
    selection::Validation,
};
use crate::{
    dataset::Dataset,
    error::Error,
    fit::Solved,
    inference::{StandardErrors, standard_errors},
    metrics::Evaluation,
    model::{Attribution, Expansion, LabelledRows, Model, NO_PROBABILITY, Predictor, Summary},
    objective::{Objective, Point},
    task::components,
};

/// A metric's training accuracy is measured on at most this many rows, evenly spaced.
const TRAINING_QUERIES: usize = 2_000;

/// `reference` holds the training rows if the model is a metric, and is `None` for a score.
pub(super) fn model(
    objective: &Objective,
    solved: &Solved,
    reference: Option<&Dataset>,
    validation: &Validation,
    options: &FitOptions,
    notes: &mut Vec<String>,
) -> Result<Model, Error> {
    let errors = standard_errors(objective, solved, notes);
    let (predictor, train) = match reference {
        Some(rows) => transform(objective, &solved.point, rows, options, notes)?,
        None => score(
            objective,
            &solved.point,
            validation.rows.as_ref(),
            options,
            notes,
        )?,
    };
    if train.concordance == Some(1.0) && errors.is_some() {
        let note = "the scores put every training pair in order, so the penalty settles the \
                    coefficients' size, and their intervals are no evidence";
        notes.push(note.into());
    }

    let model = Model {
        target: objective.data.target.clone(),
        encoder: objective.data.pipeline.encoder().clone(),
        curves: curves(objective, &predictor.weights()[0], errors.as_ref()),
        predictor,
        cutoff: options.cutoff,
        summary: summary(objective, solved, errors, train, validation.concordance),
    };
    let has_estimates = model.summary.optimism.is_some() || model.summary.standard_errors.is_some();
    if reference.is_none() && !has_estimates {
        let note = "there is no estimate of how far the training rows flatter the model, so judge \
            it on others";
        notes.push(note.into());
    }
    model.require_finite()?;
    Ok(model)
}

/// A score and its training quality, from the scores that the fit already has.
fn score(
    objective: &Objective,
    point: &Point,
    held_out: Option<&Scored>,
    options: &FitOptions,
    notes: &mut Vec<String>,
) -> Result<(Predictor, Evaluation), Error> {
    let labels = &objective.data.labels;
    let pipeline = &objective.data.pipeline;
    let sums = objective.require_exact()?.sums;
    let scores = sums.in_row_order(&point.scores);

    let coefficients = pipeline.before_scaling(&point.theta);
    let outcomes = &labels.outcomes;
    let is_binary = labels.task().is_binary();
    let has_groups = outcomes.has_groups();
    if (is_binary || outcomes.are_times()) && has_groups {
        notes.push(format!(
            "there are no probabilities, since {NO_PROBABILITY}"
        ));
    }
    let offset = pipeline.score_offset(&coefficients);
    let expansion = expansion(objective, &coefficients);
    let has_means = expansion.is_some() || !pipeline.encoder().is_of_indices();
    let predictor = Predictor::Score {
        coefficients,
        expansion,
        calibration: (is_binary && !has_groups)
            .then(|| probabilities::calibration(&scores, outcomes, held_out).shifted(offset)),
        hazard: (outcomes.are_times() && !has_groups)
            .then(|| probabilities::hazard(&scores, outcomes, held_out).shifted(offset)),
        means: has_means.then(|| pipeline.means().to_vec()),
    };
    let train = Evaluation::of_scores(labels, &sums.pairs, &scores, options.cutoff, &options.at)?;
    Ok((predictor, train))
}

/// What a score with these `coefficients` needs of its basis, unless that is linear.
fn expansion(objective: &Objective, coefficients: &[f64]) -> Option<Box<Expansion>> {
    let pipeline = &objective.data.pipeline;
    let expander = pipeline.expander()?;
    let cells = objective.features().cells()?;
    let attribution = Attribution::new(expander, coefficients, pipeline.means());
    Some(Box::new(Expansion {
        baselines: attribution.baselines(cells, &objective.data.labels.outcomes.weights),
        expander: expander.clone(),
    }))
}

/// A metric and its training quality, for which each of the `rows` has the others as neighbours.
fn transform(
    objective: &Objective,
    point: &Point,
    rows: &Dataset,
    options: &FitOptions,
    notes: &mut Vec<String>,
) -> Result<(Predictor, Evaluation), Error> {
    let pipeline = &objective.data.pipeline;
    let mut components = components(pipeline, &point.theta);
    if let Some(kept) = options.components.filter(|&kept| kept < components.len()) {
        notes.push(format!(
            "the model keeps {kept} of the metric's {} directions; the objective and the \
             certificate are those of the whole metric",
            components.len()
        ));
        components.truncate(kept);
    }
    let predictor = Predictor::Transform {
        components,
        factors: pipeline.factors().to_vec(),
    };
    let sample = LabelledRows::new(rows, rows.task(), pipeline.encoder())?;
    let train = predictor.evaluate(&sample, None, options.cutoff, &[], TRAINING_QUERIES)?;
    Ok((predictor, train))
}

fn summary(
    objective: &Objective,
    solved: &Solved,
    errors: Option<StandardErrors>,
    train: Evaluation,
    held_out: Option<f64>,
) -> Summary {
    let solution = &solved.solution;
    let optimism = |trained: f64| match held_out {
        Some(held_out) => Some((trained - held_out.max(CHANCE)).max(0.0)),
        None => overfit::optimism(objective, solved, errors.as_ref(), trained),
    };
    let mut summary = Summary {
        rows: objective.data.labels.len(),
        groups: objective.data.labels.group_count(),
        tuples: objective.space().count() as f64,
        loss: objective.loss,
        l2: objective.penalty,
        scale: objective.scale(),
        precision: Some(objective.precision()),
        objective: solution.objective,
        objective_is_exact: solution.objective_is_exact,
        steps: solution.steps,
        tuples_drawn: solution.tuples_drawn,
        certificate: solution.certificate,
        standard_errors: None,
        degrees_of_freedom: None,
        scale_degrees_of_freedom: None,
        unidentified: Vec::new(),
        optimism: train.concordance.and_then(optimism),
        train,
    };
    if let Some(errors) = errors {
        summary.standard_errors = Some(errors.values);
        summary.degrees_of_freedom = errors.degrees_of_freedom;
        summary.scale_degrees_of_freedom = Some(errors.scale_degrees_of_freedom);
        summary.unidentified = errors.unidentified;
    }
    summary
}
