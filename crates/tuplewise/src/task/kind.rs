//! The list of the tasks.

use super::{
    auc::Auc,
    definition::{Definition, Output, Role},
    metric::Metric,
    rank::Rank,
    survival::Survival,
};
use crate::choice::choices;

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

choices!(Task {
    Auc: "auc",
    Rank: "rank",
    Survival: "survival",
    Metric: "metric",
});

impl Task {
    pub(super) fn definition(self) -> &'static dyn Definition {
        match self {
            Self::Auc => &Auc,
            Self::Rank => &Rank,
            Self::Survival => &Survival,
            Self::Metric => &Metric,
        }
    }

    /// What its models give for a row.
    pub fn output(self) -> Output {
        self.definition().output()
    }

    /// What its main measure is called, such as `AUC` or `Harrell's C`.
    pub fn measure_name(self) -> &'static str {
        self.definition().measure_name()
    }

    /// What a higher score points to, in words such as `the positive class`. A metric has no score.
    pub fn score_meaning(self) -> Option<&'static str> {
        self.definition().score_meaning()
    }

    /// Whether each label is 0 or 1, so that a score can be turned into a probability.
    pub(crate) fn is_binary(self) -> bool {
        self.definition().is_binary()
    }

    pub(super) fn takes(self, role: Role) -> bool {
        self.definition().roles().contains(&role)
    }
}
