//! A model's outputs for new rows, from one table or from its parts in turn.

use rayon::prelude::*;
use tuplewise_io::Table;

use super::{
    contributions::{Contribution, Explainer},
    fitted::Model,
};
use crate::{
    data::{Totals, doubt_on_weighted_labels, reading_notes},
    error::{Error, require_memory, require_some},
    inference::HazardAt,
    metrics::only_for_survival,
    preprocess::{Binding, Encoder, Surprises},
};

/// Why a score that is fitted within groups gives no probability.
pub(crate) const NO_PROBABILITY: &str = "only differences within a group were fitted, so a score does not tell how likely an outcome is";

/// A model's outputs for a table.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Prediction {
    /// For each row in turn, its score or, for a metric, its transformed coordinates.
    pub values: Vec<f64>,
    /// The values in one row.
    pub width: usize,
    /// For each row in turn, its chance of surviving past each of a scorer's [times](Scorer::at).
    pub survival: Vec<f64>,
    /// For each row, its largest contributions, if a scorer was asked to
    /// [explain](Scorer::explaining).
    pub contributions: Vec<Vec<Contribution>>,
    /// What was assumed of missing values, unseen levels and unknown features. From a [`Scorer`],
    /// they are about all the rows that it has scored so far.
    pub notes: Vec<String>,
}

/// Scores a table, or each [part](Table::read_parts) of one that is too long to hold.
///
/// ```no_run
/// use tuplewise::{Model, ReadOptions, Scorer, Table};
///
/// let model = Model::load("model.json")?;
/// let mut scorer = Scorer::new(&model).explaining(3)?;
/// let names = model.input_names();
/// for part in Table::read_parts(["rows.parquet"], &model.reading(ReadOptions::default()))? {
///     for largest in scorer.predict(&part?)?.contributions {
///         println!("{} adds {}", names[largest[0].input], largest[0].value);
///     }
/// }
/// # Ok::<(), tuplewise::Error>(())
/// ```
#[derive(Debug)]
pub struct Scorer<'a> {
    model: &'a Model,
    /// The model's, with what the parts so far have settled.
    encoder: Encoder,
    hazards: Vec<HazardAt>,
    /// With the contributions that are wanted of each row.
    explainer: Option<(Explainer<'a>, usize)>,
    notes: Vec<String>,
    surprises: Surprises,
}

impl Model {
    /// One output for every row of `table`. Columns are matched by name where there are names.
    /// Read a file with the options of [`reading`](Self::reading). A [`Scorer`] gives more.
    ///
    /// # Errors
    /// If a column is absent, or a cell does not suit it.
    pub fn predict(&self, table: &Table) -> Result<Prediction, Error> {
        Scorer::new(self).predict(table)
    }
}

impl<'a> Scorer<'a> {
    /// One that gives the model's outputs alone.
    pub fn new(model: &'a Model) -> Self {
        let mut notes = Vec::new();
        if model.has_groups() && model.calibration().is_some() {
            notes.push(format!(
                "do not rely on the probabilities: {NO_PROBABILITY}"
            ));
        }
        Self {
            model,
            encoder: model.encoder.clone(),
            hazards: Vec::new(),
            explainer: None,
            notes,
            surprises: Surprises::default(),
        }
    }

    /// Also gives the chance of surviving past each of these `times`. It is an estimate, by Cox's
    /// model on the training scores, and assumes that hazards are proportional.
    ///
    /// # Errors
    /// Unless the model is of survival without groups, and the times are within the training rows'.
    pub fn at(mut self, times: &[f64]) -> Result<Self, Error> {
        let hazard_at = |&time: &f64| match self.model.predictor.hazard() {
            Some(hazard) => hazard.at(time),
            None => Err(self.lack_of_a_hazard()),
        };
        self.hazards = times.iter().map(hazard_at).collect::<Result<_, _>>()?;
        Ok(self)
    }

    fn lack_of_a_hazard(&self) -> Error {
        if self.model.summary().train.events.is_none() {
            only_for_survival()
        } else if self.model.has_groups() {
            Error::option("at", format!("does not apply, since {NO_PROBABILITY}"))
        } else {
            Error::option(
                "at",
                "needs a baseline, which this model's file lacks; fit it again",
            )
        }
    }

    /// Also gives each row's `count` contributions that are largest in size, or all that it has.
    ///
    /// # Errors
    /// If `count` is 0, or the model is a metric.
    pub fn explaining(mut self, count: usize) -> Result<Self, Error> {
        require_some("explain", count as u64)?;
        self.explainer = Some((Explainer::new(self.model)?, count));
        if self.model.predictor.means().is_none() && self.model.encoder.levels().next().is_some() {
            let note = "this model's file lacks the levels' shares, so a level's contribution is \
                measured from the first level's; fit it again to measure it from the mean";
            self.notes.push(note.into());
        }
        Ok(self)
    }

    /// The outputs for a table, or for its next part.
    ///
    /// # Errors
    /// As [`Model::predict`].
    pub fn predict(&mut self, table: &Table) -> Result<Prediction, Error> {
        let encoder = &mut self.encoder;
        let mut notes = reading_notes(table);
        notes.extend(
            doubt_on_weighted_labels(table).map(|doubt| format!("{}: {doubt}", table.name())),
        );
        let on_totals = Totals::of(table).map(|totals| totals.note(table));
        let table = &encoder.layout.with_marks(table.clone())?;
        let binding = Binding::of_part(encoder, table, &[], &mut notes, &mut self.surprises)?;
        binding.pass_on_notations(encoder);
        notes.retain(|note| !self.notes.contains(note));
        self.notes.extend(notes);

        let values = self.model.predictor.apply(table, &binding)?;
        Ok(Prediction {
            width: self.model.weights().len(),
            survival: self.survival(&values)?,
            contributions: self.contributions(table, &binding),
            // A row of totals is the last, so what an earlier part seemed to end in is forgotten.
            notes: self
                .notes
                .iter()
                .cloned()
                .chain(on_totals)
                .chain(self.surprises.notes())
                .collect(),
            values,
        })
    }

    fn survival(&self, scores: &[f64]) -> Result<Vec<f64>, Error> {
        let times = self.hazards.len();
        require_memory(size_of_val(scores) * times, scores.len(), times)?;
        let of_row = |&score: &f64| {
            self.hazards
                .iter()
                .map(move |hazard| hazard.survival(score))
        };
        Ok(scores.iter().flat_map(of_row).collect())
    }

    fn contributions(&self, table: &Table, binding: &Binding) -> Vec<Vec<Contribution>> {
        let Some((explainer, count)) = &self.explainer else {
            return Vec::new();
        };
        let rows = Vec::from_iter(table.iter(0..table.rows()));
        rows.into_par_iter()
            .map(|row| explainer.largest(binding, row, *count))
            .collect()
    }
}
