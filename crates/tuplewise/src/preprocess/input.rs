//! The features that one column gives.

use serde::{Deserialize, Serialize};
use tuplewise_io::{Row, Table, Value, is_code};

use super::options::Missing;
use crate::{
    data::{FileColumn, Level, Levels, Matching, Weights},
    error::{Error, Remedy, count},
};

/// The most levels of one column.
const MAX_LEVELS: usize = 10_000;
/// A text column is taken for an identifier if its levels are at least this many, and are more than
/// this percentage of its cells.
const IDENTIFIER_LEVELS: usize = 4;
const IDENTIFIER_PERCENT: usize = 80;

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
    /// Decides what a column holds. The mean of one that lacks no value is left at 0, to be taken
    /// from the pass that measures all features at once. It has levels if it is `categorical`.
    pub(super) fn fit(
        table: &Table,
        weights: &Weights,
        column: usize,
        categorical: Option<Matching>,
        missing: Missing,
        notes: &mut Vec<String>,
    ) -> Result<Self, Error> {
        let mut input = Self {
            column: FileColumn::at(table, column),
            encoding: Encoding::Mean(0.0),
            indicator: false,
            matching: categorical.unwrap_or_default(),
        };
        let is_categorical = categorical.is_some();
        if !is_categorical {
            notes.extend(note_on_leading_zeros(table, column));
        }
        if table.is_numeric(column) && !is_categorical {
            return Ok(input);
        }

        let census = Census::take(table, column);
        if missing == Missing::Mean && census.missing > 0 {
            input.indicator = true;
            let name = &input.column.name;
            let cells = count(census.missing, "missing value");
            let mut note = format!("column `{name}` has {cells}; a feature marks them");
            if census.texts > 0 {
                note += &format!("; {}", Remedy::UnmarkMissing);
            }
            notes.push(note);
        }
        if !is_categorical {
            if census.texts == 0 {
                input.encoding = Encoding::Mean(mean(table, weights, column));
                return Ok(input);
            }
            census.refuse_mistyped_numbers(table, column)?;
        }

        let levels = sorted_levels(table, column, input.matching)?;
        if !is_categorical && census.is_like_an_identifier(levels.len()) {
            return Err(identifier(
                table,
                column,
                "is different in nearly every row",
            ));
        }
        if let Some(reference) = levels.first() {
            let name = &input.column.name;
            notes.push(match levels.len() {
                1 => format!(
                    "column `{name}` has the one level `{reference}`, which gives no feature"
                ),
                many => format!(
                    "column `{name}` is one-hot encoded: {many} levels, against `{reference}`"
                ),
            });
            notes.extend(input.matching.note_on_spellings(table, column));
            input.encoding = Encoding::Levels(levels);
        }
        Ok(input)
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

/// The mean of a column's numbers, or 0 if it has none.
fn mean(table: &Table, weights: &Weights, column: usize) -> f64 {
    let mut sum = 0.0;
    let mut total_weight = 0.0;
    for (row, value) in table.column(column).enumerate() {
        if let Value::Number(number) = value {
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

/// How many cells of each kind a column has.
#[derive(Default)]
struct Census<'a> {
    numbers: usize,

    texts: usize,
    /// The texts that are numbers with a unit, a currency or grouped digits.
    dressed_numbers: usize,
    /// The row and the content of the first text.
    first_text: Option<(usize, &'a str)>,
    missing: usize,
}

impl<'a> Census<'a> {
    fn take(table: &'a Table, column: usize) -> Self {
        let mut census = Self::default();
        for (row, value) in table.column(column).enumerate() {
            match value {
                Value::Number(_) => census.numbers += 1,
                Value::Text(text) => {
                    census.texts += 1;
                    census.dressed_numbers += usize::from(is_dressed_number(text));
                    census.first_text.get_or_insert((row, text));
                }
                Value::Missing => census.missing += 1,
            }
        }
        census
    }

    /// Text beside numbers, or text that is mostly like numbers, was hardly meant as levels.
    fn refuse_mistyped_numbers(&self, table: &Table, column: usize) -> Result<(), Error> {
        let is_numeric = self.numbers > 0 || 2 * self.dressed_numbers > self.texts;
        let Some((row, text)) = self.first_text.filter(|_| is_numeric) else {
            return Ok(());
        };
        let remedy = if text.contains(',') {
            Remedy::MendNumberOrDecimalMark
        } else {
            Remedy::MendNumber
        };
        let problem = format!(
            "`{text}` is not a plain number ({} in the column like it); {remedy}{}",
            count(self.texts, "cell"),
            remark_on_units(table, row)
        );
        Err(Error::cell(table, row, column, problem))
    }

    fn is_like_an_identifier(&self, levels: usize) -> bool {
        levels >= IDENTIFIER_LEVELS && 100 * levels > IDENTIFIER_PERCENT * self.texts
    }
}

/// What to add to the fault of a text among numbers, if its row is the first and has no number.
pub(super) fn remark_on_units(table: &Table, row: usize) -> String {
    let has_number = |row: Row<'_>| row.numbers().iter().any(|cell| !cell.is_nan());
    if row > 0 || table.iter(0..1).any(has_number) {
        return String::new();
    }
    format!("; {}", Remedy::RemoveUnits)
}

fn note_on_leading_zeros(table: &Table, column: usize) -> Option<String> {
    if !table.keeps_spelling(column) {
        return None;
    }
    let mut rows = table.iter(0..table.rows());
    let padded = |row: Row<'_>| match (row.value(column), row.typed(column)) {
        (Value::Number(_), Value::Text(typed)) if typed.starts_with('0') && is_code(typed) => {
            Some(typed.to_owned())
        }
        _ => None,
    };
    let example = rows.find_map(padded)?;
    Some(format!(
        "column `{}` is read as numbers, though `{example}` has leading zeros; if it holds codes, {}",
        table.names()[column],
        Remedy::NameCategorical
    ))
}

fn is_dressed_number(text: &str) -> bool {
    let is_dress = |c: char| c.is_whitespace() || ",.'’%$€£¥()".contains(c);
    text.contains(|c: char| c.is_ascii_digit()) && text.replace(is_dress, "").parse::<f64>().is_ok()
}

fn sorted_levels(table: &Table, column: usize, matching: Matching) -> Result<Vec<Level>, Error> {
    let mut levels = Levels::default();
    for value in matching.cells(table, column) {
        if levels.add(value) == Some(MAX_LEVELS) {
            let sign = format!("has over {MAX_LEVELS} levels");
            return Err(identifier(table, column, &sign));
        }
    }
    Ok(levels.sorted())
}

fn identifier(table: &Table, column: usize, sign: &str) -> Error {
    let name = &table.names()[column];
    let remedy = Remedy::IgnoreColumn;
    Error::columns(
        table,
        format!("column `{name}` {sign}, like an identifier; {remedy}"),
    )
}
