//! Finding the training file's columns in another file.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use tuplewise_io::{Table, fold};

use crate::error::{Error, option_name};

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
    /// The positions of the label, time and event, which a file to predict may lack.
    pub(crate) targets: Vec<usize>,
}

impl Layout {
    pub(crate) fn of(table: &Table, targets: Vec<usize>) -> Self {
        Self {
            header: table.has_header(),
            columns: table.names().len(),
            targets,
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

    /// The table may have all the training file's columns, all but its targets, or `columns` alone.
    fn by_position(
        &self,
        table: &Table,
        columns: &[&FileColumn],
        skipped: &[usize],
    ) -> Result<Vec<usize>, Error> {
        let found = table.names().len();
        let positions = || columns.iter().map(|column| column.position);
        if found == self.columns {
            return Ok(positions().collect());
        }

        let others: Vec<usize> = (0..found)
            .filter(|column| !skipped.contains(column))
            .collect();
        let are_features = positions().all(|position| !self.targets.contains(&position));
        if are_features && others.len() + self.targets.len() == self.columns {
            let without_targets = |position: usize| {
                let targets_before = self.targets.iter().filter(|&&target| target < position);
                others[position - targets_before.count()]
            };
            return Ok(positions().map(without_targets).collect());
        }
        if are_features && others.len() == columns.len() {
            return Ok(others);
        }
        let problem = format!(
            "it has {found} columns, and the training data had {}; \
             without a header in both files, columns are matched by position",
            self.columns
        );
        Err(Error::columns(table, problem))
    }
}

/// An exact name is preferred to one that differs in case or spacing.
fn by_name(table: &Table, columns: &[&FileColumn]) -> Result<Vec<usize>, Error> {
    let mut known = FxHashMap::default();
    known.extend(table.names().iter().map(|name| fold(name)).zip(0..));
    known.extend(table.names().iter().cloned().zip(0..));
    let find = |FileColumn { name, .. }: &FileColumn| {
        let position = known.get(name).or_else(|| known.get(&fold(name)));
        position.copied().ok_or_else(|| {
            let list = table.list_columns();
            let problem = format!("the model needs a column `{name}`; the columns are {list}");
            Error::columns(table, problem)
        })
    };
    columns.iter().copied().map(find).collect()
}

/// What the reader assumed, skipped or had no use for.
pub(crate) fn reading_notes(table: &Table) -> Vec<String> {
    let mut notes = table.notes().to_vec();
    for option in table.ignored_options() {
        let option = option_name(option);
        notes.push(format!(
            "{option} means nothing in this file's format, and is ignored"
        ));
    }
    notes
}
