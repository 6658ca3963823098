//! What a column's cells say of its kind: numbers, levels, or something that cannot be a feature.

use tuplewise_io::{Row, Table, Value, is_code};

use crate::{
    data::{Level, Levels, Matching, Misfit, Notation, Weights},
    error::{Error, Remedy, count},
};

/// The most levels of one column.
pub(super) const MAX_LEVELS: usize = 10_000;
/// A text column is taken for an identifier if its levels are at least this many, and are more than
/// this percentage of its cells.
const IDENTIFIER_LEVELS: usize = 4;
const IDENTIFIER_PERCENT: usize = 80;
/// Levels are free text if they have this many words on average. Names of people and places have
/// fewer.
const FREE_TEXT_WORDS: usize = 4;
/// Fewer such levels are the answers of a form, and get no note.
const FREE_TEXT_LEVELS: usize = 100;

/// How a column's cells become features.
#[derive(Clone, Copy, Debug)]
pub(super) enum Kind {
    Numbers(Option<Notation>),
    Levels(Matching),
}

impl Kind {
    /// That of a column of which nothing is said. Each row stands for its `copies`.
    pub(super) fn of(
        table: &Table,
        column: usize,
        copies: &Weights,
        notes: &mut Vec<String>,
    ) -> Result<Self, Error> {
        notes.extend(note_on_leading_zeros(table, column));
        if !table.has_text(column) {
            return Ok(Self::Numbers(None));
        }
        let name = &table.names()[column];
        let misfit = match Notation::of(table, column) {
            Some(Ok(notation)) => {
                notes.push(format!(
                    "column `{name}` has {}",
                    notation.describe(table, column)
                ));
                return Ok(Self::Numbers(Some(notation)));
            }
            Some(Err(misfit)) => Some(misfit),
            None => None,
        };

        let census = Census::take(table, column, copies);
        let are_levels = census
            .refuse_mistyped_numbers(table, column)
            .and_then(|()| census.refuse_unique_texts(table, column, notes));
        match (are_levels, misfit) {
            (Err(_), Some(Misfit { row, problem })) => {
                return Err(Error::cell(table, row, column, problem));
            }
            (Ok(()), Some(Misfit { problem, .. })) => {
                notes.push(format!(
                    "column `{name}` is read as levels, since {problem}"
                ));
            }
            (verdict, None) => verdict?,
        }
        Ok(Self::Levels(Matching::default()))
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
}

impl<'a> Census<'a> {
    fn take(table: &'a Table, column: usize, copies: &Weights) -> Self {
        let mut census = Self::default();
        for (row, value) in table.column(column).enumerate() {
            let cells = copies.of(row) as usize;
            match value {
                Value::Number(_) => census.numbers += cells,
                Value::Text(text) => {
                    census.texts += cells;
                    census.dressed_numbers += cells * usize::from(is_dressed_number(text));
                    census.first_text.get_or_insert((row, text));
                }
                Value::Missing => {}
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

    /// Levels that seldom recur can teach nothing about new rows.
    fn refuse_unique_texts(
        &self,
        table: &Table,
        column: usize,
        notes: &mut Vec<String>,
    ) -> Result<(), Error> {
        let levels = sorted_levels(table, column, Matching::default())?;
        if levels.len() >= IDENTIFIER_LEVELS && 100 * levels.len() > IDENTIFIER_PERCENT * self.texts
        {
            return Err(no_levels(
                table,
                column,
                &levels,
                "is different in nearly every row",
            ));
        }
        if levels.len() >= FREE_TEXT_LEVELS && is_free_text(&levels) {
            notes.push(format!(
                "column `{}` looks like free text, but each whole text is taken for a level; {}",
                table.names()[column],
                Remedy::IgnoreColumn
            ));
        }
        Ok(())
    }
}

pub(super) fn sorted_levels(
    table: &Table,
    column: usize,
    matching: Matching,
) -> Result<Vec<Level>, Error> {
    let mut levels = Levels::default();
    for value in matching.cells(table, column) {
        if levels.add(value) == Some(MAX_LEVELS) {
            return Err(too_many_levels(table, column, &levels.list));
        }
    }
    Ok(levels.sorted())
}

pub(super) fn too_many_levels(table: &Table, column: usize, levels: &[Level]) -> Error {
    let sign = format!("has over {MAX_LEVELS} levels");
    no_levels(table, column, levels, &sign)
}

fn is_free_text(levels: &[Level]) -> bool {
    let words = |level: &Level| level.to_string().split_whitespace().count();
    levels.iter().map(words).sum::<usize>() >= FREE_TEXT_WORDS * levels.len()
}

/// The fault of a column whose `levels` are too many, as this `sign` shows.
fn no_levels(table: &Table, column: usize, levels: &[Level], sign: &str) -> Error {
    let name = &table.names()[column];
    let what = if is_free_text(levels) {
        format!("is free text, which {sign} and whose words are not read")
    } else {
        format!("{sign}, like an identifier")
    };
    Error::columns(
        table,
        format!("column `{name}` {what}; {}", Remedy::IgnoreColumn),
    )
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
