//! The measures of one model on one data set.

use serde::{Deserialize, Serialize};
use tuplewise_core::OrderedPairs;

use super::{ranked::Ranked, timed::Censored};
use crate::{
    error::{Error, option_name},
    task::{Labels, Measure},
};

/// A model's quality on one data set. A measure that does not apply to the task is `None`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Evaluation {
    /// The rows.
    pub rows: usize,
    /// The share of rightly ordered pairs, a tie counting half: the AUC, or Harrell's C.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub concordance: Option<f64>,
    /// A 95% interval for it (DeLong's for the AUC), or for a metric's accuracy (Wilson's).
    /// There is none if the groups are too few, or if every pair is ordered alike.
    pub interval: Option<[f64; 2]>,
    /// 2·AUC − 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gini: Option<f64>,
    /// Kolmogorov–Smirnov: the largest distance between the two classes' laws of the score.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ks: Option<f64>,
    /// The ROC curve as (false, true) positive rates, to within 0.002. It is not saved.
    #[serde(skip)]
    pub roc: Vec<[f64; 2]>,
    /// The chance that one row of each grade is in the right order, for up to 32 grades.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub volume_under_surface: Option<f64>,
    /// NDCG@k over the groups, with gain 2^g − 1 for a grade g, and none for a grade under 0.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ndcg: Option<f64>,
    /// That k.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cutoff: Option<usize>,
    /// The mean average precision over the groups, any grade above 0 being relevant.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub map: Option<f64>,
    /// The times that ended in the event.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub events: Option<usize>,
    /// The survival times that were asked for.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub times: Vec<f64>,
    /// Uno's C, on the events before the latest of them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub uno_concordance: Option<f64>,
    /// For each of them, the AUC of the events by then against the rows that outlast it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub time_auc: Vec<f64>,
    /// The accuracy of the three nearest neighbours' vote, under the learned metric.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub knn_accuracy: Option<f64>,
    /// The same under the Euclidean distance on the scaled features.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub euclidean_knn_accuracy: Option<f64>,
    /// The rows on which those two were measured, evenly spaced.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub queries: Option<usize>,
}

impl Evaluation {
    /// If a metric's neighbours are right less often than the Euclidean ones, that, and what to do.
    pub fn warning(&self) -> Option<String> {
        let (learned, euclidean) = self.knn_accuracy.zip(self.euclidean_knn_accuracy)?;
        (learned < euclidean).then(|| {
            format!(
                "the learned metric does worse than the Euclidean distance: its 3-NN accuracy is \
                 {learned:.4}, against {euclidean:.4}; try another {} and all the {}, or use the \
                 Euclidean distance",
                option_name("l2"),
                option_name("components")
            )
        })
    }

    /// The concordance of `scores`, which are by row, and the other measures that the labels have.
    /// `pairs` are those of all the labels, `cutoff` is the k of NDCG@k, and any `times` have
    /// been [checked](super::check_times).
    pub(crate) fn of_scores(
        labels: &Labels,
        pairs: &OrderedPairs,
        scores: &[f64],
        cutoff: usize,
        times: &[f64],
    ) -> Result<Self, Error> {
        let ranked = Ranked::new(&labels.outcomes, pairs, scores);
        let concordance = ranked.concordance();
        let mut evaluation = Self {
            rows: labels.len(),
            concordance: Some(concordance.share),
            interval: concordance.interval,
            ..Self::default()
        };
        for measure in labels.measures() {
            match measure {
                Measure::Roc => {
                    let roc = ranked.roc();
                    evaluation.gini = Some(2.0 * concordance.share - 1.0);
                    evaluation.ks = Some(roc.separation);
                    evaluation.roc = roc.curve;
                }
                Measure::VolumeUnderSurface => evaluation.volume_under_surface = ranked.volume(),
                // With no grade above 0, nothing is relevant, and every model would score 0.
                Measure::Retrieval if labels.outcomes.values.iter().all(|&grade| grade <= 0.0) => {}
                Measure::Retrieval => {
                    let retrieval = ranked.retrieval(cutoff);
                    evaluation.ndcg = Some(retrieval.ndcg);
                    evaluation.cutoff = Some(cutoff);
                    evaluation.map = Some(retrieval.average_precision);
                }
                Measure::EventCount => evaluation.events = Some(labels.outcomes.event_count()),
            }
        }
        if let Some(horizon) = times.iter().copied().reduce(f64::max) {
            let censored = Censored::new(&labels.outcomes, scores);
            evaluation.times = times.to_vec();
            evaluation.uno_concordance = Some(censored.uno_concordance(&ranked, horizon)?);
            let aucs = times.iter().map(|&time| censored.auc_at(time));
            evaluation.time_auc = aucs.collect::<Result<_, _>>()?;
        }
        Ok(evaluation)
    }
}
