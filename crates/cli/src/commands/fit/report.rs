//! The page of `tuplewise fit --report`.

use std::path::Path;

use tuplewise::{Evaluation, Fit, FitOptions};
use tuplewise_report::{Axis, Mark, Page, Plot, Section};

use crate::{
    commands::fit::{by_importance, coefficient_rows},
    output::row,
};

/// The coefficients in the plot, and in the table.
const PLOTTED: usize = 30;
const LISTED: usize = 500;

pub(crate) fn page(
    path: &Path,
    fit: &Fit,
    options: &FitOptions,
    test: Option<&Evaluation>,
    rows: &[Vec<String>],
    notes: &[String],
) -> Page {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let summary = Section::new("Summary")
        .with_table([&[row!["", ""]], rows].concat())
        .with_text(notes.iter().map(|note| format!("Note: {note}.")));
    let mut page = Page::new(format!("A fit to {name}"), "Made by tuplewise fit.")
        .with(summary)
        .with(learning(fit, options));
    if !fit.model.summary().train.roc.is_empty() {
        page = page.with(roc(&fit.model.summary().train, test));
    }
    let order = by_importance(fit);
    page.with(if order.is_empty() {
        directions(fit)
    } else {
        coefficients(fit, &order)
    })
}

fn learning(fit: &Fit, options: &FitOptions) -> Section {
    let curve = || fit.curve.iter().filter(|checkpoint| checkpoint.tuples > 0);
    let at = |value: &dyn Fn(&tuplewise::Checkpoint) -> Option<f64>| {
        curve()
            .filter_map(|c| Some([c.tuples as f64, value(c)?]))
            .collect::<Vec<_>>()
    };
    let mut plots = vec![
        Plot::new(
            "Learning curve",
            Axis::log("tuples drawn"),
            Axis::linear("objective"),
        )
        .with("objective", Mark::Points, at(&|c| Some(c.objective))),
    ];
    let mut text = vec![
        "The final certificate proves a lower bound on the minimum. The certified gap is each checkpoint's distance from that bound.",
    ];
    if curve().any(|checkpoint| checkpoint.gap_bound.is_some()) {
        let analyzed = fit.settings.as_ref().and_then(|settings| {
            fit.objective
                .analyze()
                .ok()?
                .forecast(settings, &fit.objective.start())
                .ok()
        });
        text.extend(
            analyzed
                .as_ref()
                .map(|_| "The forecast is the mean gap by Theorem 1 at finite t. It is no bound."),
        );
        let gaps = Plot::new(
            "Distance from the minimum",
            Axis::log("tuples drawn"),
            Axis::log("objective − minimum"),
        )
        .with("certified gap", Mark::Points, at(&|c| c.gap_bound))
        .with(
            "forecast",
            Mark::Line,
            at(&|c| Some(analyzed.as_ref()?(c.steps).ok()?.excess_risk)),
        )
        .with("tolerance", Mark::Guide, at(&|_| Some(options.tolerance)));
        plots.push(gaps);
    } else {
        text.clear();
    }
    if !fit.trials.is_empty() {
        let trials = fit.trials.iter().map(|trial| [trial.l2, trial.loss]);
        plots.push(
            Plot::new(
                "Cross-validation",
                Axis::log("penalty λ"),
                Axis::linear("held-out loss"),
            )
            .with("mean over the folds", Mark::Points, trials),
        );
    }
    Section::new("Convergence")
        .with_text(text)
        .with_plots(&plots)
}

fn roc(train: &Evaluation, test: Option<&Evaluation>) -> Section {
    let mut plot = Plot::new(
        "ROC curve",
        Axis::linear("false positive rate"),
        Axis::linear("true positive rate"),
    );
    for (name, evaluation) in [("train", train)]
        .into_iter()
        .chain(test.map(|test| ("test", test)))
    {
        plot = plot.with(
            format!(
                "{name}, AUC {:.4}",
                evaluation.concordance.unwrap_or(f64::NAN)
            ),
            Mark::Line,
            evaluation.roc.clone(),
        );
    }
    Section::new("Ranking quality").with_plots([&plot.with(
        "chance",
        Mark::Guide,
        [[0.0; 2], [1.0; 2]],
    )])
}

fn coefficients(fit: &Fit, order: &[usize]) -> Section {
    let (names, shown) = (
        fit.model.feature_names(),
        &order[..PLOTTED.min(order.len())],
    );
    let intervals = fit.model.intervals();
    let point = |(place, &k): (usize, &usize)| {
        let unit = Some(fit.theta[k] / fit.model.weights()[0][k])
            .filter(|unit| unit.is_finite())
            .unwrap_or(1.0);
        let [low, high] = intervals.as_ref().map_or([fit.theta[k]; 2], |intervals| {
            intervals[k].map(|end| end * unit)
        });
        [fit.theta[k], place as f64, low, high]
    };
    let title = if shown.len() < order.len() {
        format!("The {PLOTTED} largest coefficients")
    } else {
        "Coefficients".into()
    };
    let plot = Plot::new(
        title,
        Axis::linear("coefficient of the scaled feature"),
        Axis::named(shown.iter().map(|&k| names[k].clone()).collect()),
    )
    .with("", Mark::Guide, [[0.0, -1.0], [0.0, shown.len() as f64]])
    .with_ranges(
        if intervals.is_some() {
            "estimate and 95% interval"
        } else {
            "estimate"
        },
        Mark::Points,
        shown.iter().enumerate().map(point),
    );
    Section::new("Coefficients")
        .with_text(["The plot is on the scaled features, so that sizes compare; the table is in the file's units. An interval covers the minimiser of the penalised population risk."])
        .with_plots([&plot])
        .with_table(coefficient_rows(&fit.model, &order[..LISTED.min(order.len())]))
}

fn directions(fit: &Fit) -> Section {
    let mut values: Vec<f64> = tuplewise::sgd::unpack_symmetric(&fit.theta)
        .symmetric_eigenvalues()
        .iter()
        .map(|value| value.max(0.0))
        .collect();
    values.sort_by(|a, b| b.total_cmp(a));
    let bars = (1..)
        .zip(values)
        .map(|(place, value)| [f64::from(place), value]);
    Section::new("The metric")
        .with_text(["Each bar is the weight of one direction of the scaled features. The Euclidean distance gives each a weight of 1, and --components keeps the heaviest."])
        .with_plots([&Plot::new("Eigenvalues of the metric", Axis::linear("direction"), Axis::linear("weight")).with("", Mark::Bars, bars)])
}
