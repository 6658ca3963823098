//! The binary, as a user runs it.

mod analysis;
mod bases;
mod commands;
mod faults;
mod inputs;
mod laboratory;
mod reports;
mod streaming;

use std::{path::Path, process::Command};

use serde_json::Value;

const BINARY: &str = env!("CARGO_BIN_EXE_tuplewise");
const CANCER: &str = "cancer.csv --label diagnosis";

/// A folder with the two example files, in which commands run.
struct Folder(tempfile::TempDir);

struct Run {
    code: Option<i32>,
    stdout: String,
    stderr: String,
}

impl Folder {
    fn new() -> Self {
        let (folder, data) = (
            tempfile::tempdir().unwrap(),
            Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/data"),
        );
        for (from, to) in [
            ("breast-cancer.csv", "cancer.csv"),
            ("wine.csv", "wine.csv"),
        ] {
            std::fs::copy(data.join(from), folder.path().join(to)).unwrap();
        }
        Self(folder)
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::write(self.0.path().join(name), content).unwrap();
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    fn finish(&self, command: &mut Command) -> Run {
        let output = command.current_dir(self.0.path()).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Run {
            code: output.status.code(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }

    fn run(&self, arguments: &str) -> Run {
        self.finish(Command::new(BINARY).args(arguments.split(' ')))
    }

    /// A line of shell, in which `$T` is the binary.
    #[cfg(unix)]
    fn shell(&self, line: &str) -> Run {
        self.finish(Command::new("sh").env("T", BINARY).args(["-c", line]))
    }

    #[track_caller]
    fn text(&self, arguments: &str) -> String {
        let run = self.run(arguments);
        assert_eq!(run.code, Some(0), "{}", run.stderr);
        run.stdout
    }

    #[track_caller]
    fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.text(&format!("{arguments} --json"))).unwrap()
    }
}

fn number(json: &Value, pointer: &str) -> f64 {
    json.pointer(pointer)
        .and_then(Value::as_f64)
        .unwrap_or_else(|| panic!("{pointer} is not a number"))
}
