//! The four tasks: how each reads its labels, forms its tuples and is scored. Nothing outside
//! this module asks which task it serves.

mod evaluate;
mod labels;
mod outcomes;
mod predictor;
mod target;
mod tuples;

pub(crate) use evaluate::Assessor;
pub use labels::Labels;
pub(crate) use predictor::Predictor;
pub(crate) use target::Target;
pub(crate) use tuples::{Design, SAMPLED_TUPLES, Tuples};

/// What is learned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Task {
    /// A score that is higher for the positive class.
    Auc,
    /// A score that is higher for a better grade, within groups if there are any.
    Rank,
    /// A score that is higher for an earlier event, from right-censored times.
    Survival,
    /// A Mahalanobis distance that is smaller within a class.
    Metric,
}
