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

/// The one name of a file that may not be there yet.
fn whole(path: &Path) -> Option<PathBuf> {
    if let Ok(existing) = path.canonicalize() {
        return Some(existing);
    }
    // Only an output can be a link to such a file.
    let linked = path
        .is_symlink()
        .then(|| OutputFile::new(path).ok())
        .flatten();
    let path = std::path::absolute(linked.as_ref().map_or(path, OutputFile::path)).ok()?;
    let in_its_folder = || Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?));
    in_its_folder().or(Some(path))
}
