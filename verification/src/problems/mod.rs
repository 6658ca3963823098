//! The built-in problems. Their data are fixed, so that a seed changes only the draws of SGD.

mod built_in;
mod catalogue;
mod data;
mod logistic;
mod parabola;
mod quadratic;

pub use built_in::BuiltIn;
pub(crate) use catalogue::{Example, auc};
pub(crate) use data::{crossed, pairs};
pub(crate) use parabola::Parabola;
pub(crate) use quadratic::Quadratic;
