//! A predictor's quality on labelled rows.

use std::borrow::Cow;

use tuplewise_core::DenseRows;
use tuplewise_io::Table;

use super::predictor::Predictor;
use crate::{
    data::{Classified, Weights, neighbour_accuracy},
    dataset::Dataset,
    error::Error,
    inference::wilson_interval,
    metrics::{Evaluation, check_times},
    preprocess::{Binding, Encoder, Scaling},
    task::{Labels, Task},
};

/// A data set as a model's own encoder reads it.
pub(crate) struct LabelledRows<'a> {
    pub(super) table: &'a Table,
    pub(super) binding: Cow<'a, Binding>,
    pub(super) labels: &'a Labels,
}

impl<'a> LabelledRows<'a> {
    pub(crate) fn new(data: &'a Dataset, task: Task, encoder: &Encoder) -> Result<Self, Error> {
        let table = &data.encoded.table;
        if data.task() != task || !data.encoded.suits(encoder) {
            return Err(Error::columns(
                table,
                "its task or features differ from the model's",
            ));
        }
        Ok(Self {
            table,
            binding: data.encoded.binding_for(encoder)?,
            labels: &data.labels,
        })
    }

    /// Each row's class, by its number among the `other` rows.
    fn classes_among(&self, other: &LabelledRows<'_>) -> Result<Vec<f64>, Error> {
        let classes = self.labels.outcomes.classes_among(&other.labels.outcomes);
        classes.ok_or_else(|| {
            let problem = format!("it has no class in common with {}", other.table.name());
            Error::columns(self.table, problem)
        })
    }
}

impl Predictor {
    /// A score is measured with NDCG@`cutoff`, and at any survival `times`. A metric
    /// looks for the neighbours of up to `queries`
    /// rows, in `reference` or, without one, among the other rows.
    pub(crate) fn evaluate(
        &self,
        sample: &LabelledRows<'_>,
        reference: Option<&LabelledRows<'_>>,
        cutoff: usize,
        times: &[f64],
        queries: usize,
    ) -> Result<Evaluation, Error> {
        check_times(&sample.labels.outcomes, times, sample.table.name())?;
        match self {
            Self::Score { .. } => {
                let pairs = sample.labels.outcomes.pairs(0..sample.labels.len())?;
                let scores = self.apply(sample.table, &sample.binding)?;
                Evaluation::of_scores(sample.labels, &pairs, &scores, cutoff, times)
            }
            Self::Transform { factors, .. } => {
                let vote = Vote {
                    sample,
                    reference,
                    reference_classes: reference
                        .map_or(Ok(Vec::new()), |rows| rows.classes_among(sample))?,
                    queries: queries.min(sample.labels.len()),
                };
                let learned = vote.accuracy(|sample| self.transform(sample))?;
                Ok(Evaluation {
                    rows: sample.labels.len(),
                    queries: Some(vote.queries),
                    knn_accuracy: Some(learned),
                    interval: Some(wilson_interval(learned, vote.queries as f64)),
                    euclidean_knn_accuracy: Some(vote.euclidean_accuracy(factors)?),
                    ..Evaluation::default()
                })
            }
        }
    }

    fn transform(&self, sample: &LabelledRows<'_>) -> Result<DenseRows<f64>, Error> {
        let outputs = self.apply(sample.table, &sample.binding)?;
        Ok(DenseRows::from_values(&outputs, self.weights().len())?)
    }
}

/// Who asks, and among whom the neighbours are found.
struct Vote<'a> {
    sample: &'a LabelledRows<'a>,
    reference: Option<&'a LabelledRows<'a>>,
    /// By their numbers in the sample.
    reference_classes: Vec<f64>,
    queries: usize,
}

impl Vote<'_> {
    /// The accuracy where rows become points by `to_points`.
    fn accuracy(
        &self,
        to_points: impl Fn(&LabelledRows<'_>) -> Result<DenseRows<f64>, Error>,
    ) -> Result<f64, Error> {
        let sample = Classified {
            points: to_points(self.sample)?,
            classes: &self.sample.labels.outcomes.values,
        };
        let reference = self
            .reference
            .map(to_points)
            .transpose()?
            .map(|points| Classified {
                points,
                classes: &self.reference_classes,
            });
        Ok(neighbour_accuracy(
            &sample,
            reference.as_ref(),
            self.queries,
        ))
    }

    /// On features scaled by the training `factors`. Centring changes no distance, and keeps the
    /// search's products from cancelling.
    fn euclidean_accuracy(&self, factors: &[f64]) -> Result<f64, Error> {
        let known = self.reference.unwrap_or(self.sample);
        let mut scaling = Scaling::fit(known.table, &known.binding, &Weights::EQUAL, None)?;
        scaling.factors = factors.to_vec();
        self.accuracy(|sample| scaling.dense(sample.table.clone(), &sample.binding))
    }
}
