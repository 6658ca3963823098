//! Finding the training file's columns in another file.

use std::ops::Range;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use tuplewise_io::{Decimal, Table, Value, fold};

use crate::error::{Error, listed, option_name, option_set_to};

/// A column of the training file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct FileColumn {
    pub(crate) name: String,
    /// From 0.
    pub(crate) position: usize,
}

impl FileColumn {
    pub(crate) fn at(table: &Table, position: usize) -> Self {
        Self {
            name: table.names()[position].clone(),
            position,
        }
    }
}

/// The shape of the training file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Layout {
    pub(crate) header: bool,
    pub(crate) columns: usize,
    /// The positions of the label, time, event and weight, which a file to predict may lack.
    pub(crate) targets: Vec<usize>,
    /// Those of a sparse table, which start at its base.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) indices: Option<Range<usize>>,
    /// The marks of a missing value, if they were not the usual ones.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) na: Option<Vec<String>>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) decimal_comma: bool,
}

impl Layout {
    pub(crate) fn of(table: &Table, targets: Vec<usize>) -> Self {
        Self {
            header: table.has_header(),
            columns: table.names().len(),
            targets,
            indices: table.indices(),
            na: table.missing_marks().map(<[String]>::to_vec),
            decimal_comma: table.decimal() == Some(Decimal::Comma),
        }
    }

    /// Another table, with the training file's marks of a missing value unless it has its own.
    pub(crate) fn with_marks(&self, table: Table) -> Result<Table, Error> {
        match (&self.na, table.missing_marks()) {
            (Some(marks), None) => Ok(table.with_missing_marks(marks)?),
            _ => Ok(table),
        }
    }

    /// Where `columns` are in `table`: by name if both files have names, and otherwise by position.
    /// `skipped` are columns of the table that are known to be something else.
    pub(crate) fn locate(
        &self,
        table: &Table,
        columns: &[&FileColumn],
        skipped: &[usize],
    ) -> Result<Vec<usize>, Error> {
        if table.indices().is_some() || self.header && table.has_header() {
            by_name(table, columns)
        } else {
            self.by_position(table, columns, skipped)
        }
    }

    /// A header goes unused where the training data had none, so this says which `columns` were taken.
    pub(crate) fn note_on_unused_names(&self, table: &Table, columns: &[usize]) -> Option<String> {
        if self.header || !table.has_header() || columns.is_empty() {
            return None;
        }
        let quoted = |&column: &usize| format!("`{}`", table.names()[column]);
        let names: Vec<String> = columns.iter().map(quoted).collect();
        Some(format!(
            "{}: the training data had no header, so the features are taken by position, from {}",
            table.name(),
            listed(&names)
        ))
    }

    /// The row names of R or pandas may or may not stand for a column of the training file, so the
    /// table's width has to tell. They are never taken for one of the `columns`.
    fn by_position(
        &self,
        table: &Table,
        columns: &[&FileColumn],
        skipped: &[usize],
    ) -> Result<Vec<usize>, Error> {
        let refuse = |problem: &str| {
            let reason = "without a header in both files, columns are matched by position";
            Err(Error::columns(table, format!("{problem}; {reason}")))
        };
        let is_data = |column: &usize| !table.holds_row_names(*column);
        let all: Vec<usize> = (0..table.names().len()).collect();
        let data: Vec<usize> = all.iter().copied().filter(is_data).collect();
        let with_row_names = self.by_width(&all, columns, skipped);
        let without_row_names = self.by_width(&data, columns, skipped);
        match (with_row_names, without_row_names) {
            (None, Some(found)) => Ok(found),
            (Some(found), None) if found.iter().all(is_data) => Ok(found),
            (Some(found), Some(same)) if found == same => Ok(found),
            (Some(_), _) => refuse(
                "its row names, as R and pandas write them, may or may not be one of the training \
                 data's columns; delete them if they are not, and name their column if they are",
            ),
            (None, None) => refuse(&format!(
                "it has {} columns, and the training data had {}",
                data.len(),
                self.columns
            )),
        }
    }

    /// Where `columns` are `among` a table's, if those are as many as all the training file's, as all
    /// but its targets, or as `columns` alone.
    fn by_width(
        &self,
        among: &[usize],
        columns: &[&FileColumn],
        skipped: &[usize],
    ) -> Option<Vec<usize>> {
        let positions = || columns.iter().map(|column| column.position);
        if among.len() == self.columns {
            return Some(positions().map(|position| among[position]).collect());
        }
        if positions().any(|position| self.targets.contains(&position)) {
            return None;
        }

        let mut others = among.to_vec();
        others.retain(|column| !skipped.contains(column));
        if others.len() + self.targets.len() == self.columns {
            let without_targets = |position: usize| {
                let targets_before = self.targets.iter().filter(|&&target| target < position);
                others[position - targets_before.count()]
            };
            return Some(positions().map(without_targets).collect());
        }
        (others.len() == columns.len()).then_some(others)
    }
}

/// An exact name is preferred. One that differs in case or spacing serves only if it is the one such
/// column that no other name has taken.
fn by_name(table: &Table, columns: &[&FileColumn]) -> Result<Vec<usize>, Error> {
    let names = table.names().iter().map(String::as_str);
    let mut free: FxHashMap<&str, usize> = names.zip(0..).collect();
    let exact: Vec<Option<usize>> = columns
        .iter()
        .map(|column| free.remove(&*column.name))
        .collect();
    let mut alike = FxHashMap::<String, Vec<usize>>::default();
    for (name, position) in free {
        alike.entry(fold(name)).or_default().push(position);
    }
    let find = |(FileColumn { name, .. }, exact): (&FileColumn, Option<usize>)| {
        let only_one_alike = || match alike.remove(&fold(name))?[..] {
            [position] => Some(position),
            _ => None,
        };
        exact.or_else(only_one_alike).ok_or_else(|| {
            let list = table.list_columns();
            let problem = format!("the model needs a column `{name}`; the columns are {list}");
            Error::columns(table, problem)
        })
    };
    columns.iter().copied().zip(exact).map(find).collect()
}

/// What the reader assumed, skipped or had no use for.
pub(crate) fn reading_notes(table: &Table) -> Vec<String> {
    let mut notes = table.notes().to_vec();
    for doubt in table.doubts() {
        let option = option_set_to(doubt.option, doubt.value);
        notes.push(format!(
            "{}: {}; if it is, give {option}",
            table.name(),
            doubt.guess
        ));
    }
    for option in table.ignored_options() {
        let option = option_name(option);
        notes.push(format!(
            "{option} means nothing in this file's format, and is ignored"
        ));
    }
    notes
}

/// A LIBSVM line may lack its label, but so does one whose label has a weight.
pub(crate) fn doubt_on_weighted_labels(table: &Table) -> Option<&'static str> {
    let is_libsvm = table.indices().is_some() && !table.names().is_empty();
    let doubt = "lines without a label may begin with XGBoost's `label:weight`, which reads as a \
                 feature; if so, take the weights out";
    (is_libsvm && table.column(0).any(|label| label == Value::Missing)).then_some(doubt)
}
