//! From a solved objective to a model, in the file's units and with its summary.

use super::{
    advice, candidates::CHANCE, curves::curves, notes, options::FitOptions, overfit, probabilities,
    selection::Chosen,
};
use crate::{
    data::effective_count,
    dataset::Dataset,
    error::Error,
    fit::{Derivatives, Solved},
    inference::{Influences, StandardErrors, standard_errors},
    metrics::Evaluation,
    model::{Attribution, Expansion, LabelledRows, Model, NO_PROBABILITY, Predictor, Summary},
    objective::{Objective, Point},
    task::components,
};

/// A metric's training accuracy is measured on at most this many rows, evenly spaced.
const TRAINING_QUERIES: usize = 2_000;

/// What a model tells of all its training rows.
pub(crate) struct Counts {
    pub(crate) rows: usize,
    /// The equal rows that they count as, if they have weights.
    pub(crate) effective_rows: Option<f64>,
    pub(crate) groups: usize,
    pub(crate) tuples: f64,
    pub(crate) greatest_outcome: f64,
}

impl Counts {
    pub(super) fn of(objective: &Objective) -> Self {
        let outcomes = &objective.data.labels.outcomes;
        let weights = outcomes.weights.unequal();
        Self {
            rows: outcomes.len(),
            effective_rows: weights.map(|weights| effective_count(weights.iter().copied())),
            groups: outcomes.group_count(),
            tuples: objective.space().count() as f64,
            greatest_outcome: outcomes.values.iter().copied().fold(f64::MIN, f64::max),
        }
    }
}

/// All that a model is made of.
pub(crate) struct Assembly<'a> {
    /// It has all the training rows or, on a cluster, a sample of them.
    pub(crate) objective: &'a Objective,
    pub(crate) solved: &'a Solved,
    pub(crate) counts: Counts,
    pub(crate) chosen: &'a Chosen,
    /// The training rows if the model is a metric, and `None` for a score.
    pub(crate) reference: Option<&'a Dataset>,
    pub(crate) options: &'a FitOptions,
}

/// A model, with the warnings of a [`Fit`](crate::Fit).
pub(crate) struct Product {
    pub(crate) model: Model,
    pub(crate) warning: Option<String>,
    pub(crate) overfit: Option<String>,
}

impl Assembly<'_> {
    /// `influences` gives those of all the rows, at a point with these derivatives.
    pub(crate) fn finish(
        &self,
        influences: impl FnOnce(&Derivatives) -> Option<Influences> + Send,
        notes: &mut Vec<String>,
    ) -> Result<Product, Error> {
        let Self {
            objective,
            solved,
            chosen,
            ..
        } = *self;
        notes.extend_from_slice(objective.notes());
        notes.extend(notes::on_the_run(objective, solved));
        let on_the_weights = |effective| notes::on_the_weights(self.counts.rows, effective);
        notes.extend(self.counts.effective_rows.map(on_the_weights));
        if chosen.validation.concordance.is_some() {
            notes.extend(notes::on_repeated_rows(objective));
        }
        // Much of the training quality is measured on one thread, so the others do not wait for it.
        let mut later_notes = Vec::new();
        let (trained, errors) = rayon::join(
            || self.predictor(&mut later_notes),
            || standard_errors(objective, solved, influences, notes),
        );
        notes.append(&mut later_notes);
        let model = self.model(trained?, errors, notes)?;
        Ok(Product {
            warning: advice::warning(objective, solved, self.options.tolerance),
            overfit: overfit::warning(objective, &model, !chosen.trials.is_empty())
                // Held-out rows have already shown what the model is worth.
                .filter(|_| chosen.candidates.is_empty()),
            model,
        })
    }

    /// With its training quality.
    fn predictor(&self, notes: &mut Vec<String>) -> Result<(Predictor, Evaluation), Error> {
        match self.reference {
            Some(rows) => transform(
                self.objective,
                &self.solved.point,
                rows,
                self.options,
                notes,
            ),
            None => self.score(notes),
        }
    }

    fn model(
        &self,
        (predictor, train): (Predictor, Evaluation),
        errors: Option<StandardErrors>,
        notes: &mut Vec<String>,
    ) -> Result<Model, Error> {
        let objective = self.objective;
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
            cutoff: self.options.cutoff,
            summary: self.summary(errors, train),
        };
        let is_negligible = model.summary.standard_errors.is_some()
            && !overfit::may_be_hidden(objective, self.solved);
        let has_estimates = model.summary.optimism.is_some() || is_negligible;
        if self.reference.is_none() && !has_estimates {
            let note = "there is no estimate of how far the training rows flatter the model, so \
                        judge it on others";
            notes.push(note.into());
        }
        model.require_finite()?;
        Ok(model)
    }

    /// A score and its training quality, from the scores that the fit already has.
    fn score(&self, notes: &mut Vec<String>) -> Result<(Predictor, Evaluation), Error> {
        let point = &self.solved.point;
        let labels = &self.objective.data.labels;
        let pipeline = &self.objective.data.pipeline;
        let exact = self.objective.require_exact()?;
        let scores = exact.sums.in_row_order(&point.scores);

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
        let expansion = expansion(self.objective, &coefficients);
        let has_means = expansion.is_some() || !pipeline.encoder().is_of_indices();
        let held_out = self.chosen.validation.rows.as_ref();
        let last_time = self.counts.greatest_outcome;
        let predictor = Predictor::Score {
            coefficients,
            expansion,
            calibration: (is_binary && !has_groups)
                .then(|| probabilities::calibration(&scores, outcomes, held_out).shifted(offset)),
            hazard: (outcomes.are_times() && !has_groups).then(|| {
                probabilities::hazard(&scores, outcomes, held_out, last_time).shifted(offset)
            }),
            means: has_means.then(|| pipeline.means().to_vec()),
        };
        let FitOptions { cutoff, at, .. } = self.options;
        let train = Evaluation::of_scores(labels, exact.pairs, &scores, *cutoff, at)?;
        Ok((predictor, train))
    }

    /// Rows can be left out one by one only if all are at hand.
    fn optimism(&self, errors: Option<&StandardErrors>, trained: f64) -> Option<f64> {
        match self.chosen.validation.concordance {
            Some(held_out) => Some((trained - held_out.max(CHANCE)).max(0.0)),
            None if self.objective.data.labels.len() < self.counts.rows => None,
            None => overfit::optimism(self.objective, self.solved, errors, trained),
        }
    }

    fn summary(&self, errors: Option<StandardErrors>, train: Evaluation) -> Summary {
        let objective = self.objective;
        let solution = &self.solved.solution;
        let optimism = |trained: f64| self.optimism(errors.as_ref(), trained);
        let mut summary = Summary {
            rows: self.counts.rows,
            groups: self.counts.groups,
            tuples: self.counts.tuples,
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
