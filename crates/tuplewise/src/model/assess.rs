//! What a model's scores on labelled rows show of it.

use tuplewise_io::Value;

use super::{
    contributions::{Explainer, Importance},
    evaluate::LabelledRows,
    fitted::Model,
};
use crate::{
    choice::Choice,
    data::{Level, plain_cells},
    dataset::Dataset,
    error::{Error, option_name, option_set_to},
    metrics::{
        Decile, Evaluation, PairedComparison, RiskGroup, compare_scores, deciles, risk_groups,
    },
    preprocess::Binding,
    task::Output,
};

/// A metric is evaluated on at most this many rows, evenly spaced.
const QUERIES: usize = 20_000;

/// The `data` of each of these come from [`dataset`](Model::dataset). They do not suit the model if
/// they are of another task or have other features, or if an output overflows.
impl Model {
    /// The model's quality. A metric finds each row's neighbours in `reference` or, without one,
    /// among the other rows.
    ///
    /// # Errors
    /// If the data do not suit the model.
    pub fn evaluate(
        &self,
        data: &Dataset,
        reference: Option<&Dataset>,
    ) -> Result<Evaluation, Error> {
        self.evaluate_at(data, reference, &[])
    }

    /// The same with Uno's C and the AUC at some survival `times`. The law of censoring is that of
    /// these rows.
    ///
    /// # Errors
    /// Also unless each time is between the rows' first event and their last time.
    pub fn evaluate_at(
        &self,
        data: &Dataset,
        reference: Option<&Dataset>,
        times: &[f64],
    ) -> Result<Evaluation, Error> {
        let reference = reference.map(|rows| self.read(rows)).transpose()?;
        let sample = self.read(data)?;
        self.predictor
            .evaluate(&sample, reference.as_ref(), self.cutoff, times, QUERIES)
    }

    /// [Compares](crate::compare_scores) its scores with those of an `other` model of the same
    /// outcome. Read the file with the [`reading`](Self::reading) of both. `notes` gains what the
    /// other had to assume.
    ///
    /// # Errors
    /// Also if either is a metric, if they differ in their task, their positive class or their marks
    /// of a missing value, or if the other cannot score a row.
    pub fn compare(
        &self,
        data: &Dataset,
        other: &Self,
        notes: &mut Vec<String>,
    ) -> Result<PairedComparison, Error> {
        let sample = self.read_for_comparing(data, "against")?;
        if let Some(fault) = self.conflict_with(other) {
            return Err(Error::option("against", fault));
        }
        let mut assumed = Vec::new();
        let binding = Binding::new(&other.encoder, sample.table, &[], &mut assumed)?;
        notes.extend(
            assumed
                .iter()
                .map(|note| format!("for the other model, {note}")),
        );
        let other_scores = other.predictor.apply(sample.table, &binding)?;
        compare_scores(sample.labels, &self.scores(&sample)?, &other_scores)
    }

    fn conflict_with(&self, other: &Self) -> Option<String> {
        let positives = |model: &Self| {
            let mut keys: Vec<String> = model.target.positives().map(Level::key).collect();
            keys.sort_unstable();
            keys
        };
        let [own, theirs] = [self, other].map(positives);
        let instead = format!(
            "put its scores in a column, and give {}",
            option_name("against-score")
        );
        if other.task() != self.task() {
            let [own, theirs] =
                [self, other].map(|model| option_set_to("task", model.task().name()));
            Some(format!(
                "is a model of {theirs}, and this one of {own}; {instead}"
            ))
        } else if !own.is_empty() && !theirs.is_empty() && own != theirs {
            let [own, theirs] = [own, theirs].map(|keys| keys.join(", "));
            Some(format!(
                "scores the outcome `{theirs}`, and this model `{own}`; if they are the same, {instead}"
            ))
        } else if other.encoder.layout.na != self.encoder.layout.na {
            Some(format!(
                "has other marks of a missing value than this model; {instead}"
            ))
        } else {
            None
        }
    }

