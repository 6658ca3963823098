//! `verify` on one problem: a file, or a built-in one.

use std::path::Path;

use tuplewise::Objective;
use tuplewise_verification::{BuiltIn, Study, Verdict};

use super::{
    flags::Verify,
    outcomes::{fail_if_any, named_plots},
    study_report::{Report, Subject},
};
use crate::output::{Failure, Output, results, row};

pub(super) fn on_file(flags: &Verify, path: &Path, output: Output) -> Result<(), Failure> {
    let data = flags.data.load(path, output)?;
    let subject = Subject {
        name: path.file_name().unwrap_or_default().display().to_string(),
        rows: results::data_rows(&data),
    };
    let objective = Objective::new(data, &flags.data.objective()?)?;
    output.notes(objective.notes());
    let analysis = objective.analyze()?;
    let kernel = objective.kernel();
    let start = objective.start();
    let local = objective.local_curvature(&analysis);
    if let Err(error) = &local {
        output.notes([&format!("there is no bound from local curvature: {error}")]);
    }
    let study = Study::new(objective.problem(&*kernel)?, &analysis, &start)
        .with_local_curvature(local.as_ref().ok());
    run(flags, &subject, study, output)
}

pub(super) fn on_built_in(flags: &Verify, name: &str, output: Output) -> Result<(), Failure> {
    let mut rows = Vec::new();
    for (known, description) in BuiltIn::ALL {
        if known == name {
            rows.push(row!["problem", description]);
        }
    }
    let subject = Subject {
        name: name.into(),
        rows,
    };
    let problem = BuiltIn::named(name)?;
    run(flags, &subject, problem.study()?, output)
}

fn run(flags: &Verify, subject: &Subject, study: Study<'_>, output: Output) -> Result<(), Failure> {
    let study = with_flags(study, flags);
    let findings = output.while_running(|| study.run())?;

    let report = Report::new(subject, &study, &findings);
    flags
        .figures
        .write(&report.page(), named_plots(&findings.outcomes))?;
    output.result(|| report.json(), || report.text())?;

    // Any problem may miss a hypothesis or be slow to reach a limit, so only a violation fails.
    let violated = findings
        .outcomes
        .iter()
        .filter(|outcome| outcome.verdict == Verdict::Violated);
    fail_if_any(violated.map(|outcome| outcome.id))
}

fn with_flags<'a>(study: Study<'a>, flags: &Verify) -> Study<'a> {
    let batch = flags.steps.batch().unwrap_or(study.batch);
    let runs = flags.runs(study.runs);
    let delta = flags.delta.unwrap_or(study.delta);
    study
        .with_polynomial(flags.steps.polynomial())
        .with_batch(batch)
        .with_runs(runs)
        .with_delta(delta)
        .with_seed(flags.steps.seed)
}
