//! Models, evaluations and schedules, as rows of text and as JSON.

use serde_json::{Value, json};
use tuplewise::{
    Choice, Dataset, Evaluation, Model, Sampler, Task, sgd::Settings, theory::Constants,
};
use tuplewise_report::number;

use crate::output::{grouped, row};

/// What was understood of a data set.
pub(crate) fn data_rows(data: &Dataset) -> Vec<Vec<String>> {
    let (rows, features) = (grouped(data.rows() as f64), grouped(data.features() as f64));
    vec![
        row!["data", format!("{rows} rows, {features} features")],
        row!["task", data.task().name()],
        row!["label", data.describe_labels()],
    ]
}

/// The keys that `fit` and `eval` share.
pub(crate) fn model_json(model: &Model) -> Value {
    let (summary, weights) = (model.summary(), model.weights());
    let features = 0..weights[0].len();
    let (coefficients, components) = if model.task() == Task::Metric {
        let entry = |i: usize, j: usize| weights.iter().map(|row| row[i] * row[j]).sum::<f64>();
        let matrix: Vec<Vec<f64>> = features
            .clone()
            .map(|i| features.clone().map(|j| entry(i, j)).collect())
            .collect();
        (json!(matrix), json!(weights))
    } else {
        (json!(weights[0]), Value::Null)
    };
    json!({
        "task": model.task().name(),
        "rows": summary.rows,
        "features": features.len(),
        "tuples": summary.tuples,
        "positive": model.classes().map(|classes| classes.0),
        "loss": summary.loss.name(),
        "l2": summary.l2,
        "scale": summary.scale.name(),
        "objective": summary.objective,
        "objective_is_exact": summary.objective_is_exact,
        "steps": summary.steps,
        "tuples_drawn": summary.tuples_drawn,
        "certificate": summary.certificate,
        "train": summary.train,
        "feature_names": model.feature_names(),
        "coefficients": coefficients,
        "components": components,
        "standard_errors": summary.standard_errors,
        "degrees_of_freedom": summary.degrees_of_freedom,
        "coefficient_intervals": model.intervals(),
        "unidentified": summary.unidentified,
        "calibration": model.calibration(),
    })
}

/// The main measure with its interval, then the others.
pub(crate) fn evaluation_rows(name: &str, task: Task, evaluation: &Evaluation) -> Vec<Vec<String>> {
    let main = match task {
        Task::Auc => "AUC",
        Task::Survival => "Harrell's C",
        Task::Metric => "3-NN accuracy",
        _ => "concordance",
    };
    let value = evaluation
        .concordance
        .or(evaluation.knn_accuracy)
        .unwrap_or(f64::NAN);
    let interval = evaluation
        .interval
        .map_or(" (no interval)".into(), |[low, high]| {
            format!(" (95%: {low:.4} to {high:.4})")
        });
    let ndcg = format!("NDCG@{}", evaluation.cutoff.unwrap_or_default());
    let others = [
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
    let mut text = format!("{main} {value:.4}{interval}");
    text.extend(
        others
            .iter()
            .filter_map(|(name, value)| Some(format!(", {name} {:.4}", (*value)?))),
    );
    text += &match evaluation
        .queries
        .filter(|&queries| queries < evaluation.rows)
    {
        Some(queries) => format!("; {} of the rows", grouped(queries as f64)),
        None => format!("; {} rows", grouped(evaluation.rows as f64)),
    };
    text.extend(
        evaluation
            .events
            .map(|events| format!(", {} events", grouped(events as f64))),
    );
    vec![row![name, text]]
}

/// The flags that give these settings.
pub(crate) fn settings_flags(settings: &Settings) -> String {
    let [step_size, decay, offset] = [
        settings.schedule.step_size(),
        settings.schedule.decay(),
        settings.schedule.offset(),
    ]
    .map(number);
    let sampler = match settings.sampler {
        Sampler::Incomplete => String::new(),
        other => format!(" --sampler {}", other.name()),
    };
    format!(
        "--step-size {step_size} --decay {decay} --offset {offset} --batch {} --average {}{sampler}",
        settings.batch,
        settings.averaging.name()
    )
}

pub(crate) fn settings_json(settings: &Settings) -> Value {
    json!({
        "step_size": settings.schedule.step_size(),
        "decay": settings.schedule.decay(),
        "offset": settings.schedule.offset(),
        "batch": settings.batch,
        "sampler": settings.sampler.name(),
        "average": settings.averaging.name(),
    })
}

/// Each constant's key, which is its flag in `bound`, its symbol and its value.
fn named_constants(
    constants: &Constants,
) -> impl Iterator<Item = (&'static str, &'static str, f64)> {
    [
        ("strong_convexity", "α", Some(constants.strong_convexity)),
        ("smoothness", "l", Some(constants.smoothness)),
        ("risk_smoothness", "L", Some(constants.risk_smoothness)),
        ("kernel_convexity", "μ", Some(constants.kernel_convexity)),
        ("variance", "v1", Some(constants.variance)),
        (
            "initial_squared_error",
            "a_1",
            Some(constants.initial_squared_error),
        ),
        ("noise_bound", "M", constants.noise_bound),
        ("error_bound", "M1", constants.error_bound),
    ]
    .into_iter()
    .filter_map(|(key, symbol, value)| Some((key, symbol, value?)))
}

pub(crate) fn constants_text(constants: &Constants) -> String {
    named_constants(constants)
        .map(|(_, symbol, value)| format!("{symbol} = {}", number(value)))
        .collect::<Vec<_>>()
        .join(", ")
}

pub(crate) fn constants_json(constants: &Constants) -> Value {
    named_constants(constants)
        .map(|(key, _, value)| (key, value))
        .collect()
}
