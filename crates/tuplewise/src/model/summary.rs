//! What a model remembers of its fit.

use serde::{Deserialize, Serialize};
use tuplewise_core::Loss;

use crate::{
    certificate::Certificate,
    choice,
    metrics::Evaluation,
    preprocess::{Precision, Scale},
};

/// What a fit found. It is saved with the model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Summary {
    /// The training rows.
    pub rows: usize,
    /// Their groups, which is 0 if there are none, and in a model file of format 1.
    #[serde(default)]
    pub groups: usize,
    /// The tuples that they form.
    pub tuples: f64,
    /// The loss.
    #[serde(with = "choice")]
    pub loss: Loss,
    /// The penalty λ.
    pub l2: f64,
    /// How the features were scaled.
    #[serde(with = "choice")]
    pub scale: Scale,
    /// How the scaled features were stored. Under `f32` the objective and its certificate are those
    /// of the rounded features. A model file of format 1 does not say.
    #[serde(default, with = "choice::optional")]
    pub precision: Option<Precision>,
    /// The mean loss over all tuples, plus (λ/2)‖θ‖² on the scaled features.
    pub objective: f64,
    /// Whether that is a sum over all tuples, and not an estimate.
    pub objective_is_exact: bool,
    /// The SGD steps taken.
    pub steps: u64,
    /// The tuples that they drew.
    pub tuples_drawn: u64,
    /// How far the objective is from its minimum, at most.
    pub certificate: Certificate,
    /// The coefficients' standard errors, as estimates of the penalised population minimiser.
    /// They count the sampling of the rows, or of the groups, and what the optimiser left.
    pub standard_errors: Option<Vec<f64>>,
    /// With groups, those of Student's law for the intervals: the effective groups, less one.
    pub degrees_of_freedom: Option<f64>,
    /// For each coefficient, those that the estimate of its feature's scale leaves. They are few only
    /// for a skewed feature whose penalty matters. Its interval takes the fewer of the two kinds.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scale_degrees_of_freedom: Option<Vec<f64>>,
    /// The features whose coefficients the penalty settles, and not the data.
    pub unidentified: Vec<String>,
    /// The quality on the training rows, which flatters the model.
    pub train: Evaluation,
    /// An estimate of how much lower the concordance will be on new rows from the same source.
    /// There is none for a metric, for dense features without a Hessian, far from the minimum, or
    /// where the sandwich puts it at next to nothing.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub optimism: Option<f64>,
}

impl Summary {
    /// The objective that the certificate is about, in words, if that is known.
    pub fn certified_objective(&self) -> Option<&'static str> {
        Some(match self.precision? {
            Precision::Double => "the objective on the features as given",
            Precision::Single => "the objective on the scaled features rounded to f32",
        })
    }
}
