//! `tuplewise predict`.

use std::{fmt::Write as _, io, path::PathBuf};

use tuplewise::{Choice, Error, Missing, Model, Task};
use tuplewise_report::spreadsheet_text;

use crate::{
    flags::Reading,
    output::{Failure, Output},
};

#[derive(clap::Args)]
pub(crate) struct Predict {
    /// A model saved by `fit --model`
    model: PathBuf,
    /// The rows to score, each of which gets a line of output; a label is not needed
    data: PathBuf,
    /// Copy these columns, such as an id, to the output
    #[arg(long, value_name = "COL,…", value_delimiter = ',')]
    keep: Vec<String>,
    /// `mean` scores a missing value as the training mean [default: as in training]
    #[arg(long, value_name = "RULE", value_parser = ["mean", "error"])]
    missing: Option<String>,
    #[command(flatten)]
    reading: Reading,
}

impl Predict {
    pub(crate) fn run(self, output: Output) -> Result<(), Failure> {
        if output.json {
            return Err(Failure::Usage(
                "--json does not apply to predict, which writes CSV".into(),
            ));
        }
        let model = self
            .missing
            .as_deref()
            .and_then(Missing::named)
            .into_iter()
            .fold(Model::load(&self.model)?, Model::with_missing);
        let table = self
            .reading
            .read(&self.data, self.keep.iter().map(String::as_str))?;
        let kept = self
            .keep
            .iter()
            .map(|name| table.find(name))
            .collect::<Result<Vec<_>, _>>()
            .map_err(Error::from)?;
        let prediction = model.predict(&table)?;
        output.notes(&prediction.notes);

        let mut header: Vec<String> = kept
            .iter()
            .map(|&column| spreadsheet_text(&table.names()[column]).into_owned())
            .collect();
        match model.task() {
            Task::Metric => header.extend((1..=prediction.width).map(|k| format!("component_{k}"))),
            _ => header.push("score".into()),
        }
        header.extend(model.calibration().map(|_| "probability".into()));
        let mut texts: Vec<_> = kept.iter().map(|&column| table.texts(column)).collect();
        let (mut writer, mut digits) =
            (csv::Writer::from_writer(io::stdout().lock()), String::new());
        let mut write = || {
            writer.write_record(&header)?;
            for values in prediction.values.chunks_exact(prediction.width) {
                for text in texts.iter_mut().filter_map(Iterator::next) {
                    writer.write_field(spreadsheet_text(&text).as_bytes())?;
                }
                for value in values
                    .iter()
                    .copied()
                    .chain(model.calibration().map(|line| line.probability(values[0])))
                {
                    digits.clear();
                    let _ = write!(digits, "{value:?}");
                    writer.write_field(&digits)?;
                }
                writer.write_record(None::<&[u8]>)?;
            }
            Ok::<_, csv::Error>(writer.flush()?)
        };
        write().map_err(|error| match error.into_kind() {
            csv::ErrorKind::Io(error) => error.into(),
            other => Failure::Failed(format!("cannot write the output: {other:?}")),
        })
    }
}
