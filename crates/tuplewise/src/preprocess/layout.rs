//! Finding the training file's columns in another file.

use serde::{Deserialize, Serialize};
use tuplewise_io::fold;

use crate::{Error, Table};

/// A column of the training file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Column {
    pub(crate) name: String,
    /// From 0.
    pub(crate) position: usize,
}

impl Column {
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
    /// Where `columns` are in `table`: by name if both files have names, and otherwise by position.
    /// `skipped` are columns of the table that are known to be something else.
    pub(crate) fn locate(
        &self,
        table: &Table,
        columns: &[&Column],
        skipped: &[usize],
    ) -> Result<Vec<usize>, Error> {
        if table.indices().is_some() || self.header && table.has_header() {
            return by_name(table, columns);
        }
        let found = table.names().len();
        let others: Vec<usize> = (0..found)
            .filter(|column| !skipped.contains(column))
            .collect();
        let is_feature = |column: &&Column| !self.targets.contains(&column.position);
        let without_targets = |column: &&Column| {
            others[column.position
                - self
                    .targets
                    .iter()
                    .filter(|&&target| target < column.position)
                    .count()]
        };
        if found == self.columns {
            Ok(columns.iter().map(|column| column.position).collect())
        } else if columns.iter().all(is_feature)
            && others.len() + self.targets.len() == self.columns
        {
            Ok(columns.iter().map(without_targets).collect())
        } else if columns.iter().all(is_feature) && others.len() == columns.len() {
            Ok(others)
        } else {
            let expected = self.columns;
            let problem = format!(
                "it has {found} columns, and the training data had {expected}; \
                 without a header in both files, columns are matched by position"
            );
            Err(Error::columns(table, problem))
        }
    }
}

fn by_name(table: &Table, columns: &[&Column]) -> Result<Vec<usize>, Error> {
    let mut known = rustc_hash::FxHashMap::default();
    known.extend(table.names().iter().map(|name| fold(name)).zip(0..));
    known.extend(table.names().iter().cloned().zip(0..));
    let find = |column: &&Column| {
        known
            .get(&column.name)
            .or_else(|| known.get(&fold(&column.name)))
            .copied()
            .ok_or_else(|| {
                let (name, list) = (&column.name, table.list_columns());
                Error::columns(
                    table,
                    format!("the model needs a column `{name}`; the columns are {list}"),
                )
            })
    };
    columns.iter().map(find).collect()
}
