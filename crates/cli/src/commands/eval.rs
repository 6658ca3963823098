//! `tuplewise eval`.

use std::{path::PathBuf, time::Instant};

use serde_json::json;
use tuplewise::{Error, Model, Task};

use crate::{
    flags::{Outcome, Reading, check_cutoff},
    output::{Failure, Output, results, table},
};

#[derive(clap::Args)]
pub(crate) struct Eval {
    /// A model saved by `fit --model`
    model: PathBuf,
    /// Labelled rows. The model knows their columns, unless the flags below name others
    data: PathBuf,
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
        let model = self
            .outcome
            .missing
            .into_iter()
            .fold(Model::load(&self.model)?, Model::with_missing);
        let model = self
            .cutoff
            .map(|cutoff| cutoff as usize)
            .into_iter()
            .fold(model, Model::with_cutoff);
        if self.reference.is_some() && model.task() != Task::Metric {
            return Err(Failure::Usage(
                "--reference applies only to a metric".into(),
            ));
        }
        let load = |path: &PathBuf| {
            let table = self
                .reading
                .read(path, self.outcome.group.as_deref().or(model.group_column()))?;
            Ok::<_, Error>(model.dataset(table, &self.outcome.options())?)
                .inspect(|data| output.notes(data.notes()))
        };
        let (data, reference) = (
            load(&self.data)?,
            self.reference.as_ref().map(load).transpose()?,
        );
        check_cutoff(self.cutoff.is_some(), &data)?;
        let load_seconds = started.elapsed().as_secs_f64();
        let evaluation = model.evaluate(&data, reference.as_ref())?;

        let json = || {
            let mut json = results::model_json(&model);
            json["rows"] = json!(data.rows());
            json["test"] = json!(evaluation);
            json["seconds"] = json!({"load": load_seconds, "fit": 0.0, "certify": 0.0});
            json["notes"] = json!(data.notes());
            json
        };
        output.result(json, || {
            table(
                &[
                    results::data_rows(&data),
                    results::evaluation_rows("test", model.task(), &evaluation),
                ]
                .concat(),
            )
        })
    }
}
