//! From a problem to the theory's constants, and from those to forecasts and plans.

mod analysis;
mod by_enumeration;
mod by_sums;
mod expansion;
mod local;
mod minimize;
mod noise;
mod outlook;
mod pair_terms;
mod plan;
mod rehearsal;
mod search;

pub use analysis::Analysis;
pub use expansion::Expansion;
pub use noise::StepNoise;
pub use outlook::{MAX_FORECAST, Outlook};
pub use plan::{Plan, plan, plan_with_confidence};
pub use rehearsal::Rehearsal;
