//! The recorded files, and a folder in which to repeat the recorded commands.

use std::{
    fs,
    path::{Path, PathBuf},
    process::{Command, Output},
};

/// One release's recording, by the name of its folder.
#[derive(Clone, Copy)]
pub(crate) struct Release(&'static str);

/// The first to write each format of model.
pub(crate) const FORMAT_1: Release = Release("0.1");
pub(crate) const FORMAT_2: Release = Release("0.1.1");
pub(crate) const RELEASES: [Release; 2] = [FORMAT_1, FORMAT_2];

impl Release {
    pub(crate) fn path(self, name: &str) -> PathBuf {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/release");
        folder.join(self.0).join(name)
    }

    pub(crate) fn read(self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub(crate) fn json(self, name: &str) -> serde_json::Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    /// The lines of a list of cases, each cut into its `N` fields.
    pub(crate) fn cases<const N: usize>(self, name: &str) -> Vec<[String; N]> {
        let fields = |line: &str| {
            let fields = Vec::from_iter(line.split('|').map(|field| field.trim().to_owned()));
            fields.try_into().unwrap()
        };
        let text = self.read(name);
        let cases = Vec::from_iter(
            text.lines()
                .filter(|line| !line.starts_with('#'))
                .map(fields),
        );
        assert!(!cases.is_empty(), "{name} lists nothing");
        cases
    }
}

/// A copy of the data and the models. Commands run among the data.
pub(crate) struct Workspace(tempfile::TempDir);

impl Workspace {
    pub(crate) fn new(release: Release) -> Self {
        let root = tempfile::tempdir().unwrap();
        for folder in ["data", "models"] {
            let copy = root.path().join(folder);
            fs::create_dir(&copy).unwrap();
            for entry in fs::read_dir(release.path(folder)).unwrap() {
                let entry = entry.unwrap();
                fs::copy(entry.path(), copy.join(entry.file_name())).unwrap();
            }
        }
        Self(root)
    }

    pub(crate) fn run(&self, arguments: &str) -> Output {
        Command::new(env!("CARGO_BIN_EXE_tuplewise"))
            .args(arguments.split_whitespace())
            .current_dir(self.0.path().join("data"))
            .output()
            .unwrap()
    }

    /// What a command that must succeed prints.
    #[track_caller]
    pub(crate) fn text(&self, arguments: &str) -> String {
        let output = self.run(arguments);
        let complaint = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success(), "{arguments}: {complaint}");
        String::from_utf8(output.stdout).unwrap()
    }

    #[track_caller]
    pub(crate) fn json(&self, arguments: &str) -> serde_json::Value {
        serde_json::from_str(&self.text(&format!("{arguments} --json"))).unwrap()
    }
}
