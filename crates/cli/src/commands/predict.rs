//! `tuplewise predict`.

use std::{
    fmt::Write as _,
    io::{self, StdoutLock},
    path::PathBuf,
};

use tuplewise::{Choice, Missing, Model, Prediction, Scorer, Table};
use tuplewise_report::spreadsheet_text;

use crate::{
    flags::Reading,
    output::{Failure, Output, grouped},
};

#[derive(clap::Args)]
pub(crate) struct Predict {
    /// A model saved by `fit --model`
    model: PathBuf,
    /// Files or folders of rows to score, each of which gets a line of output; a label is not needed
    #[arg(required = true)]
    data: Vec<PathBuf>,
    /// Copy these columns, such as an id, to the output
    #[arg(long, value_name = "COL,…", value_delimiter = ',')]
    keep: Vec<String>,
    /// For survival, add the chance of surviving past each of these times
    #[arg(long, value_name = "T,…", value_delimiter = ',')]
    at: Vec<f64>,
    /// Add the K columns that move each score furthest from the mean, and what they add to it
    #[arg(long, value_name = "K")]
    explain: Option<usize>,
    /// `mean` scores a missing value as the training mean [default: as in training]
    #[arg(long, value_name = "RULE", value_parser = ["mean", "error"])]
    missing: Option<String>,
    #[command(flatten)]
    reading: Reading,
}

impl Predict {
    pub(crate) fn run(self, output: Output) -> Result<(), Failure> {
        if output.json {
            let problem = "--json does not apply to predict, which writes CSV";
            return Err(Failure::Usage(problem.into()));
        }
        let mut model = Model::load(&self.model)?;
        if let Some(rule) = self.missing.as_deref().and_then(Missing::named) {
            model = model.with_missing(rule);
        }
        let mut sheet = Sheet::new(&self, &model);
        let mut notes = Vec::new();
        let result = self.score(&model, &mut sheet, &mut notes);
        output.notes(&notes);
        result.map_err(|failure| match failure {
            Failure::Failed(message) | Failure::Usage(message) if sheet.rows > 0 => {
                let last = grouped(sheet.rows as f64);
                Failure::Failed(format!(
                    "{message}\nthe output is incomplete: its last whole row is row {last}"
                ))
            }
            other => other,
        })
    }

    /// Writes each part of the data before it reads much more.
    fn score(
        &self,
        model: &Model,
        sheet: &mut Sheet<'_>,
        notes: &mut Vec<String>,
    ) -> Result<(), Failure> {
        let mut scorer = Scorer::new(model).at(&self.at)?;
        if let Some(count) = self.explain {
            scorer = scorer.explaining(count)?;
        }
        let reading = self
            .reading
            .options()
            .with_verbatim(&self.keep)
            .needing(&self.keep);
        for part in Table::read_parts(&self.data, &model.reading(reading))? {
            let part = part?;
            let kept = self.keep.iter().map(|name| part.find(name));
            let kept = kept.collect::<Result<Vec<_>, _>>()?;
            let prediction = scorer.predict(&part)?;
            sheet.write(&part, &kept, &prediction)?;
            *notes = prediction.notes;
        }
        Ok(())
    }
}

/// The CSV on standard output: the kept columns, the outputs, any probabilities, then any reasons.
struct Sheet<'a> {
    writer: csv::Writer<StdoutLock<'static>>,
    model: &'a Model,
    times: &'a [f64],
    /// The model's inputs, as cells, if any reasons are given.
    inputs: Vec<String>,
    reasons: usize,
    /// Those that have been written.
    rows: usize,
    digits: String,
}

impl<'a> Sheet<'a> {
    fn new(flags: &'a Predict, model: &'a Model) -> Self {
        let names = flags
            .explain
            .map(|_| model.input_names())
            .unwrap_or_default();
        Self {
            writer: csv::Writer::from_writer(io::stdout().lock()),
            model,
            times: &flags.at,
            reasons: flags.explain.unwrap_or(0).min(names.len()),
            inputs: names
                .iter()
                .map(|name| spreadsheet_text(name).into())
                .collect(),
            rows: 0,
            digits: String::new(),
        }
    }

    fn write(
        &mut self,
        part: &Table,
        kept: &[usize],
        prediction: &Prediction,
    ) -> Result<(), Failure> {
        if self.rows == 0 {
            let names = kept
                .iter()
                .map(|&column| spreadsheet_text(&part.names()[column]).into());
            let header: Vec<String> = names.chain(self.output_names()).collect();
            self.writer.write_record(header)?;
        }
        let mut kept_cells: Vec<_> = kept.iter().map(|&column| part.texts(column)).collect();
        for row in 0..part.rows() {
            for text in kept_cells.iter_mut().filter_map(Iterator::next) {
                self.writer
                    .write_field(spreadsheet_text(&text).as_bytes())?;
            }
            self.write_outputs(prediction, row)?;
            self.write_reasons(prediction, row)?;
            self.writer.write_record(None::<&[u8]>)?;
        }
        self.writer.flush()?;
        self.rows += part.rows();
        Ok(())
    }

    fn output_names(&self) -> Vec<String> {
        let mut names = match self.model.task().output() {
            tuplewise::Output::Score => vec!["score".to_owned()],
            _ => (1..=self.model.weights().len())
                .map(|k| format!("component_{k}"))
                .collect(),
        };
        if self.model.calibration().is_some() {
            names.push("probability".into());
        }
        names.extend(self.times.iter().map(|time| format!("survival_at_{time}")));
        for k in 1..=self.reasons {
            names.extend([format!("reason_{k}"), format!("contribution_{k}")]);
        }
        names
    }

    fn write_outputs(&mut self, prediction: &Prediction, row: usize) -> csv::Result<()> {
        let outputs = &prediction.values[row * prediction.width..][..prediction.width];
        let probability = self
            .model
            .calibration()
            .map(|line| line.probability(outputs[0]));
        let survival = &prediction.survival[row * self.times.len()..][..self.times.len()];
        let mut numbers = outputs.iter().chain(&probability).chain(survival);
        numbers.try_for_each(|&number| self.write_number(number))
    }

    /// A sparse row may have fewer than were asked for.
    fn write_reasons(&mut self, prediction: &Prediction, row: usize) -> csv::Result<()> {
        for place in 0..self.reasons {
            match prediction.contributions[row].get(place) {
                Some(reason) => {
                    self.writer.write_field(&self.inputs[reason.input])?;
                    self.write_number(reason.value)?;
                }
                None => {
                    self.writer.write_field("")?;
                    self.writer.write_field("")?;
                }
            }
        }
        Ok(())
    }

    fn write_number(&mut self, number: f64) -> csv::Result<()> {
        self.digits.clear();
        // Writing to a string cannot fail.
        let _ = write!(self.digits, "{number:?}");
        self.writer.write_field(&self.digits)
    }
}
