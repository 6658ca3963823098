//! One input of an encoder, found in one table.

use tuplewise_io::{Decimal, Row, Table, Value};

use super::{
    census::remark_on_units,
    encoder::Encoder,
    input::{Encoding, Input},
    options::Missing,
    surprises::{Occurrence, Surprise, Surprises},
};
use crate::{
    data::{Layout, Levels, Matching, Misfit, Notation},
    error::{Error, Remedy, count},
};

const NO_LEVEL: f64 = -1.0;
/// What such a cell is scored as, where every level has a feature.
const AVERAGE_LEVEL: &str = "none of the levels";

#[derive(Clone, Debug)]
pub(super) struct Source {
    pub(super) column: usize,
    /// Its first feature.
    pub(super) feature: usize,
    reading: Reading,
    matching: Matching,
    /// The feature that marks a missing value.
    indicator: Option<usize>,
}

#[derive(Clone, Debug)]
enum Reading {
    Numbers {
        mean: f64,
    },
    /// Numbers that are written as dates or as amounts.
    Notated {
        mean: f64,
        notation: Notation,
        is_decided: bool,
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
            &Encoding::Mean(mean) => match input.notation {
                Some(notation) => Reading::Notated {
                    mean,
                    notation,
                    is_decided: input.is_decided,
                },
                None => Reading::Numbers { mean },
            },
            Encoding::Levels(levels) => Reading::Levels {
                met: Levels::of(levels),
                known: levels.len(),
            },
        };
        Self {
            column,
            feature,
            reading,
            matching: input.matching,
            indicator: input.indicator.then(|| feature + input.width() - 1),
        }
    }

    /// A column that stands for an index of sparse data, in which what is absent is zero.
    pub(super) fn of_index(column: usize, feature: usize) -> Self {
        Self {
            column,
            feature,
            reading: Reading::Numbers { mean: 0.0 },
            matching: Matching::ByValue,
            indicator: None,
        }
    }

    pub(super) fn is_of_numbers(&self) -> bool {
        !matches!(self.reading, Reading::Levels { .. })
    }

    /// A row's number before any mean fills it in, or NaN.
    pub(super) fn number(&self, row: Row<'_>) -> f64 {
        match self.reading {
            Reading::Notated { notation, .. } => {
                notation.read(row.value(self.column)).unwrap_or(f64::NAN)
            }
            _ => row.numbers()[self.column],
        }
    }

    pub(super) fn notation(&self) -> Option<Notation> {
        match self.reading {
            Reading::Notated { notation, .. } => Some(notation),
            Reading::Numbers { .. } | Reading::Levels { .. } => None,
        }
    }

    /// Whether its one feature is each cell as it stands.
    pub(super) fn is_plain(&self, table: &Table) -> bool {
        matches!(self.reading, Reading::Numbers { .. }) && table.is_numeric(self.column)
    }

    /// Calls `visit` with the features of a row's cell that are not zero.
    #[inline(always)]
    pub(super) fn visit(&self, row: Row<'_>, visit: &mut impl FnMut(usize, f64)) {
        let value = self.matching.cell(row, self.column);
        match (&self.reading, value) {
            (Reading::Numbers { .. }, Value::Number(number)) => visit(self.feature, number),
            (Reading::Numbers { mean }, Value::Text(text)) => {
                visit(self.feature, truth(text).unwrap_or(*mean))
            }
            (Reading::Numbers { mean }, Value::Missing) => visit(self.feature, *mean),
            (Reading::Notated { mean, notation, .. }, _) => {
                visit(self.feature, notation.read(value).unwrap_or(*mean))
            }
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

    /// A row's number, or the number of its level. It is NaN for a missing value that a feature
    /// marks, and [`NO_LEVEL`] for any other that is no level of the encoder's.
    #[inline]
    pub(super) fn cell(&self, row: Row<'_>) -> f64 {
        let value = self.matching.cell(row, self.column);
        if self.indicator.is_some() && value == Value::Missing {
            return f64::NAN;
        }
        if let Reading::Levels { met, known } = &self.reading {
            let level = met.get(value).filter(|level| level < known);
            return level.map_or(NO_LEVEL, |level| level as f64);
        }
        let mut number = 0.0;
        self.visit(row, &mut |_, x| number = x);
        number
    }

    /// As [`visit`](Self::visit), from a row's [`cell`](Self::cell).
    #[inline]
    pub(super) fn visit_cell(&self, cell: f64, visit: &mut impl FnMut(usize, f64)) {
        match self.reading {
            Reading::Numbers { mean } | Reading::Notated { mean, .. } => {
                visit(self.feature, if cell.is_nan() { mean } else { cell });
            }
            Reading::Levels { .. } if cell >= 1.0 => visit(self.feature + cell as usize - 1, 1.0),
            Reading::Levels { .. } => {}
        }
        if let Some(indicator) = self.indicator.filter(|_| cell.is_nan()) {
            visit(indicator, 1.0);
        }
    }

    /// Refuses text among numbers, applies the rule for missing values, and learns each spelling.
    pub(super) fn check(
        &mut self,
        table: &Table,
        encoder: &Encoder,
        surprises: &mut Surprises,
    ) -> Result<(), Error> {
        if let Reading::Notated {
            notation,
            is_decided,
            ..
        } = &mut self.reading
        {
            let found = if *is_decided {
                notation.checked(table, self.column)
            } else {
                notation.settled(table, self.column)
            };
            let fault = |Misfit { row, problem }| Error::cell(table, row, self.column, problem);
            *notation = found.map_err(fault)?;
        }
        let respelled = self.learn_other_spellings(table, &encoder.layout)?;
        let mut missing_rows = 0;
        let mut first_missing = None;
        let mut unseen_rows = 0;
        for (row, value) in self.matching.cells(table, self.column).enumerate() {
            match (&mut self.reading, value) {
                (_, Value::Missing) => {
                    missing_rows += 1;
                    first_missing.get_or_insert(row);
                }
                (Reading::Levels { met, known }, _) => {
                    unseen_rows += usize::from(met.add(value) >= Some(*known));
                }
                (Reading::Numbers { .. }, Value::Text(text)) if truth(text).is_none() => {
                    let problem = format!(
                        "`{text}` is not a number; if it marks a missing value, {}{}",
                        Remedy::MarkMissing,
                        remark_on_units(table, row)
                    );
                    return Err(Error::cell(table, row, self.column, problem));
                }
                (Reading::Numbers { .. } | Reading::Notated { .. }, _) => {}
            }
        }
        if let (Some(row), Missing::Error) = (first_missing, encoder.missing) {
            let mut problem = format!(
                "the column has {}, the first here; {}",
                count(missing_rows, "missing value"),
                Remedy::FillOrDropMissing
            );
            if !self.is_of_numbers() {
                problem += &format!("; {}", Remedy::UnmarkMissing);
            }
            return Err(Error::cell(table, row, self.column, problem));
        }
        let found = [
            (Surprise::Respelled, respelled),
            (
                Surprise::Missing,
                self.unmarked_gaps(table, encoder, missing_rows),
            ),
            (
                Surprise::Unseen,
                self.unseen_levels(table, encoder, unseen_rows),
            ),
        ];
        for (kind, occurrence) in found {
            if let Some(occurrence) = occurrence {
                surprises.add(self.column, kind, occurrence);
            }
        }
        Ok(())
    }

    /// A spreadsheet or a frame may have respelled a numeral, as `02` to `2`. It is the one level with
    /// its value, with a note. If there are several, and its own spelling was not kept, it is refused.
    fn learn_other_spellings(
        &mut self,
        table: &Table,
        training: &Layout,
    ) -> Result<Option<Occurrence>, Error> {
        let subject = self.subject(table);
        let Reading::Levels { met, .. } = &mut self.reading else {
            return Ok(None);
        };
        let by_number = met.by_number(training.decimal_comma.then_some(Decimal::Comma));
        if by_number.is_empty() {
            return Ok(None);
        }
        let has_lost_spelling =
            self.matching == Matching::AsTyped && !table.keeps_spelling(self.column);
        let decimal = table.decimal().filter(|&mark| mark == Decimal::Comma);
        let as_trained = met.clone();
        let mut respelled: Option<Occurrence> = None;
        for (row, value) in self.matching.cells(table, self.column).enumerate() {
            let is_known = as_trained.get(value).is_some();
            if !has_lost_spelling && is_known {
                continue;
            }
            match *by_number.like(value, decimal) {
                [only] if !is_known => {
                    met.alias(value, only);
                    let first = || Occurrence {
                        subject: subject.clone(),
                        rows: 0,
                        example: value.to_string(),
                        stand_in: format!("`{}`", met.list[only]),
                    };
                    respelled.get_or_insert_with(first).rows += 1;
                }
                [first, second, ..] if has_lost_spelling => {
                    let problem = format!(
                        "the number {value} may be the code `{}` or `{}`, and its spelling was not kept; {}",
                        met.list[first],
                        met.list[second],
                        Remedy::RestoreSpelling
                    );
                    return Err(Error::cell(table, row, self.column, problem));
                }
                _ => {}
            }
        }
        Ok(respelled)
    }

    /// Missing values are no surprise where a feature marks them, as in training.
    fn unmarked_gaps(&self, table: &Table, encoder: &Encoder, rows: usize) -> Option<Occurrence> {
        let stand_in = if self.is_of_numbers() {
            "the training mean"
        } else if encoder.has_every_level {
            AVERAGE_LEVEL
        } else {
            "the reference level"
        };
        (rows > 0 && self.indicator.is_none()).then(|| Occurrence {
            subject: self.subject(table),
            rows,
            example: String::new(),
            stand_in: stand_in.into(),
        })
    }

    fn unseen_levels(&self, table: &Table, encoder: &Encoder, rows: usize) -> Option<Occurrence> {
        let Reading::Levels { met, known } = &self.reading else {
            return None;
        };
        Some(Occurrence {
            example: met.list.get(*known)?.to_string(),
            subject: self.subject(table),
            rows,
            stand_in: if encoder.has_every_level {
                AVERAGE_LEVEL.into()
            } else {
                format!("`{}`", met.list[0])
            },
        })
    }

    fn subject(&self, table: &Table) -> String {
        format!("{}: column `{}`", table.name(), table.names()[self.column])
    }
}

/// A column of booleans is one of numbers in memory, and of these words in a file.
fn truth(text: &str) -> Option<f64> {
    let is = |word: &str| text.eq_ignore_ascii_case(word);
    (is("true") || is("false")).then(|| f64::from(is("true")))
}
