//! Data sets, models and evaluations, as rows of text and as JSON.

use serde_json::{Value, json};
use tuplewise::{Choice, Dataset, Evaluation, Model, Output, Task};

use super::table::{grouped, row};

/// What was understood of a data set.
pub(crate) fn data_rows(data: &Dataset) -> Vec<Vec<String>> {
    let rows = grouped(data.rows() as f64);
    let features = grouped(data.features() as f64);
    vec![
        row!["data", format!("{rows} rows, {features} features")],
        row!["task", data.task().name()],
        row!["label", data.describe_labels()],
    ]
}

/// The keys that `fit` and `eval` share.
pub(crate) fn model_json(model: &Model) -> Value {
    let summary = model.summary();
    let weights = model.weights();
    let (coefficients, components) = match model.task().output() {
        Output::Score => (json!(weights[0]), Value::Null),
        _ => (json!(metric_matrix(weights)), json!(weights)),
    };
    let mut certificate = json!(summary.certificate);
    certificate["certifies"] = json!(summary.certified_objective());
    json!({
        "task": model.task().name(),
        "rows": summary.rows,
        "features": weights[0].len(),
        "tuples": summary.tuples,
        "positive": model.classes().map(|(positive, _)| positive),
        "positives": model.positives(),
        "basis": model.basis().name(),
        "loss": summary.loss.name(),
        "l2": summary.l2,
        "scale": summary.scale.name(),
        "precision": summary.precision.map(Choice::name),
        "objective": summary.objective,
        "objective_is_exact": summary.objective_is_exact,
        "steps": summary.steps,
        "tuples_drawn": summary.tuples_drawn,
        "certificate": certificate,
        "train": summary.train,
        "optimism": summary.optimism,
        "feature_names": model.feature_names(),
        "coefficients": coefficients,
        "components": components,
        "curves": model.curves(),
        "standard_errors": summary.standard_errors,
        "degrees_of_freedom": summary.degrees_of_freedom,
        "scale_degrees_of_freedom": summary.scale_degrees_of_freedom,
        "coefficient_intervals": model.intervals(),
        "unidentified": summary.unidentified,
        "calibration": model.calibration(),
    })
}

/// LᵀL, from the rows of L.
fn metric_matrix(components: &[Vec<f64>]) -> Vec<Vec<f64>> {
    let features = components[0].len();
    let mut matrix = vec![vec![0.0; features]; features];
    for (i, sums) in matrix.iter_mut().enumerate() {
        for row in components {
            for (sum, entry) in sums.iter_mut().zip(row) {
                *sum += row[i] * entry;
            }
        }
    }
    matrix
}

/// The main row of an evaluation under this `name`, and any on survival times.
pub(crate) fn evaluation_rows(name: &str, task: Task, evaluation: &Evaluation) -> Vec<Vec<String>> {
    let mut rows = vec![main_row(name, task, evaluation)];
    if let Some(uno) = evaluation.uno_concordance {
        let horizon = evaluation.times.iter().copied().fold(0.0, f64::max);
        let aucs = evaluation.time_auc.iter().zip(&evaluation.times);
        let aucs: Vec<String> = aucs
            .map(|(auc, time)| format!("{auc:.4} at {time}"))
            .collect();
        rows.push(row![
            "",
            format!("Uno's C {uno:.4} up to {horizon}; AUC {}", aucs.join(", "))
        ]);
    }
    rows
}

/// The main measure with its interval, the other measures, and the rows behind them.
fn main_row(name: &str, task: Task, evaluation: &Evaluation) -> Vec<String> {
    let value = evaluation
        .concordance
        .or(evaluation.knn_accuracy)
        .unwrap_or(f64::NAN);
    let interval = match evaluation.interval {
        Some([low, high]) => format!("95%: {low:.4} to {high:.4}"),
        None => "no interval".into(),
    };
    let main = format!("{} {value:.4} ({interval})", task.measure_name());
    row![
        name,
        format!(
            "{main}{}; {}",
            other_measures(evaluation),
            extent(evaluation)
        )
    ]
}

fn other_measures(evaluation: &Evaluation) -> String {
    let ndcg = format!("NDCG@{}", evaluation.cutoff.unwrap_or_default());
    let measures = [
        ("Gini", evaluation.gini),
        ("KS", evaluation.ks),
        (
            "volume under the ROC surface",
            evaluation.volume_under_surface,
        ),
        (&ndcg, evaluation.ndcg),
        ("MAP", evaluation.map),
        ("Euclidean", evaluation.euclidean_knn_accuracy),
    ];
    let shown = |(name, value): (&str, Option<f64>)| Some(format!(", {name} {:.4}", value?));
    measures.into_iter().filter_map(shown).collect()
}

fn extent(evaluation: &Evaluation) -> String {
    let rows = match evaluation.queries {
        Some(queries) if queries < evaluation.rows => {
            format!("{} of the rows", grouped(queries as f64))
        }
        _ => format!("{} rows", grouped(evaluation.rows as f64)),
    };
    match evaluation.events {
        Some(events) => format!("{rows}, {} events", grouped(events as f64)),
        None => rows,
    }
}
