//! The page of `tuplewise fit --report`.

mod convergence;
mod curves;
mod gains;
mod importance;
mod metric;
mod risk;
mod score;

use std::path::PathBuf;

use tuplewise::{Dataset, Error, Evaluation};
use tuplewise_report::{Axis, Mark, Page, Plot, Section};

use super::{coefficients::Ranking, findings::Findings};
use crate::output::under_a_blank_header;

/// The features in a plot, which then still fits on a screen.
const PLOTTED: usize = 30;
/// The features in a table by default, so that a wide file does not make a huge page.
const LISTED: usize = 500;
/// The columns whose curves are drawn by default, for the same reason.
const CURVES: usize = 100;

/// `rows` are the test rows or, if there are none, the training rows.
pub(super) fn page(paths: &[PathBuf], findings: &Findings, rows: &Dataset) -> Result<Page, Error> {
    let fit = &findings.fit;
    let mut page = Page::new(title(paths), "Made by tuplewise fit.")
        .with(summary(findings))
        .with(convergence::section(fit, findings.options.tolerance));
    let train = &fit.model.summary().train;
    if !train.roc.is_empty() {
        page = page.with(roc(train, findings.test.as_ref()));
    }
    let source = if findings.test.is_some() {
        "These are the test rows."
    } else {
        "These are the training rows, which flatter the model."
    };
    let listed = findings.listed.unwrap_or(LISTED);
    let mut sections = gains::sections(&fit.model.deciles(rows)?, source);
    sections.extend(risk::section(&fit.model.risk_groups(rows)?, source));
    let columns = fit.model.importance(rows)?;
    sections.extend(importance::section(&columns, findings, listed));
    let plotted = &columns[..findings.listed.unwrap_or(CURVES).min(columns.len())];
    sections.extend(
        match (curves::section(&fit.model, plotted), Ranking::of(fit)) {
            (Some(curves), _) => vec![curves],
            (None, Some(ranking)) => score::sections(fit, &ranking, listed),
            (None, None) => vec![metric::section(fit, listed)],
        },
    );
    Ok(sections.into_iter().fold(page, Page::with))
}

fn title(paths: &[PathBuf]) -> String {
    let first = &paths[0];
    let name = first
        .file_name()
        .unwrap_or(first.as_os_str())
        .to_string_lossy();
    match paths.len() - 1 {
        0 => format!("A fit to {name}"),
        more => format!("A fit to {name} and {more} more"),
    }
}

fn summary(findings: &Findings) -> Section {
    let rows = under_a_blank_header(&findings.summary_rows());
    let notes = findings.notes.iter().map(|note| format!("Note: {note}."));
    Section::new("Summary").with_table(rows).with_text(notes)
}

fn roc(train: &Evaluation, test: Option<&Evaluation>) -> Section {
    let with_curve = |plot: Plot, name: &str, evaluation: &Evaluation| {
        let auc = evaluation.concordance.unwrap_or(f64::NAN);
        plot.with(
            format!("{name}, AUC {auc:.4}"),
            Mark::Line,
            evaluation.roc.clone(),
        )
    };
    let empty = Plot::new(
        "ROC curve",
        Axis::linear("false positive rate"),
        Axis::linear("true positive rate"),
    );
    let mut plot = with_curve(empty, "train", train);
    if let Some(test) = test {
        plot = with_curve(plot, "test", test);
    }
    let plot = plot.with("chance", Mark::Guide, [[0.0; 2], [1.0; 2]]);
    Section::new("Ranking quality").with_plots([&plot])
}

/// An axis with a row for each of the `features`.
fn feature_axis(names: &[String], features: &[usize]) -> Axis {
    Axis::named(
        features
            .iter()
            .map(|&feature| names[feature].clone())
            .collect(),
    )
}

/// A line at 0 across this many rows of a [`feature_axis`].
fn zero_line(rows: usize) -> [[f64; 2]; 2] {
    [[0.0, -1.0], [0.0, rows as f64]]
}

/// What a table of so many features leaves out, if anything.
fn on_the_unlisted(features: usize, listed: usize) -> Option<String> {
    (features > listed).then(|| {
        format!(
            "The table has the first {listed} of {features}; --coefficients all lists the rest."
        )
    })
}

fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}
