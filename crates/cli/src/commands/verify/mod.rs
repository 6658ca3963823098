//! `tuplewise verify`: the whole suite of claims, or a study of one problem.

mod errata;
mod flags;
mod outcomes;
mod study;
mod study_report;
mod suite;

pub(crate) use flags::Verify;

use crate::output::{Failure, Output};

impl Verify {
    pub(crate) fn run(self, output: Output) -> Result<(), Failure> {
        self.check()?;
        if let Some(path) = &self.path {
            study::on_file(&self, path, output)
        } else if let Some(name) = &self.problem {
            study::on_built_in(&self, name, output)
        } else {
            suite::run(&self, output)
        }
    }
}
