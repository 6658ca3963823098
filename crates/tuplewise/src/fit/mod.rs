//! One driver that decides when to stop, and the schedules that it drives.
//!
//! A schedule only takes steps and says what it sees. It reads the problem through the traits of
//! [`landscape`], which [`margins`] implements for an objective and [`any_kernel`] for any kernel.

mod anchor;
mod any_kernel;
mod auto;
mod bracket;
mod driver;
mod epoch;
mod ladder;
mod landscape;
mod line_search;
mod margins;
mod newton;
mod options;
mod path;
mod pilot;
mod polish;
mod polynomial;
mod projected;
mod quasi_newton;
mod run;
mod scheduling;
mod secants;
mod solution;
mod solve;
mod stiffness;
mod whole;

pub use driver::Ending;
pub(crate) use landscape::Derivatives;
pub(crate) use newton::{Reading, Remote};
pub use options::{Polynomial, SolveOptions};
pub(crate) use path::Path;
pub(crate) use quasi_newton::LossCurvature;
pub(crate) use run::Monitor;
pub use run::{Checkpoint, Progress, Stage};
pub(crate) use scheduling::{default_settings, solve_objective, solve_remotely, takes_whole_steps};
pub use solution::Solution;
pub(crate) use solution::Solved;
pub use solve::{solve, solve_observed};
