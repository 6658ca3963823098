//! The flags that name the test data.

use std::path::{Path, PathBuf};

use clap::Args;
use tuplewise::{DataOptions, Dataset, Table};

use super::data::Data;
use crate::output::{Failure, Output};

#[derive(Args)]
#[command(next_help_heading = "Test data")]
pub(crate) struct Testing {
    /// Measure the result on this file or folder
    #[arg(long, value_name = "FILE", conflicts_with = "holdout")]
    pub(crate) test: Option<PathBuf>,
    /// The positive classes as the test file spells them, if that differs
    #[arg(long, value_name = "VALUE,…", requires = "test")]
    test_positive: Vec<String>,
    /// The lines to pass over in the test file [default: as --skip]
    #[arg(long, value_name = "N", requires = "test")]
    test_skip: Option<usize>,
    /// Measure it on this share of the rows, set aside at random by class or by group
    #[arg(long, value_name = "FRACTION", value_parser = fraction)]
    pub(crate) holdout: Option<f64>,
    /// Set aside the latest rows by this column of dates or numbers, and not random ones
    #[arg(
        long,
        value_name = "COL",
        requires = "holdout",
        conflicts_with = "test"
    )]
    holdout_by: Option<String>,
}

fn fraction(text: &str) -> Result<f64, String> {
    text.parse()
        .ok()
        .filter(|share| 0.0 < *share && *share < 1.0)
        .ok_or("it must be between 0 and 1".into())
}

impl Testing {
    /// Reads the training data and any test data, and prints their notes.
    pub(crate) fn load(
        &self,
        flags: &Data,
        paths: &[PathBuf],
        seed: u64,
        output: Output,
    ) -> Result<(Dataset, Option<Dataset>), Failure> {
        let is_standard_input = |path: &PathBuf| path == Path::new("-");
        if paths.iter().any(is_standard_input) && self.test.iter().any(is_standard_input) {
            return Err(Failure::Usage("--test cannot be standard input too".into()));
        }
        if let Some(fraction) = self.holdout {
            // The notes on the encoding are those of the parts, so they wait for the split.
            let whole = flags.dataset(paths, &flags.reading().needing(&self.holdout_by))?;
            let notes = whole.notes().to_vec();
            let parts = match &self.holdout_by {
                Some(column) => whole.split_by(column, fraction),
                None => whole.split(fraction, seed),
            };
            let (train, test) = parts.inspect_err(|_| output.notes(&notes))?;
            output.notes(train.notes().iter().chain(test.notes()));
            return Ok((train, Some(test)));
        }
        let train = flags.dataset(paths, &flags.reading())?;
        output.notes(train.notes());
        let Some(test_path) = &self.test else {
            return Ok((train, None));
        };
        let mut reading = train.reading(flags.reading());
        reading.skip = self.test_skip.unwrap_or(reading.skip);
        let table = Table::read(test_path, &reading)?;
        let respelled = DataOptions::default().with_positives(&self.test_positive);
        let test = train.matching_with(table, &respelled)?;
        output.notes(test.notes());
        Ok((train, Some(test)))
    }
}
