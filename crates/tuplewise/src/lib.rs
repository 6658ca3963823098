//! AUC maximisation, ranking, survival and metric learning by SGD on sampled tuples, with a
//! proven bound on how far each fit is from the optimum.
//!
//! A file becomes a [`Table`], a [`Dataset`] gives its columns their roles, and [`fit`] returns
//! a [`Model`] with its [`Certificate`].
//!
//! ```
//! use tuplewise::{DataOptions, Dataset, FitOptions, ReadOptions, Table};
//!
//! let text = "dose,age,cured\n1,60,no\n2,35,no\n3,70,no\n2,20,yes\n3,45,yes\n1,50,yes\n";
//! let table = Table::from_reader("trial.csv", text.as_bytes(), &ReadOptions::default())?;
//! let data = Dataset::new(table.clone(), &DataOptions::labelled("cured"))?;
//!
//! let model = tuplewise::fit(data, &FitOptions::default())?.model;
//! assert!(model.summary().certificate.reached);
//! assert_eq!(model.predict(&table)?.values.len(), 6);
//! # Ok::<(), tuplewise::Error>(())
//! ```
//!
//! [`Objective`] is the function that a fit minimises, for those who want to study it. For a
//! kernel of your own, use [`sgd`] with [`certify`] and [`Analysis::by_enumeration`]. The bounds
//! of the paper are in [`theory`].

mod analysis;
mod calibration;
mod certificate;
mod choice;
mod dataset;
mod error;
mod features;
mod fit;
mod groups;
mod inference;
mod metrics;
mod model;
mod neighbours;
mod numeric;
mod objective;
mod options;
mod output;
mod plan;
mod preprocess;
mod sums;
mod task;

pub use analysis::Analysis;
pub use calibration::Calibration;
pub use certificate::{Certificate, Method, certify, certify_by_sampling};
pub use choice::Choice;
pub use dataset::Dataset;
pub use error::Error;
pub use fit::{Checkpoint, Fit, Progress, Trial, fit, fit_observed};
pub use metrics::{Evaluation, concordance};
pub use model::{Model, Prediction, Summary};
pub use objective::Objective;
pub use options::{
    DataOptions, FitOptions, Missing, ObjectiveOptions, Penalty, Polynomial, Precision, Scale,
    Triplets,
};
pub use output::OutputFile;
pub use plan::{Plan, plan};
pub use task::{Labels, Task};
pub use tuplewise_core::{self as sgd, Averaging, Loss, Sampler};
pub use tuplewise_io::{self as io, ReadOptions, Table};
pub use tuplewise_theory as theory;

/// The most coefficients for which a Hessian is formed. Past it the certificate rests on strong
/// convexity alone, and there are no standard errors.
pub const MAX_HESSIAN: usize = 1024;
/// The most features for a metric.
pub const MAX_METRIC_FEATURES: usize = 4096;
