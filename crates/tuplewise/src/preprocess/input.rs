//! The features that one column gives.

use serde::{Deserialize, Serialize};
use tuplewise_io::{Table, Value};

use super::{
    census::{Kind, sorted_levels},
    options::Missing,
};
use crate::{
    data::{FileColumn, Level, Levels, Matching, Notation, Weights},
    error::{Error, Remedy, count},
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Input {
    #[serde(flatten)]
    pub(super) column: FileColumn,
    #[serde(flatten)]
    pub(super) encoding: Encoding,
    /// Whether one more feature marks a missing value.
    pub(super) indicator: bool,
    #[serde(default)]
    pub(super) matching: Matching,
    /// How its numbers are written, unless plainly.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) notation: Option<Notation>,
    /// Whether an earlier part of the table in hand has decided the notation for the rest of it.
    #[serde(skip)]
    pub(super) is_decided: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Encoding {
    /// One feature, with this mean for a missing value.
    Mean(f64),
    /// A feature for each level but the first, which is the reference.
    Levels(Vec<Level>),
}

impl Input {
    /// Learns a column of this `kind`. The mean of one that lacks no value is left at 0, to be taken
    /// from the pass that measures all features at once. Each row stands for its `copies`.
    pub(super) fn fit(
        table: &Table,
        weights: &Weights,
        copies: &Weights,
        column: usize,
        kind: Kind,
        missing: Missing,
        notes: &mut Vec<String>,
    ) -> Result<Self, Error> {
        let mut input = Self {
            column: FileColumn::at(table, column),
            encoding: Encoding::Mean(0.0),
            indicator: false,
            matching: Matching::default(),
            notation: None,
            is_decided: false,
        };
        let gaps = missing_cells(table, column, copies);
        if missing == Missing::Mean && gaps > 0 {
            input.indicator = true;
            notes.push(input.note_on_gaps(gaps, kind));
        }
        match kind {
            Kind::Numbers(notation) => {
                input.notation = notation;
                if gaps > 0 {
                    input.encoding = Encoding::Mean(mean(table, weights, column, notation));
                }
            }
            Kind::Levels(matching) => {
                input.matching = matching;
                let levels = sorted_levels(table, column, matching)?;
                if !levels.is_empty() {
                    notes.push(input.note_on_levels(&levels));
                    notes.extend(matching.note_on_spellings(table, column));
                    input.encoding = Encoding::Levels(levels);
                }
            }
        }
        Ok(input)
    }

    fn note_on_gaps(&self, gaps: usize, kind: Kind) -> String {
        let name = &self.column.name;
        let note = format!(
            "column `{name}` has {}; a feature marks them",
            count(gaps, "missing value")
        );
        match kind {
            Kind::Numbers(_) => note,
            Kind::Levels(_) => format!("{note}; {}", Remedy::UnmarkMissing),
        }
    }

    fn note_on_levels(&self, levels: &[Level]) -> String {
        let name = &self.column.name;
        let reference = &levels[0];
        match levels.len() {
            1 => format!("column `{name}` has the one level `{reference}`, which gives no feature"),
            many => {
                format!("column `{name}` is one-hot encoded: {many} levels, against `{reference}`")
            }
        }
    }

    /// The number of its features.
    pub(super) fn width(&self) -> usize {
        let values = match &self.encoding {
            Encoding::Mean(_) => 1,
            Encoding::Levels(levels) => levels.len().saturating_sub(1),
        };
        values + usize::from(self.indicator)
    }

    pub(super) fn has_levels(&self) -> bool {
        matches!(self.encoding, Encoding::Levels(_))
    }

    /// Its levels, of which a column of numbers has none.
    pub(super) fn levels(&self) -> &[Level] {
        match &self.encoding {
            Encoding::Mean(_) => &[],
            Encoding::Levels(levels) => levels,
        }
    }

    pub(super) fn feature_names(&self) -> Vec<String> {
        let name = &self.column.name;
        let mut names = match &self.encoding {
            Encoding::Mean(_) => vec![name.clone()],
            Encoding::Levels(levels) => {
                let beside_the_reference = levels.iter().skip(1);
                beside_the_reference
                    .map(|level| format!("{name}={level}"))
                    .collect()
            }
        };
        if self.indicator {
            names.push(format!("{name} is missing"));
        }
        names
    }

    /// Whether an input read from a file has a reference level, and no level twice.
    pub(super) fn is_sound(&self) -> bool {
        match &self.encoding {
            Encoding::Mean(_) => true,
            Encoding::Levels(levels) => {
                !levels.is_empty() && Levels::of(levels).list.len() == levels.len()
            }
        }
    }
}

fn missing_cells(table: &Table, column: usize, copies: &Weights) -> usize {
    if table.is_numeric(column) {
        return 0;
    }
    let cells = table.column(column).enumerate();
    let gaps = cells.filter(|&(_, value)| value == Value::Missing);
    gaps.map(|(row, _)| copies.of(row) as usize).sum()
}

/// The mean of a column's numbers, or 0 if it has none.
fn mean(table: &Table, weights: &Weights, column: usize, notation: Option<Notation>) -> f64 {
    let mut sum = 0.0;
    let mut total_weight = 0.0;
    for (row, value) in table.column(column).enumerate() {
        let read = notation.and_then(|notation| notation.read(value));
        if let Value::Number(number) = read.map_or(value, Value::Number) {
            sum += weights.of(row) * number;
            total_weight += weights.of(row);
        }
    }
    if total_weight > 0.0 {
        sum / total_weight
    } else {
        0.0
    }
}
