//! From a problem to the theory's constants, and from those to forecasts and plans.

mod analysis;
mod by_enumeration;
mod by_sums;
mod minimize;
mod plan;

pub use analysis::Analysis;
pub use plan::{Plan, plan};
