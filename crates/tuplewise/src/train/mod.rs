//! From a data set to a certified model, through all the layers before this one.

mod advice;
mod assembly;
mod candidates;
mod cross_validation;
mod curves;
mod fitting;
mod folds;
mod notes;
mod options;
mod overfit;
mod probabilities;
mod selection;

pub(crate) use assembly::{Assembly, Counts};
pub use candidates::Candidate;
pub use cross_validation::Trial;
pub use fitting::{Fit, fit, fit_observed};
pub use options::FitOptions;
pub(crate) use probabilities::Scored;
pub(crate) use selection::{Chosen, Grounds, bases, choose_among};
