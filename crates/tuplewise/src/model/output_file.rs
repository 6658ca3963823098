//! Files that are written whole or not at all.

use std::{
    io::Write,
    path::{Path, PathBuf},
};

use crate::error::Error;

/// A path that is known to be writable, and is replaced atomically.
///
/// Check it before long work, and write it after. A full disk or a kill leaves the old file.
#[derive(Clone, Debug)]
pub struct OutputFile {
    path: PathBuf,
}

impl OutputFile {
    /// Checks that a file can be made at `path`, and leaves nothing behind.
    ///
    /// # Errors
    /// If it is a folder, or its folder is missing or not writable; or if it is a name such as
    /// `/dev/stdout` that has been redirected to a file.
    pub fn new(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        // A link is followed, so that its target is made or replaced, and the link stays.
        let target = if path.exists() {
            path.canonicalize().ok()
        } else {
            links_from(path).last()
        };
        let output = Self {
            path: target.unwrap_or_else(|| path.to_owned()),
        };
        if path.is_dir()
            || path
                .as_os_str()
                .to_string_lossy()
                .ends_with(std::path::is_separator)
        {
            return Err(output.failed(std::io::ErrorKind::IsADirectory.into()));
        }
        if output.path.is_symlink() && !output.is_device() {
            return Err(output.failed(std::io::Error::other("its links go round in a circle")));
        }
        if !output.is_device() {
            if is_a_descriptor(path) {
                let problem = "it stands for a file that is already open, and would replace that \
                               file; give a path of its own, or a pipe";
                return Err(Self {
                    path: path.to_owned(),
                }
                .failed(std::io::Error::other(problem)));
            }
            // The library's own message would name the temporary file.
            output.beside().map_err(|source| {
                output.failed(match source.kind() {
                    std::io::ErrorKind::NotFound => {
                        std::io::Error::new(source.kind(), "its folder does not exist")
                    }
                    kind => kind.into(),
                })
            })?;
        }
        Ok(output)
    }

    /// Where the file is written, after any links.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Replaces the file's content.
    ///
    /// # Errors
    /// The system's refusal. The old content is then still there.
    pub fn write(&self, content: &[u8]) -> Result<(), Error> {
        let replace = || {
            let mut file = self.beside()?;
            file.as_file_mut().write_all(content)?;
            if let Ok(old) = self.path.metadata() {
                file.as_file().set_permissions(old.permissions())?;
            }
            file.as_file().sync_all()?;
            file.persist(&self.path)
                .map(drop)
                .map_err(|failure| failure.error)
        };
        let written = if self.is_device() {
            std::fs::write(&self.path, content)
        } else {
            replace()
        };
        written.map_err(|source| self.failed(source))
    }

    /// A device or a pipe is written to, never replaced.
    fn is_device(&self) -> bool {
        self.path
            .metadata()
            .is_ok_and(|metadata| !metadata.is_file())
    }

    fn beside(&self) -> std::io::Result<tempfile::NamedTempFile> {
        let folder = self
            .path
            .parent()
            .filter(|folder| !folder.as_os_str().is_empty());
        // Unlike the default, this gives the permissions of any new file.
        let create = |path: &Path| std::fs::File::create_new(path);
        tempfile::Builder::new().make_in(folder.unwrap_or(Path::new(".")), create)
    }

    fn failed(&self, source: std::io::Error) -> Error {
        Error::File {
            action: "write",
            file: self.path.display().to_string(),
            source,
        }
    }
}

fn folder_of(path: &Path) -> Option<PathBuf> {
    std::path::absolute(path)
        .ok()?
        .parent()?
        .canonicalize()
        .ok()
}

/// A path, and then what each link on the way to its file points to.
fn links_from(path: &Path) -> impl Iterator<Item = PathBuf> {
    /// The system follows no more links than this.
    const MOST_LINKS: usize = 40;
    let follow = |link: &PathBuf| Some(folder_of(link)?.join(link.read_link().ok()?));
    std::iter::successors(Some(path.to_owned()), follow).take(MOST_LINKS)
}

/// Whether any of those names a process's open descriptor.
fn is_a_descriptor(path: &Path) -> bool {
    links_from(path)
        .filter_map(|link| folder_of(&link))
        .any(|folder| {
            folder.ends_with("fd") && (folder.starts_with("/proc") || folder.starts_with("/dev"))
        })
}
