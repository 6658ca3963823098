//! Each task's measures of quality.

use tuplewise_core::{DenseRows, OrderedPairs};

use super::Predictor;
use crate::{
    Dataset, Error, Evaluation, Labels, Task,
    metrics::{self, Ranked},
    preprocess::Scaling,
};

/// How data are scored.
#[derive(Clone, Copy)]
pub(crate) struct Assessor<'a> {
    pub(crate) predictor: &'a Predictor,
    /// The k of NDCG@k.
    pub(crate) cutoff: usize,
}

impl Assessor<'_> {
    /// A metric looks for neighbours in `reference` or, without one, among the data's other rows,
    /// for up to `queries` rows.
    pub(crate) fn evaluate(
        self,
        data: &Dataset,
        reference: Option<&Dataset>,
        queries: usize,
    ) -> Result<Evaluation, Error> {
        let outputs = |data: &Dataset| self.predictor.apply(&data.table, &data.binding);
        let Predictor::Transform {
            factors,
            components,
        } = self.predictor
        else {
            let pairs = data.labels.pairs(0..data.rows())?;
            return Ok(self.evaluate_scores(&data.labels, &pairs, &outputs(data)?));
        };
        let known = reference.unwrap_or(data);
        let scaling = Scaling {
            factors: factors.clone(),
            ..Scaling::fit(&known.table, &known.binding, None)?
        };
        let accuracy = |points: &dyn Fn(&Dataset) -> Result<DenseRows<f64>, Error>| {
            let apart = reference.map(points).transpose()?;
            let apart = apart
                .as_ref()
                .map(|points| (points, &known.labels.values[..]));
            Ok::<_, Error>(metrics::neighbour_accuracy(
                (&points(data)?, &data.labels.values),
                apart,
                queries,
            ))
        };
        let learned =
            accuracy(&|data| Ok(DenseRows::from_values(&outputs(data)?, components.len())?))?;
        let euclidean = accuracy(&|data| scaling.dense(data.table.clone(), &data.binding))?;
        Ok(Evaluation {
            rows: data.rows(),
            queries: Some(queries.min(data.rows())),
            knn_accuracy: Some(learned),
            euclidean_knn_accuracy: Some(euclidean),
            interval: Some(metrics::wilson_interval(learned, queries.min(data.rows()))),
            ..Evaluation::default()
        })
    }

    pub(crate) fn evaluate_scores(
        self,
        labels: &Labels,
        pairs: &OrderedPairs,
        scores: &[f64],
    ) -> Evaluation {
        let ranked = Ranked::new(labels, pairs, scores);
        let (concordance, interval) = ranked.concordance();
        let mut evaluation = Evaluation {
            rows: labels.len(),
            concordance: Some(concordance),
            interval,
            ..Evaluation::default()
        };
        match labels.task() {
            Task::Survival => {
                evaluation.events = Some(labels.events.iter().filter(|&&event| event).count())
            }
            _ if !labels.groups.is_empty() => {
                let (ndcg, map) = ranked.retrieval(self.cutoff);
                (evaluation.ndcg, evaluation.cutoff, evaluation.map) =
                    (Some(ndcg), Some(self.cutoff), Some(map));
            }
            Task::Auc => {
                let (curve, separation) = ranked.roc();
                (evaluation.gini, evaluation.ks, evaluation.roc) =
                    (Some(2.0 * concordance - 1.0), Some(separation), curve);
            }
            _ => evaluation.volume_under_surface = ranked.volume(),
        }
        evaluation
    }
}
