//! The page of `tuplewise fit --report`.

mod convergence;
mod metric;
mod score;

use std::path::Path;

use tuplewise::Evaluation;
use tuplewise_report::{Axis, Mark, Page, Plot, Section};

use super::{coefficients::Ranking, findings::Findings};
use crate::output::under_a_blank_header;

/// The features in a plot, which then still fits on a screen.
const PLOTTED: usize = 30;
/// The features in a table, so that a wide file does not make a huge page.
const LISTED: usize = 500;

pub(super) fn page(path: &Path, findings: &Findings) -> Page {
    let fit = &findings.fit;
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let mut page = Page::new(format!("A fit to {name}"), "Made by tuplewise fit.")
        .with(summary(findings))
        .with(convergence::section(fit, findings.options.tolerance));
    let train = &fit.model.summary().train;
    if !train.roc.is_empty() {
        page = page.with(roc(train, findings.test.as_ref()));
    }
    let sections = match Ranking::of(fit) {
        Some(ranking) => score::sections(fit, &ranking),
        None => vec![metric::section(fit)],
    };
    sections.into_iter().fold(page, Page::with)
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
fn on_the_unlisted(features: usize) -> Option<String> {
    (features > LISTED).then(|| {
        format!("The table has the first {LISTED} of {features}; --json has the whole model.")
    })
}