    /// Compares its scores with those in a `column` of the data, which are higher for the same
    /// outcome as its own. Tell the reader that the column is
    /// [needed](crate::ReadOptions::needing).
    ///
    /// # Errors
    /// Also if the model is a metric, or a cell of that column is not a number.
    pub fn compare_with_column(
        &self,
        data: &Dataset,
        column: &str,
    ) -> Result<PairedComparison, Error> {
        let sample = self.read_for_comparing(data, "against-score")?;
        let table = sample.table;
        let column = table.find(column)?;
        let score = |(row, value): (usize, Value<'_>)| match value {
            Value::Number(score) => Ok(score),
            Value::Text(text) => Err(Error::cell(
                table,
                row,
                column,
                format!("the score `{text}` is not a number"),
            )),
            Value::Missing => Err(Error::cell(
                table,
                row,
                column,
                "the score is missing, and a comparison needs both in every row",
            )),
        };
        let other: Vec<f64> = plain_cells(table, column)
            .enumerate()
            .map(score)
            .collect::<Result<_, _>>()?;
        compare_scores(sample.labels, &self.scores(&sample)?, &other)
    }

    fn read_for_comparing<'a>(
        &self,
        data: &'a Dataset,
        option: &'static str,
    ) -> Result<LabelledRows<'a>, Error> {
        if self.task().output() != Output::Score {
            return Err(Error::option(
                option,
                "does not apply to a metric, which has no score",
            ));
        }
        self.read(data)
    }

    /// The gains and the calibration by decile of the score, the highest first. Only classes and
    /// grades without groups have them; for other data the list is empty.
    ///
    /// # Errors
    /// If the data do not suit the model.
    pub fn deciles(&self, data: &Dataset) -> Result<Vec<Decile>, Error> {
        let sample = self.read(data)?;
        let outcomes = &sample.labels.outcomes;
        if self.task().output() != Output::Score || outcomes.are_times() || outcomes.has_groups() {
            return Ok(Vec::new());
        }
        Ok(deciles(
            outcomes,
            &self.scores(&sample)?,
            self.task().is_binary(),
            self.calibration(),
        ))
    }

    /// The survival curves by quarter of the score, the highest risk first. Only survival times
    /// without groups have them; for other data the list is empty.
    ///
    /// # Errors
    /// If the data do not suit the model.
    pub fn risk_groups(&self, data: &Dataset) -> Result<Vec<RiskGroup>, Error> {
        let sample = self.read(data)?;
        let outcomes = &sample.labels.outcomes;
        if !outcomes.are_times() || outcomes.has_groups() {
            return Ok(Vec::new());
        }
        Ok(risk_groups(
            outcomes,
            &self.scores(&sample)?,
            self.predictor.hazard(),
        ))
    }

    /// How much each column moves the scores of these rows, the most first. It describes the model,
    /// and is no evidence of a cause. For a metric the list is empty.
    ///
    /// # Errors
    /// If the data do not suit the model.
    pub fn importance(&self, data: &Dataset) -> Result<Vec<Importance>, Error> {
        let sample = self.read(data)?;
        if self.task().output() != Output::Score {
            return Ok(Vec::new());
        }
        let names = self.input_names();
        let deviations = Explainer::new(self)?.deviations(&sample, names.len());
        let of_column = |(column, deviation)| Importance { column, deviation };
        let mut all: Vec<Importance> = names.into_iter().zip(deviations).map(of_column).collect();
        all.sort_by(|a, b| b.deviation.total_cmp(&a.deviation));
        Ok(all)
    }

    fn read<'a>(&self, data: &'a Dataset) -> Result<LabelledRows<'a>, Error> {
        LabelledRows::new(data, self.task(), &self.encoder)
    }

    fn scores(&self, sample: &LabelledRows<'_>) -> Result<Vec<f64>, Error> {
        self.predictor.apply(sample.table, &sample.binding)
    }
}
