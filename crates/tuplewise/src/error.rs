//! What can go wrong between a table and a model.

/// An error from reading, fitting, predicting or saving. Its message names the remedy.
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
    #[error("--{option} {problem}")]
    Option {
        /// The option, as the command line spells it.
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
         lower --step-size from {step_size:e}"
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
}

impl Error {
    pub(crate) fn option(option: &'static str, problem: impl Into<String>) -> Self {
        Self::Option {
            option,
            problem: problem.into(),
        }
    }

    pub(crate) fn columns(table: &crate::Table, problem: impl Into<String>) -> Self {
        Self::Columns {
            file: table.name().to_owned(),
            problem: problem.into(),
        }
    }

    pub(crate) fn cell(
        table: &crate::Table,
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

/// Refuses a number unless it is finite and `holds`.
pub(crate) fn require(
    option: &'static str,
    value: f64,
    range: &str,
    holds: bool,
) -> Result<(), Error> {
    if holds && value.is_finite() {
        Ok(())
    } else {
        Err(Error::option(
            option,
            format!("must be {range}, but is {value}"),
        ))
    }
}

/// Refuses work whose many small allocations, about `bytes` in all, would abort the program.
pub(crate) fn require_memory(bytes: usize, rows: usize, features: usize) -> Result<(), Error> {
    let room = Vec::<u8>::new().try_reserve_exact(bytes);
    room.map_err(|_| tuplewise_core::Error::OutOfMemory { rows, features }.into())
}

/// `1 row`, `2 rows`.
pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
