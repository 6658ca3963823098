//! One input of an encoder, found in one table.

use tuplewise_io::{Decimal, Row, Table, Value};

use super::{
    encoder::Encoder,
    input::{Encoding, Input, remark_on_units},
    options::Missing,
};
use crate::{
    data::{Layout, Levels, Matching},
    error::{Error, Remedy, count},
};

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
        matches!(self.reading, Reading::Numbers { .. })
    }

    /// Whether its one feature is each cell as it stands.
    pub(super) fn is_plain(&self, table: &Table) -> bool {
        self.is_of_numbers() && table.is_numeric(self.column)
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
        encoder: &Encoder,
        notes: &mut Vec<String>,
    ) -> Result<(), Error> {
        notes.extend(self.learn_other_spellings(table, &encoder.layout)?);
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
                (Reading::Numbers { .. }, _) => {}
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
        notes.extend(self.note_on_missing(table, missing_rows));
        notes.extend(self.note_on_unseen(table, unseen_rows));
        Ok(())
    }

    /// A spreadsheet or a frame may have respelled a numeral, as `02` to `2`. It is the one level with
    /// its value, with a note. If there are several, and its own spelling was not kept, it is refused.
    fn learn_other_spellings(
        &mut self,
        table: &Table,
        training: &Layout,
    ) -> Result<Option<String>, Error> {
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
        let mut respelled = Vec::new();
        for (row, value) in self.matching.cells(table, self.column).enumerate() {
            if !has_lost_spelling && met.get(value).is_some() {
                continue;
            }
            match *by_number.like(value, decimal) {
                [only] if met.get(value).is_none() => {
                    met.alias(value, only);
                    let level = &met.list[only];
                    respelled.push(format!("`{value}`, which is taken for the level `{level}`"));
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
        Ok(match &respelled[..] {
            [] => None,
            [only] => Some(format!("{subject} has {only}")),
            [first, rest @ ..] => Some(format!(
                "{subject} has {first}, and {} like it",
                count(rest.len(), "other spelling")
            )),
        })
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

/// A column of booleans is one of numbers in memory, and of these words in a file.
fn truth(text: &str) -> Option<f64> {
    let is = |word: &str| text.eq_ignore_ascii_case(word);
    (is("true") || is("false")).then(|| f64::from(is("true")))
}
