//! Why a file cannot be read.

use std::{collections::TryReserveError, fmt};

use crate::{MAX_COLUMNS, MAX_INDEX, MAX_LINE};

/// The most bytes of the input that a message quotes.
const EXCERPT: usize = 60;

/// A [`Fault`] and where it is.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub struct Error {
    /// The file's name.
    pub file: String,
    /// The line, from 1, if the fault has one.
    pub line: Option<usize>,
    /// What is wrong.
    pub fault: Fault,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(f, "{}, line {line}: {}", self.file, self.fault),
            None => write!(f, "{}: {}", self.file, self.fault),
        }
    }
}

/// What is wrong with a file.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Fault {
    /// The system refused the file.
    #[error("{0}")]
    Io(#[from] std::io::Error),
    /// Decompression or reading failed part of the way.
    #[error("the file is cut off or damaged ({0})")]
    Damaged(std::io::Error),
    /// There is no row of data.
    #[error("the file is empty, or has no rows of data")]
    Empty,
    /// The file is of a kind that is not read.
    #[error("this is {kind}; {remedy}")]
    Unsupported {
        /// What it is.
        kind: &'static str,
        /// How to convert it.
        remedy: &'static str,
    },
    /// The bytes are not UTF-8.
    #[error("the text is not UTF-8; name its encoding")]
    Encoding,
    /// No encoding has this name.
    #[error("`{0}` is not an encoding; try windows-1252, utf-16le or shift_jis")]
    UnknownEncoding(String),
    /// A line passes [`MAX_LINE`].
    #[error("the line is longer than the limit of {} MiB, or a quote is never closed", MAX_LINE >> 20)]
    LineTooLong,
    /// A quoted cell runs to the end of the file.
    #[error("a quote is never closed")]
    OpenQuote,
    /// There are over [`MAX_COLUMNS`] columns.
    #[error("{0} columns pass the limit of {MAX_COLUMNS}; use the LIBSVM format")]
    TooManyColumns(usize),
    /// A row has the wrong number of cells.
    #[error(
        "the table has {expected} columns separated by {delimiter:?}, but this row has {found}: `{start}`"
    )]
    Ragged {
        /// The cells in the row.
        found: usize,
        /// The columns of the table.
        expected: usize,
        /// How the row begins.
        start: String,
        /// The separator in use.
        delimiter: char,
    },
    /// A number can be read in two ways.
    #[error("`{0}` may hold a decimal mark or a thousands mark; name the decimal mark")]
    AmbiguousDecimal(String),
    /// A LIBSVM token is malformed.
    #[error("`{0}` is not of the form index:number")]
    Entry(String),
    /// A feature index is not below [`MAX_INDEX`].
    #[error("the feature index {0} passes the limit of {last}", last = MAX_INDEX - 1)]
    IndexTooLarge(String),
    /// A LIBSVM line gives one feature twice.
    #[error("the feature index {0} appears twice")]
    DuplicateIndex(u32),
    /// An array is not a matrix of numbers.
    #[error("{0}")]
    Array(String),
    /// No column has the name or number asked for.
    #[error("there is no column `{name}`; the columns are {columns}")]
    NoColumn {
        /// What was asked for.
        name: String,
        /// What there is.
        columns: String,
    },
    /// Memory was refused.
    #[error("the table does not fit in memory")]
    OutOfMemory,
    /// The file is ARFF. The error's line is that of its `@data`.
    #[error(
        "this is an ARFF file, whose rows are CSV without a header; skip all its lines up to and including `@data`"
    )]
    Arff,
    /// A LIBSVM line that begins with an entry has this fault.
    #[error("{0}; if the line begins with XGBoost's `label:weight`, take the weights out")]
    Unlabelled(Box<Fault>),
    /// A LIBSVM file that was said to count from 1 uses the index 0.
    #[error("the index 0 is used, so the indices do not count from 1")]
    ZeroIndex,
    /// A LIBSVM stream first uses the index 0 after some of its parts have been handed out.
    #[error(
        "the index 0 is first used after earlier rows were read as counting from 1; name the base"
    )]
    LateZeroIndex,
    /// A column of a Parquet or Arrow file holds more than one value in a row.
    #[error("column `{name}` holds {kind}, which cannot be a feature; leave it out")]
    Nested {
        /// The column.
        name: String,
        /// What it holds.
        kind: &'static str,
    },
    /// One of several files does not go with the others.
    #[error("{0}")]
    Join(String),
    /// One of several files may have another decimal mark than the one named.
    #[error(
        "it may have another decimal mark than {0}; write them alike, or name the one mark of both"
    )]
    MixedDecimals(String),
}

impl From<TryReserveError> for Fault {
    fn from(_: TryReserveError) -> Self {
        Self::OutOfMemory
    }
}

/// A fault, and its line within the text being parsed.
pub(crate) struct Located {
    pub(crate) line: Option<usize>,
    pub(crate) fault: Fault,
}

impl Located {
    pub(crate) fn in_file(self, file: &str) -> Error {
        Error {
            line: self.line,
            ..self.fault.in_file(file)
        }
    }
    /// The same fault, where this many `lines` stand before the text.
    pub(crate) fn after(mut self, lines: usize) -> Self {
        self.line = self.line.map(|line| line + lines);
        self
    }
}

impl<F: Into<Fault>> From<F> for Located {
    fn from(fault: F) -> Self {
        Self {
            line: None,
            fault: fault.into(),
        }
    }
}

/// The kind of an unsupported file that may only be in another encoding.
pub(crate) const NOT_TEXT: &str = "not plain text";

impl Fault {
    /// The field of [`ReadOptions`](crate::ReadOptions) that may settle this fault, and the values
    /// to try, for a front end to word in its own terms.
    pub fn option_to_try(&self) -> Option<(&'static str, &'static [&'static str])> {
        match self {
            Self::Encoding => Some(("encoding", &["windows-1252"])),
            Self::Unsupported { kind: NOT_TEXT, .. } => Some(("encoding", &["utf-16le"])),
            Self::AmbiguousDecimal(_) | Self::MixedDecimals(_) => {
                Some(("decimal", &["point", "comma"]))
            }
            Self::Arff => Some(("skip", &["N"])),
            Self::LateZeroIndex => Some(("zero-based", &["yes"])),
            _ => None,
        }
    }

    pub(crate) fn in_file(self, file: &str) -> Error {
        Error {
            file: file.to_owned(),
            line: None,
            fault: self,
        }
    }

    pub(crate) fn at(self, line: usize) -> Located {
        Located {
            line: Some(line),
            fault: self,
        }
    }
}

/// The start of some input, short enough for a message.
pub(crate) fn excerpt(bytes: &[u8]) -> String {
    let start = String::from_utf8_lossy(&bytes[..bytes.len().min(EXCERPT)]);
    start
        .escape_debug()
        .chain((bytes.len() > EXCERPT).then_some('…'))
        .collect()
}
