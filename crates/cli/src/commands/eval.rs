//! `tuplewise eval`.

use std::{path::PathBuf, slice, time::Instant};

use serde_json::json;
use tuplewise::{Dataset, Error, Model, PairedComparison, ReadOptions, Table, Task};
use tuplewise_report::number;

use crate::{
    flags::{Outcome, Reading, check_cutoff},
    output::{Failure, Output, results, row, table, warn},
};

/// The normal law is not to be trusted for the digits of a smaller p-value.
const LEAST_P_VALUE: f64 = 1e-4;

#[derive(clap::Args)]
pub(crate) struct Eval {
    /// A model saved by `fit --model`
    model: PathBuf,
    /// Labelled rows, in files or folders. The model knows their columns, unless the flags below name others
    #[arg(required = true)]
    data: Vec<PathBuf>,
    /// Test whether the model orders these rows better than another saved model
    #[arg(long, value_name = "MODEL", conflicts_with = "against_score")]
    against: Option<PathBuf>,
    /// The same, against the scores in this column
    #[arg(long, value_name = "COL")]
    against_score: Option<String>,
    /// For survival, add Uno's C up to the last of these times, and the AUC at each
    #[arg(long, value_name = "T,…", value_delimiter = ',')]
    at: Vec<f64>,
    /// For a metric, the labelled rows among which neighbours are found [default: the data's other rows]
    #[arg(long, value_name = "FILE")]
    reference: Option<PathBuf>,
    /// The k of NDCG@k [default: as in training]
    #[arg(long, value_name = "K", value_parser = clap::value_parser!(u32).range(1..))]
    cutoff: Option<u32>,
    #[command(flatten)]
    outcome: Outcome,
    #[command(flatten)]
    reading: Reading,
}

impl Eval {
    pub(crate) fn run(self, output: Output) -> Result<(), Failure> {
        let started = Instant::now();
        let model = self.open(&self.model)?;
        if self.reference.is_some() && model.task().output() != tuplewise::Output::Transform {
            return Err(Failure::Usage(
                "--reference applies only to a metric".into(),
            ));
        }
        let other = self
            .against
            .as_ref()
            .map(|path| self.open(path))
            .transpose()?;
        let reading = self.reading(&model, other.as_ref());
        let load = |paths: &[PathBuf]| {
            let data = model.dataset(Table::read_all(paths, &reading)?, &self.outcome.options())?;
            output.notes(data.notes());
            Ok::<_, Error>(data)
        };
        let data = load(&self.data)?;
        let reference = self
            .reference
            .as_ref()
            .map(slice::from_ref)
            .map(load)
            .transpose()?;
        check_cutoff(self.cutoff.is_some(), &data)?;
        let load_seconds = started.elapsed().as_secs_f64();
        let evaluation = model.evaluate_at(&data, reference.as_ref(), &self.at)?;
        let mut notes = Vec::new();
        let comparison = self.compare(&model, other.as_ref(), &data, &mut notes)?;
        output.notes(&notes);
        if let Some(warning) = evaluation.warning() {
            warn("warning", &warning);
            notes.push(warning);
        }

        let json = || {
            let mut json = results::model_json(&model);
            json["rows"] = json!(data.rows());
            json["test"] = json!(evaluation);
            json["seconds"] = json!({"load": load_seconds, "fit": 0.0, "certify": 0.0});
            json["comparison"] = json!(comparison);
            json["notes"] = json!([data.notes(), &notes].concat());
            json
        };
        let text = || {
            let mut rows = results::data_rows(&data);
            rows.extend(results::evaluation_rows("test", model.task(), &evaluation));
            if let Some(comparison) = &comparison {
                rows.extend(comparison_rows(model.task(), comparison));
            }
            table(&rows)
        };
        output.result(json, text)
    }

    /// A saved model, with the rules that the flags change.
    fn open(&self, path: &PathBuf) -> Result<Model, Error> {
        let mut model = Model::load(path)?;
        if let Some(rule) = self.outcome.missing {
            model = model.with_missing(rule);
        }
        if let Some(cutoff) = self.cutoff {
            model = model.with_cutoff(cutoff as usize);
        }
        Ok(model)
    }

    fn reading(&self, model: &Model, other: Option<&Model>) -> ReadOptions {
        let mut reading = self.reading.options().needing(&self.against_score);
        if let Some(other) = other {
            reading = other.reading(reading);
        }
        reading = model.reading(reading);
        if let Some(numbers) = &mut reading.only_numbers {
            numbers.extend(self.against_score.clone());
        }
        self.outcome.options().reading(reading)
    }

    fn compare(
        &self,
        model: &Model,
        other: Option<&Model>,
        data: &Dataset,
        notes: &mut Vec<String>,
    ) -> Result<Option<PairedComparison>, Error> {
        match (other, &self.against_score) {
            (Some(other), _) => model.compare(data, other, notes).map(Some),
            (None, Some(column)) => model.compare_with_column(data, column).map(Some),
            (None, None) => Ok(None),
        }
    }
}

fn comparison_rows(task: Task, comparison: &PairedComparison) -> [Vec<String>; 2] {
    let test = match comparison.interval.zip(comparison.p_value) {
        Some(([low, high], p_value)) => {
            let verdict = if low > 0.0 {
                "this model is better"
            } else if high < 0.0 {
                "the other is better"
            } else {
                "these rows do not show which is better"
            };
            let p_value = if p_value < LEAST_P_VALUE {
                format!("p < {LEAST_P_VALUE}")
            } else {
                format!("p = {}", number(p_value))
            };
            format!("(95%: {low:+.4} to {high:+.4}), {p_value}: {verdict}")
        }
        None => "(no interval)".into(),
    };
    let other = format!(
        "{} {:.4}",
        task.measure_name(),
        comparison.other_concordance
    );
    [
        row!["other", other],
        row![
            "difference",
            format!("{:+.4} {test}", comparison.difference)
        ],
    ]
}
