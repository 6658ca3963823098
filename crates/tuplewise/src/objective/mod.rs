//! The function that a fit minimises, and its exact sums.

mod accuracy;
mod centre;
mod exact;
mod function;
mod options;
mod sketch;
mod sums;

pub(crate) use accuracy::{Accuracy, FEATURE_STEPS, largest_score};
pub(crate) use exact::Exact;
pub use exact::MAX_HESSIAN;
pub use function::Objective;
pub(crate) use function::{MAX_SCORE, Point};
pub(crate) use options::DEFAULT_FOLDS;
pub use options::{ObjectiveOptions, Penalty};
pub(crate) use sums::{Cut, Deposit, Depositors, PairSums, Partners, Profile, Steps, Term};
