//! From the runs to a verdict: estimates, the tests of them, and the record of an experiment.

mod check;
mod lab;
mod level;
mod outcome;
mod power;
mod scatter;
mod statistics;

pub use check::{Allowance, Check};
pub use lab::Effort;
pub(crate) use lab::Lab;
pub use level::{FALSE_ALARM_RATE, MAX_TESTS};
pub(crate) use level::{most_standard_errors_of_many, sure_rank};
pub use outcome::{Outcome, Verdict};
pub use power::Power;
pub(crate) use scatter::Side;
pub(crate) use statistics::{
    Mean, Readings, distance_from_law, largest, quantile, quantile_lower_limit,
};
