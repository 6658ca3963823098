//! How the fit went: its learning curve, its gap and its choice of a penalty.

use tuplewise::{Checkpoint, Fit};
use tuplewise_report::{Axis, Mark, Plot, Section};

const ON_THE_GAP: &str = "The final certificate proves a lower bound on the minimum. \
    The certified gap is each checkpoint's distance from that bound.";
const ON_THE_FORECAST: &str =
    "The forecast is the mean gap by Theorem 1 at finite t. It is no bound.";
const ON_NO_STEP: &str = "The fit ended where it started, so it has no learning curve.";

pub(super) fn section(fit: &Fit, tolerance: f64) -> Section {
    let mut plots = Vec::new();
    let mut text = Vec::new();
    let has_a_curve = fit.curve.len() > 1;
    if has_a_curve {
        plots.push(learning_curve(fit));
    } else {
        text.push(ON_NO_STEP);
    }
    if has_a_curve && fit.curve.iter().any(|at| at.gap_bound.is_some()) {
        let forecast = forecast(fit);
        text.push(ON_THE_GAP);
        if forecast.is_some() {
            text.push(ON_THE_FORECAST);
        }
        plots.push(gap(fit, forecast.unwrap_or_default(), tolerance));
    }
    if !fit.trials.is_empty() {
        plots.push(cross_validation(fit));
    }
    Section::new("Convergence")
        .with_text(text)
        .with_plots(&plots)
}

fn learning_curve(fit: &Fit) -> Plot {
    let objective = along_the_curve(fit, |at| Some(at.objective));
    Plot::new(
        "Learning curve",
        tuples_axis(fit),
        Axis::linear("objective"),
    )
    .with("objective", Mark::Curve, objective)
}

fn gap(fit: &Fit, forecast: Vec<[f64; 2]>, tolerance: f64) -> Plot {
    let gaps = along_the_curve(fit, |at| at.gap_bound);
    let tolerance = along_the_curve(fit, |_| Some(tolerance));
    Plot::new(
        "Distance from the minimum",
        tuples_axis(fit),
        Axis::log("objective − minimum"),
    )
    .with("certified gap", Mark::Curve, gaps)
    .with("forecast", Mark::Line, forecast)
    .with("tolerance", Mark::Guide, tolerance)
}

fn cross_validation(fit: &Fit) -> Plot {
    let losses = fit.trials.iter().map(|trial| [trial.l2, trial.loss]);
    Plot::new(
        "Cross-validation",
        Axis::log("penalty λ"),
        Axis::linear("held-out loss"),
    )
    .with("mean over the folds", Mark::Curve, losses)
}

/// The automatic schedule has a few checkpoints, and its gap falls by a factor at each. The paper's
/// has them over several decades, and its gap falls as a power of the steps.
fn tuples_axis(fit: &Fit) -> Axis {
    match fit.settings {
        None if fit.took_whole_steps => Axis::linear("steps along the exact gradient"),
        None => Axis::linear("tuples drawn"),
        Some(_) => Axis::log_from_zero("tuples drawn (logarithmic after 0)"),
    }
}

/// A value against the work done, at the start and at each later checkpoint.
fn along_the_curve(fit: &Fit, value: impl Fn(&Checkpoint) -> Option<f64>) -> Vec<[f64; 2]> {
    let point = |at: &Checkpoint| {
        let work = if fit.took_whole_steps {
            at.steps
        } else {
            at.tuples
        };
        Some([work as f64, value(at)?])
    };
    fit.curve.iter().filter_map(point).collect()
}

/// The excess risk by Theorem 1, if the paper's schedule ran and the theorem applies.
fn forecast(fit: &Fit) -> Option<Vec<[f64; 2]>> {
    let settings = fit.settings.as_ref()?;
    let analysis = fit.objective.analyze().ok()?;
    let forecast = analysis.forecast(settings, &fit.objective.start()).ok()?;
    Some(along_the_curve(fit, |at| {
        Some(forecast(at.steps).ok()?.excess_risk)
    }))
}
