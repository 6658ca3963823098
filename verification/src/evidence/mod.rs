//! From the runs to a verdict: estimates, the tests of them, and the record of an experiment.

mod check;
mod lab;
mod level;
mod outcome;
mod statistics;

pub use check::Check;
pub use lab::Effort;
pub(crate) use lab::Lab;
pub use level::{FALSE_ALARM_RATE, MAX_TESTS};
pub use outcome::{Outcome, Verdict};
pub(crate) use statistics::{Mean, Readings, distance_from_law, quantile, quantile_lower_limit};
