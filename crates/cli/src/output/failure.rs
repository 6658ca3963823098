//! Why a command ends early.

use std::io;

use tuplewise::Error;

use super::wording::message;

/// What a shell reports for a program that SIGINT has ended.
pub(crate) const INTERRUPTED_STATUS: u8 = 130;

pub(crate) enum Failure {
    /// A flag is wrong.
    Usage(String),
    Failed(String),
    /// Ctrl-C came before there was a result.
    Interrupted(String),
    /// The reader has gone, which is no fault.
    ClosedPipe,
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        match error {
            Error::Option { .. } => Self::Usage(message(&error)),
            Error::Interrupted => Self::Interrupted(message(&error)),
            _ => Self::Failed(message(&error)),
        }
    }
}

impl From<tuplewise::io::Error> for Failure {
    fn from(error: tuplewise::io::Error) -> Self {
        Error::from(error).into()
    }
}

impl From<csv::Error> for Failure {
    fn from(error: csv::Error) -> Self {
        match error.into_kind() {
            csv::ErrorKind::Io(error) => error.into(),
            other => Self::Failed(format!("cannot write the output: {other:?}")),
        }
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::BrokenPipe => Self::ClosedPipe,
            _ => Self::Failed(format!("cannot write the output: {error}")),
        }
    }
}
