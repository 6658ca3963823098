//! Why a command ends early.

use std::io;

use tuplewise::Error;

use super::wording::message;

pub(crate) enum Failure {
    /// A flag is wrong.
    Usage(String),
    Failed(String),
    /// The reader has gone, which is no fault.
    ClosedPipe,
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        match error {
            Error::Option { .. } => Self::Usage(message(&error)),
            _ => Self::Failed(message(&error)),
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
