//! All that the rest of the crate may know of a task.

use serde::{Deserialize, Serialize};
use tuplewise_io::{Table, Value};

use crate::{
    data::{Level, Matching, Outcomes, Roles, plain_cells},
    error::Error,
};

/// What a model gives for a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Output {
    /// One score, learned from pairs.
    Score,
    /// Coordinates between which the distance is Euclidean, learned from triplets.
    Transform,
}

/// An option that gives a column, or a value, a part in the labels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Role {
    Label,
    Time,
    Event,
    Positive,
    Group,
    Weight,
}

impl Role {
    pub(super) fn option(self) -> &'static str {
        match self {
            Self::Label => "label",
            Self::Time => "time",
            Self::Event => "event",
            Self::Positive => "positive",
            Self::Group => "group",
            Self::Weight => "weight",
        }
    }
}

/// What is reported of a score, beside its concordance.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Measure {
    /// The ROC curve, with Gini's coefficient and the Kolmogorov–Smirnov distance.
    Roc,
    VolumeUnderSurface,
    /// NDCG and the mean average precision.
    Retrieval,
    EventCount,
}

/// The values of the label that training gave a meaning, by which other files are read.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Names {
    /// The positive class, or the mark of an event.
    pub(super) positive: Option<Level>,
    /// The other values that mean the same.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) also_positive: Vec<Level>,
    /// For two classes, the other one. For a metric, the classes met so far.
    pub(super) classes: Vec<Level>,
    #[serde(default)]
    pub(super) matching: Matching,
    /// The type that a front end's classes had, in its own words.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) class_type: Option<String>,
}

impl Names {
    pub(super) fn of(mut positives: impl Iterator<Item = Level>, matching: Matching) -> Self {
        Self {
            positive: positives.next(),
            also_positive: positives.collect(),
            matching,
            ..Self::default()
        }
    }
    pub(super) fn positives(&self) -> impl Iterator<Item = &Level> {
        self.positive.iter().chain(&self.also_positive)
    }

    /// All of them in words, if there is any.
    pub(super) fn positives_in_words(&self) -> Option<String> {
        let names: Vec<String> = self.positives().map(Level::to_string).collect();
        (!names.is_empty()).then(|| names.join(" or "))
    }
}

pub(super) trait Definition {
    /// The options that it has a use for.
    fn roles(&self) -> &'static [Role];

    fn output(&self) -> Output {
        Output::Score
    }

    /// Whether each label is 0 or 1, so that a score can be turned into a probability.
    fn is_binary(&self) -> bool {
        false
    }

    /// What its main measure is called.
    fn measure_name(&self) -> &'static str;

    /// What a higher score points to, if it gives a score.
    fn score_meaning(&self) -> Option<&'static str>;

    /// The measures of a score that apply to these outcomes.
    fn measures(&self, outcomes: &Outcomes) -> &'static [Measure];

    /// Reads the outcomes from columns that lack no value, and adds what it learns to `names`.
    fn read(
        &self,
        table: &Table,
        roles: &Roles,
        names: &mut Names,
        notes: &mut Vec<String>,
    ) -> Result<Outcomes, Error>;

    /// Checks outcomes that are given as numbers, or says what is wrong with them. `events` is
    /// empty unless the task has that role.
    fn accept(&self, values: Vec<f64>, events: Vec<bool>) -> Result<Outcomes, String>;

    /// The outcomes in words, with their counts.
    fn describe(&self, outcomes: &Outcomes, names: &Names) -> String;

    /// Why the outcomes form no tuple, if they do not.
    fn lack_of_tuples(&self, outcomes: &Outcomes) -> Option<&'static str> {
        let lack = if outcomes.has_groups() {
            "there are no pairs, since no group has two different labels"
        } else {
            "there are no pairs, since there is one class only"
        };
        (!outcomes.has_pair()).then_some(lack)
    }

    /// For each row, the stratum whose share a split keeps.
    fn strata(&self, outcomes: &Outcomes) -> Vec<usize> {
        outcomes.value_numbers().collect()
    }
}

/// The cells of a column, each of which must be a finite number from `least` up.
pub(super) fn read_numbers(
    table: &Table,
    column: usize,
    least: f64,
    wanted: &str,
) -> Result<Vec<f64>, Error> {
    let number = |(row, value): (usize, Value<'_>)| match value {
        Value::Number(number) if (least..=f64::MAX).contains(&number) => Ok(number),
        _ => Err(Error::cell(
            table,
            row,
            column,
            format!("`{value}` is not {wanted}"),
        )),
    };
    plain_cells(table, column).enumerate().map(number).collect()
}
