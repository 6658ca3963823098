//! AUC maximisation, ranking, survival and metric learning by SGD on sampled tuples, with a
//! proven bound on how far each fit is from the optimum.
//!
//! A file becomes a [`Table`], a [`Dataset`] gives its columns their roles, and [`fit()`] returns
//! a [`Model`] with its [`Certificate`].
//!
//! ```
//! use tuplewise::{Column, DataOptions, Dataset, FitOptions, Table};
//!
//! let table = Table::from_columns([
//!     Column::numbers("dose", [1, 2, 3, 2, 3, 1]),
//!     Column::numbers("age", [60, 35, 70, 20, 45, 50]),
//!     Column::texts("cured", ["no", "no", "no", "yes", "yes", "yes"]),
//! ])?;
//! let data = Dataset::new(table.clone(), &DataOptions::labelled("cured"))?;
//!
//! let model = tuplewise::fit(data, &FitOptions::default().with_l2(0.01))?.model;
//! assert!(model.summary().certificate.reached);
//! assert_eq!(model.predict(&table)?.values.len(), 6);
//! # Ok::<(), tuplewise::Error>(())
//! ```
//!
//! [`Objective`] is the function that a fit minimises, for those who want to study it. A kernel
//! of your own goes in an [`sgd::Problem`], which [`solve`] trains and certifies. The bounds of the
//! paper are in [`theory`], and rows that do not fit in one machine are for [`cluster`].

// The layers, in the order in which data flow. Each imports only from those listed before it.
mod choice;

mod error;

mod linalg;

mod data;

mod preprocess;

mod task;

mod dataset;

mod objective;

mod certificate;

mod fit;

mod inference;

mod metrics;

mod model;

mod train;

mod study;

pub mod cluster;

pub use certificate::{Certificate, Method, certify, certify_by_sampling};
pub use choice::Choice;
pub use dataset::{Dataset, latest_rows};
pub use error::{Error, Remedy, Wording, set_wording};
pub use fit::{
    Checkpoint, Ending, Polynomial, Progress, Solution, SolveOptions, Stage, solve, solve_observed,
};
pub use inference::Calibration;
pub use metrics::{Decile, Evaluation, PairedComparison, RiskGroup, compare_scores, concordance};
pub use model::{
    Contribution, Curve, CurvePoint, Importance, Model, OutputFile, Prediction, Scorer, Summary,
};
pub use objective::{MAX_HESSIAN, Objective, ObjectiveOptions, Penalty};
pub use preprocess::{Basis, Missing, Place, Precision, Scale};
pub use study::{
    Analysis, Expansion, MAX_FORECAST, Outlook, Plan, Rehearsal, StepNoise, plan,
    plan_with_confidence,
};
pub use task::{DataOptions, Labels, MAX_METRIC_FEATURES, Output, Task, Triplets};
pub use train::{Candidate, Fit, FitOptions, Trial, fit, fit_observed};
pub use tuplewise_core::{self as sgd, Averaging, Loss, Sampler};
pub use tuplewise_io::{self as io, Column, ReadOptions, Table, ndarray};
pub use tuplewise_theory as theory;
