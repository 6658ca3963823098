//! `tuplewise fit`.

mod bases;
mod coefficients;
mod findings;
mod flags;
mod interrupt;
mod progress;
mod report;

use std::time::Instant;

use findings::Findings;
pub(crate) use flags::Fit;

use crate::{
    flags::check_cutoff,
    output::{Failure, Output, destination, results, warn},
};

impl Fit {
    pub(crate) fn run(self, output: Output) -> Result<(), Failure> {
        let options = self.options()?;
        let mut used: Vec<_> = self.paths.iter().map(Some).collect();
        used.push(self.testing.test.as_ref());
        let model_file = destination("model", self.model.as_ref(), &used)?;
        used.push(self.model.as_ref());
        let report_file = destination("report", self.report.as_ref(), &used)?;

        let started = Instant::now();
        let (train, test) = self
            .testing
            .load(&self.data, &self.paths, options.seed, output)?;
        check_cutoff(self.cutoff.is_some(), &train)?;
        let load_seconds = started.elapsed().as_secs_f64();
        let data_rows = results::data_rows(&train);
        let mut notes = train.notes().to_vec();
        if let Some(test) = &test {
            notes.extend_from_slice(test.notes());
        }

        // Without test rows a report shows the training rows, which a fit would otherwise free.
        let shown_train = (report_file.is_some() && test.is_none()).then(|| train.clone());
        let fit = tuplewise::fit_observed(train, &options, progress::observer(output))?;
        output.notes(&fit.notes);
        notes.extend_from_slice(&fit.notes);
        warn_of(fit.warning.clone(), &mut notes);
        warn_of(fit.overfit.clone(), &mut notes);
        // The model is saved first, so that a fault in the test data cannot lose it.
        if let Some(file) = model_file {
            file.write(fit.model.to_json().as_bytes())?;
            warn_of(fit.model.note_on_saving(), &mut notes);
        }
        let on_test = test.as_ref().map(|test| fit.evaluate(test)).transpose()?;
        let judged = on_test.as_ref().unwrap_or(&fit.model.summary().train);
        warn_of(judged.warning(), &mut notes);

        let findings = Findings {
            test: on_test,
            fit,
            options,
            data_rows,
            notes,
            load_seconds,
            listed: self.coefficients,
        };
        if let Some((file, rows)) = report_file.zip(test.or(shown_train)) {
            let page = report::page(&self.paths, &findings, &rows)?;
            file.write(page.to_html().as_bytes())?;
        }
        output.result(|| findings.json(), || findings.text())
    }
}

/// Prints a warning, if there is one, and keeps it among the `notes`.
fn warn_of(warning: Option<String>, notes: &mut Vec<String>) {
    if let Some(warning) = warning {
        warn("warning", &warning);
        notes.push(warning);
    }
}
