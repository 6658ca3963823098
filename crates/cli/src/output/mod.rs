//! Results to standard output; notes, progress and errors to standard error.

pub(crate) mod figures;
pub(crate) mod results;

use std::{
    io::{self, Write},
    path::{Path, PathBuf},
    process::ExitCode,
};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use tuplewise::OutputFile;

/// Why a command ends early.
pub(crate) enum Failure {
    Usage(String),
    Failed(String),
    /// The reader has gone, which is no fault.
    ClosedPipe,
}

impl Failure {
    pub(crate) fn report(self) -> ExitCode {
        let (code, message) = match self {
            Self::ClosedPipe => return ExitCode::SUCCESS,
            Self::Failed(message) => (1, message),
            Self::Usage(message) => (2, message),
        };
        warn("error", &message);
        ExitCode::from(code)
    }
}

impl From<tuplewise::Error> for Failure {
    fn from(error: tuplewise::Error) -> Self {
        match error {
            tuplewise::Error::Option { .. } => Self::Usage(error.to_string()),
            _ => Self::Failed(error.to_string()),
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

#[derive(clap::Args, Clone, Copy)]
#[command(next_help_heading = "Output")]
pub(crate) struct Output {
    /// Print the result as JSON
    #[arg(long, global = true)]
    pub(crate) json: bool,
    /// Print no notes and no progress bar
    #[arg(long, short, global = true)]
    quiet: bool,
}

impl Output {
    pub(crate) fn notes<'a>(self, notes: impl IntoIterator<Item = &'a String>) {
        notes
            .into_iter()
            .filter(|_| !self.quiet)
            .for_each(|note| warn("note", note));
    }

    /// Prints the form that was asked for.
    pub(crate) fn result(
        self,
        json: impl FnOnce() -> serde_json::Value,
        text: impl FnOnce() -> String,
    ) -> Result<(), Failure> {
        print(&if self.json {
            format!("{:#}\n", json())
        } else {
            text()
        })
    }

    /// A bar that shows only on a terminal, and clears itself.
    pub(crate) fn progress(self, template: &str) -> ProgressBar {
        let bar = if self.quiet {
            ProgressBar::hidden()
        } else {
            ProgressBar::no_length()
        };
        let style =
            ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
        bar.with_style(style).with_finish(ProgressFinish::AndClear)
    }
}

pub(crate) fn print(text: &str) -> Result<(), Failure> {
    let mut stdout = io::stdout().lock();
    Ok(stdout
        .write_all(text.as_bytes())
        .and_then(|()| stdout.flush())?)
}

pub(crate) fn warn(kind: &str, message: &str) {
    // There is nowhere left to report a failure to write here.
    let _ = writeln!(io::stderr(), "{kind}: {}", printable(message));
}

/// A file's text must not be able to steer the terminal.
fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}

/// Rows as text, with the columns lined up. A row's last cell does not widen its column.
pub(crate) fn table(rows: &[Vec<String>]) -> String {
    let inner = |column: usize| {
        rows.iter()
            .filter(move |row| column + 1 < row.len())
            .map(move |row| row[column].chars().count())
    };
    let widths: Vec<usize> = (0..rows.iter().map(Vec::len).max().unwrap_or(0))
        .map(|column| inner(column).max().unwrap_or(0))
        .collect();
    let line = |row: &Vec<String>| {
        let cells = row
            .iter()
            .zip(&widths)
            .map(|(cell, &width)| format!("{:width$}", printable(cell), width = width.min(200)));
        cells.collect::<Vec<_>>().join("  ").trim_end().to_owned() + "\n"
    };
    rows.iter().map(line).collect()
}

/// A row of a table, from anything that can be shown.
macro_rules! row {
    ($($cell:expr),* $(,)?) => { vec![$($cell.to_string()),*] };
}
pub(crate) use row;

/// A count with its digits grouped, or in exponent form past a trillion.
pub(crate) fn grouped(count: f64) -> String {
    if count < 1e12 {
        indicatif::HumanCount(count as u64).to_string()
    } else {
        tuplewise_report::number(count)
    }
}

/// Checks, before any work, that a file can be written and is none of the `others`.
pub(crate) fn destination(
    flag: &str,
    path: Option<&PathBuf>,
    others: &[Option<&PathBuf>],
) -> Result<Option<OutputFile>, Failure> {
    let Some(path) = path else { return Ok(None) };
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
