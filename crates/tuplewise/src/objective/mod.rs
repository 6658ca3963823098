//! The function that a fit minimises, and its exact sums.

mod accuracy;
mod centre;
mod exact;
mod function;
mod memory;
mod options;
mod sketch;
mod subspace;
mod sums;

pub(crate) use accuracy::{Accuracy, FEATURE_STEPS, largest_score};
pub use exact::MAX_HESSIAN;
pub(crate) use exact::{Exact, MAX_HESSIAN_OF_FEW_ROWS};
pub use function::Objective;
pub(crate) use function::{MAX_SCORE, Point};
pub(crate) use options::DEFAULT_FOLDS;
pub use options::{ObjectiveOptions, Penalty};
pub(crate) use subspace::Subspace;
pub(crate) use sums::{Cut, Deposit, Depositors, PairSums, Partners, Profile, Steps, Term};
