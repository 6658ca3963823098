//! Measures of a model's quality.

mod bands;
mod comparison;
mod concordance;
mod curves;
mod evaluation;
mod kaplan_meier;
mod placements;
mod ranked;
mod retrieval;
mod timed;

pub use bands::{Decile, RiskGroup};
pub(crate) use bands::{deciles, risk_groups};
pub use comparison::{PairedComparison, compare_scores};
pub(crate) use timed::{check_times, only_for_survival};

pub use concordance::concordance;
pub(crate) use concordance::concordance_of;
pub use evaluation::Evaluation;
