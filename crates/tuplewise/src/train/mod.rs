//! From a data set to a certified model, through all the layers before this one.

mod advice;
mod assembly;
mod cross_validation;
mod fitting;
mod notes;
mod options;
mod overfit;

pub use cross_validation::Trial;
pub use fitting::{Fit, fit, fit_observed};
pub use options::FitOptions;
