//! The built-in problems. Their data are fixed, so that a seed changes only the draws of SGD.

mod built_in;
mod catalogue;
mod data;
pub(crate) mod extremal;
mod logistic;
mod parabola;
mod quadratic;
mod separable;
pub(crate) mod wide;

pub use built_in::BuiltIn;
pub(crate) use catalogue::{Example, auc};
pub(crate) use data::{crossed, normal_classes, pairs};
pub(crate) use parabola::Parabola;
pub(crate) use quadratic::Quadratic;
pub(crate) use separable::{Separable, Term};
