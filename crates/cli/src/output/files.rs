//! The files that a command writes.

use std::path::{Path, PathBuf};

use tuplewise::OutputFile;

use super::failure::Failure;

/// Checks, before any work, that a file can be written, is none of the `others`, and is in none
/// of them that is a folder.
pub(crate) fn destination(
    flag: &str,
    path: Option<&PathBuf>,
    others: &[Option<&PathBuf>],
) -> Result<Option<OutputFile>, Failure> {
    let Some(path) = path else {
        return Ok(None);
    };
    let whole = |path: &Path| {
        // Only an output can be a link to a file that is not there yet.
        let target = (path.is_symlink() && !path.exists()).then(|| OutputFile::new(path).ok());
        let target = target.flatten();
        let path = target.as_ref().map_or(path, OutputFile::path);
        path.canonicalize()
            .or_else(|_| std::path::absolute(path))
            .ok()
    };
    for other in others.iter().flatten() {
        let (own, theirs) = (whole(path), whole(other));
        let problem = if own == theirs {
            format!(
                "would overwrite {}, which this command also uses",
                path.display()
            )
        } else if own
            .zip(theirs)
            .is_some_and(|(own, theirs)| own.starts_with(theirs))
        {
            format!(
                "is in {}, all of whose files are read as data",
                other.display()
            )
        } else {
            continue;
        };
        return Err(Failure::Usage(format!("--{flag} {problem}")));
    }
    Ok(Some(OutputFile::new(path)?))
}
