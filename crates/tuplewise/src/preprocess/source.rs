//! One input of an encoder, found in one table.

use tuplewise_io::{Table, Value};

use super::{
    input::{Encoding, Input},
    options::Missing,
};
use crate::{
    data::Levels,
    error::{Error, Remedy, count},
};

#[derive(Clone, Debug)]
pub(super) struct Source {
    pub(super) column: usize,
    /// Its first feature.
    pub(super) feature: usize,
    reading: Reading,
    /// The feature that marks a missing value.
    indicator: Option<usize>,
}

#[derive(Clone, Debug)]
enum Reading {
    Numbers {
        mean: f64,
    },
    Levels {
        /// The encoder's levels, then those met only in this table.
        met: Levels,
        /// How many of them are the encoder's.
        known: usize,
    },
}

impl Source {
    pub(super) fn new(input: &Input, column: usize, feature: usize) -> Self {
        let reading = match &input.encoding {
            &Encoding::Mean(mean) => Reading::Numbers { mean },
            Encoding::Levels(levels) => Reading::Levels {
                met: Levels::of(levels),
                known: levels.len(),
            },
        };
        Self {
            column,
            feature,
            reading,
            indicator: input.indicator.then(|| feature + input.width() - 1),
        }
    }

    /// A column that stands for an index of sparse data, in which what is absent is zero.
    pub(super) fn of_index(column: usize, feature: usize) -> Self {
        Self {
            column,
            feature,
            reading: Reading::Numbers { mean: 0.0 },
            indicator: None,
        }
    }

    /// Whether its one feature is each cell as it stands.
    pub(super) fn is_plain(&self, table: &Table) -> bool {
        matches!(self.reading, Reading::Numbers { .. }) && table.is_numeric(self.column)
    }

    /// Calls `visit` with the features of a cell that are not zero.
    #[inline(always)]
    pub(super) fn visit(&self, value: Value<'_>, visit: &mut impl FnMut(usize, f64)) {
        match (&self.reading, value) {
            (Reading::Numbers { .. }, Value::Number(number)) => visit(self.feature, number),
            (Reading::Numbers { mean }, _) => visit(self.feature, *mean),
            (Reading::Levels { met, known }, _) => {
                // The reference level has no feature, and an unseen one scores as it does.
                if let Some(level) = met.get(value).filter(|level| (1..*known).contains(level)) {
                    visit(self.feature + level - 1, 1.0);
                }
            }
        }
        if let (Some(indicator), Value::Missing) = (self.indicator, value) {
            visit(indicator, 1.0);
        }
    }

    /// Refuses text among numbers, applies the rule for missing values, and learns each spelling.
    pub(super) fn check(
        &mut self,
        table: &Table,
        rule: Missing,
        notes: &mut Vec<String>,
    ) -> Result<(), Error> {
        let mut missing_rows = 0;
        let mut first_missing = None;
        let mut unseen_rows = 0;
        for (row, value) in table.column(self.column).enumerate() {
            match (&mut self.reading, value) {
                (_, Value::Missing) => {
                    missing_rows += 1;
                    first_missing.get_or_insert(row);
                }
                (Reading::Levels { met, known }, _) => {
                    unseen_rows += usize::from(met.add(value) >= Some(*known));
                }
                (Reading::Numbers { .. }, Value::Text(text)) => {
                    let problem = format!("`{text}` is not a number");
                    return Err(Error::cell(table, row, self.column, problem));
                }
                (Reading::Numbers { .. }, Value::Number(_)) => {}
            }
        }
        if let (Some(row), Missing::Error) = (first_missing, rule) {
            let problem = format!(
                "the column has {}, the first here; {}",
                count(missing_rows, "missing value"),
                Remedy::FillOrDropMissing
            );
            return Err(Error::cell(table, row, self.column, problem));
        }
        notes.extend(self.note_on_missing(table, missing_rows));
        notes.extend(self.note_on_unseen(table, unseen_rows));
        Ok(())
    }

    /// Missing values need a note unless a feature marks them, as in training.
    fn note_on_missing(&self, table: &Table, rows: usize) -> Option<String> {
        let stand_in = match self.reading {
            Reading::Numbers { .. } => "the training mean",
            Reading::Levels { .. } => "the reference level",
        };
        (rows > 0 && self.indicator.is_none()).then(|| {
            let cells = count(rows, "missing value");
            format!("{} has {cells}, scored as {stand_in}", self.subject(table))
        })
    }

    fn note_on_unseen(&self, table: &Table, rows: usize) -> Option<String> {
        let Reading::Levels { met, known } = &self.reading else {
            return None;
        };
        let example = met.list.get(*known)?;
        Some(format!(
            "{} has {} with a level unseen in training, such as `{example}`, scored as `{}`",
            self.subject(table),
            count(rows, "row"),
            met.list[0]
        ))
    }

    fn subject(&self, table: &Table) -> String {
        format!("{}: column `{}`", table.name(), table.names()[self.column])
    }
}
