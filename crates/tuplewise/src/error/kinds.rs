//! What can go wrong between a table and a model.

use tuplewise_io::Table;

use super::wording::{Remedy, option_name};

/// An error from reading, fitting, predicting or saving.
///
/// Its message gives the cause and the remedy. It names options as the fields that they are,
/// unless a front end has its own [`Wording`](crate::Wording).
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The file cannot be read.
    #[error(transparent)]
    Read(#[from] tuplewise_io::Error),
    /// SGD cannot start, or diverged.
    #[error(transparent)]
    Sgd(#[from] tuplewise_core::Error),
    /// A formula of the theory does not apply.
    #[error(transparent)]
    Theory(#[from] tuplewise_theory::Error),
    /// An option is out of range, or contradicts another.
    #[error("{} {problem}", option_name(option))]
    Option {
        /// The option, with hyphens between its words, such as `step-size`.
        option: &'static str,
        /// What is wrong with it.
        problem: String,
    },
    /// One cell cannot be used.
    #[error("{place}, column `{column}`: {problem}")]
    Cell {
        /// The file and line.
        place: String,
        /// The column's name.
        column: String,
        /// What is wrong with it.
        problem: String,
    },
    /// A column, or the set of columns, cannot be used.
    #[error("{file}: {problem}")]
    Columns {
        /// The file.
        file: String,
        /// What is wrong.
        problem: String,
    },
    /// The labels form no pair or triplet.
    #[error("{file}: {problem}")]
    NoTuples {
        /// The file, or the part of it.
        file: String,
        /// What is lacking, with the counts.
        problem: String,
    },
    /// SGD ended far above where it began.
    #[error(
        "SGD diverged: by step {step} the objective had risen from {start:.4} to {end:.3e}; \
         {} from {step_size:e}",
        Remedy::LowerStepSize
    )]
    StepTooLarge {
        /// The steps taken.
        step: u64,
        /// γ1.
        step_size: f64,
        /// The objective at the start.
        start: f64,
        /// The objective at the end.
        end: f64,
    },
    /// The work asked for passes a stated limit.
    #[error("{0}")]
    Limit(String),
    /// The text is not a whole model.
    #[error("{file} is not a tuplewise model, or is damaged: {problem}")]
    DamagedModel {
        /// The file.
        file: String,
        /// What is wrong with it.
        problem: String,
    },
    /// The model comes from a later version.
    #[error(
        "{file} has model format {found}, and this version reads up to {known}; upgrade tuplewise"
    )]
    NewerModel {
        /// The file.
        file: String,
        /// Its format version.
        found: u64,
        /// The latest that is known.
        known: u64,
    },
    /// The system refused a file.
    #[error("cannot {action} {file}: {source}")]
    File {
        /// `read` or `write`.
        action: &'static str,
        /// The file.
        file: String,
        /// The system's reason.
        source: std::io::Error,
    },
    /// A kernel of your own is not finite, or a probe has refuted what is assumed of it.
    #[error("{0}")]
    Kernel(String),
    /// The [engine](crate::cluster::Engine) of a cluster has failed, or one of its workers has.
    #[error(transparent)]
    Engine(Box<dyn std::error::Error + Send + Sync>),
    /// The observer ended a fit before it had a model worth keeping.
    #[error("the fit was interrupted before it had a model")]
    Interrupted,
}

impl Error {
    pub(crate) fn option(option: &'static str, problem: impl Into<String>) -> Self {
        Self::Option {
            option,
            problem: problem.into(),
        }
    }

    pub(crate) fn columns(table: &Table, problem: impl Into<String>) -> Self {
        Self::Columns {
            file: table.name().to_owned(),
            problem: problem.into(),
        }
    }

    pub(crate) fn cell(
        table: &Table,
        row: usize,
        column: usize,
        problem: impl Into<String>,
    ) -> Self {
        Self::Cell {
            place: table.place(row),
            column: table.names()[column].clone(),
            problem: problem.into(),
        }
    }
}
