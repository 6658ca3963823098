//! The page of `tuplewise fit --report`.

mod convergence;

use std::path::Path;

use tuplewise::{
    Evaluation, Fit,
    sgd::{symmetric_eigen, unpack_symmetric},
};
use tuplewise_report::{Axis, Mark, Page, Plot, Section};

use super::{coefficients, findings::Findings};
use crate::output::under_a_blank_header;

/// The coefficients in the plot, and in the table.
const PLOTTED: usize = 30;
const LISTED: usize = 500;

const ON_COEFFICIENTS: &str = "The plot is on the scaled features, so that sizes compare; \
    the table is in the file's units. An interval covers the minimiser of the penalised population risk.";
const ON_THE_METRIC: &str = "Each bar is the weight of one direction of the scaled features. \
    The Euclidean distance gives each a weight of 1, and --components keeps the heaviest.";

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
    page.with(match coefficients::by_importance(fit) {
        Some(features) => coefficients(fit, &features),
        None => metric(fit),
    })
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

fn coefficients(fit: &Fit, features: &[usize]) -> Section {
    Section::new("Coefficients")
        .with_text([ON_COEFFICIENTS])
        .with_plots([&coefficient_plot(fit, features)])
        .with_table(coefficients::rows(&fit.model, features, LISTED))
}

fn coefficient_plot(fit: &Fit, features: &[usize]) -> Plot {
    let shown = &features[..PLOTTED.min(features.len())];
    let title = if shown.len() < features.len() {
        format!("The {PLOTTED} largest coefficients")
    } else {
        "Coefficients".into()
    };
    let names = fit.model.feature_names();
    let names = Axis::named(
        shown
            .iter()
            .map(|&feature| names[feature].clone())
            .collect(),
    );

    let intervals = fit.model.intervals();
    let point = |(place, &feature): (usize, &usize)| {
        let scaled = fit.theta[feature];
        // The intervals are in the file's units. A coefficient of 0 does not show its unit.
        let unit = scaled / fit.model.weights()[0][feature];
        let unit = if unit.is_finite() { unit } else { 1.0 };
        let [low, high] = match &intervals {
            Some(intervals) => intervals[feature].map(|end| end * unit),
            None => [scaled; 2],
        };
        [scaled, place as f64, low, high]
    };
    let legend = if intervals.is_some() {
        "estimate and 95% interval"
    } else {
        "estimate"
    };
    Plot::new(
        title,
        Axis::linear("coefficient of the scaled feature"),
        names,
    )
    .with("", Mark::Guide, [[0.0, -1.0], [0.0, shown.len() as f64]])
    .with_ranges(legend, Mark::Points, shown.iter().enumerate().map(point))
}

fn metric(fit: &Fit) -> Section {
    let eigenvalues = symmetric_eigen(&unpack_symmetric(&fit.theta)).eigenvalues;
    let mut weights: Vec<f64> = eigenvalues.iter().map(|value| value.max(0.0)).collect();
    weights.sort_by(|a, b| b.total_cmp(a));
    let bars = (1..)
        .zip(weights)
        .map(|(place, weight)| [f64::from(place), weight]);
    let plot = Plot::new(
        "Eigenvalues of the metric",
        Axis::linear("direction"),
        Axis::linear("weight"),
    );
    Section::new("The metric")
        .with_text([ON_THE_METRIC])
        .with_plots([&plot.with("", Mark::Bars, bars)])
}
