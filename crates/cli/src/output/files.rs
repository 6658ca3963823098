//! The files that a command writes.

use std::path::{Path, PathBuf};

use tuplewise::OutputFile;

use super::failure::Failure;

/// Checks, before any work, that a file can be written and is none of the `others`.
pub(crate) fn destination(
    flag: &str,
    path: Option<&PathBuf>,
    others: &[Option<&PathBuf>],
) -> Result<Option<OutputFile>, Failure> {
    let Some(path) = path else {
        return Ok(None);
    };
    let whole = |path: &Path| {
        path.canonicalize()
            .or_else(|_| std::path::absolute(path))
            .ok()
    };
    if others
        .iter()
        .flatten()
        .any(|other| whole(other) == whole(path))
    {
        return Err(Failure::Usage(format!(
            "--{flag} would overwrite {}, which this command also uses",
            path.display()
        )));
    }
    Ok(Some(OutputFile::new(path)?))
}
