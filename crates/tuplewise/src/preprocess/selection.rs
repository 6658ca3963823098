//! Which columns, or sparse indices, are to become features.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;
use tuplewise_io::{Table, Value};

use super::census::Kind;
use crate::{
    data::{Matching, Weights},
    error::{Error, Faults, Remedy},
};

/// Up to this index every index is a feature. In a wider file only those that occur are.
pub(super) const ALL_INDICES: usize = 1 << 20;
/// A column that goes up by one in this many rows is unlikely to do so by chance.
const COUNTED_ROWS: usize = 10;

#[derive(Clone, Debug, Default)]
pub(crate) struct Selection {
    /// For a table with columns.
    pub(crate) columns: Vec<usize>,
    /// Those whose kind is settled, whatever their cells look like.
    pub(super) kinds: FxHashMap<usize, Kind>,
    /// What was assumed in settling them.
    pub(super) notes_on_kinds: Vec<String>,
    /// For a sparse table, in increasing order.
    pub(super) indices: Vec<u32>,
}

impl Selection {
    /// All but the columns that are `taken` for another role, ignored, empty, or row numbers.
    pub(crate) fn new(
        table: &Table,
        taken: &[usize],
        ignore: &[String],
        categorical: &[String],
        notes: &mut Vec<String>,
    ) -> Result<Self, Error> {
        if table.indices().is_some() {
            if !categorical.is_empty() {
                let problem = "does not apply to a LIBSVM file";
                return Err(Error::option("categorical", problem));
            }
            return Ok(Self {
                indices: indices_but(table, ignore)?,
                ..Self::default()
            });
        }
        let ignored = find_all(table, ignore)?;
        let categorical = find_all(table, categorical)?;
        let mut columns = Vec::new();
        for (column, name) in table.names().iter().enumerate() {
            if taken.contains(&column) || ignored.contains(&column) {
                continue;
            }
            if is_empty(table, column) {
                notes.push(note_on_no_values(name));
            } else if table.holds_row_names(column) && !categorical.contains(&column) {
                notes.push(format!(
                    "column {} has no name, so it is taken for row numbers and ignored",
                    column + 1
                ));
            } else {
                if counts_rows(table, column) {
                    notes.push(format!(
                        "column `{name}` counts the rows, but is used as a feature; \
                         if it is an identifier, {}",
                        Remedy::IgnoreColumn
                    ));
                }
                columns.push(column);
            }
        }
        let with_kind = |column: usize| (column, Kind::Levels(Matching::of(table, column)));
        Ok(Self {
            columns,
            kinds: categorical.into_iter().map(with_kind).collect(),
            ..Self::default()
        })
    }

    /// Tells the kind of each other column from its cells. One that has a fault is left out.
    pub(super) fn settle_kinds(&mut self, table: &Table, faults: &mut Faults) {
        for &column in &self.columns {
            if let Entry::Vacant(entry) = self.kinds.entry(column)
                && let Some(kind) = faults.keep(Kind::of(
                    table,
                    column,
                    &Weights::EQUAL,
                    &mut self.notes_on_kinds,
                ))
            {
                entry.insert(kind);
            }
        }
        self.columns
            .retain(|column| self.kinds.contains_key(column));
    }

    /// Leaves out the columns, and the indices of a very wide table, of which a part of the rows
    /// has no value. Each other column stays the kind that the whole showed it to be.
    pub(super) fn retain_filled(&mut self, part: &Table, notes: &mut Vec<String>) {
        let usable = usable_indices(part);
        self.indices.retain(|&index| usable[index as usize]);
        self.columns.retain(|&column| {
            let has_value = !is_empty(part, column);
            if !has_value {
                let name = &part.names()[column];
                notes.push(format!(
                    "column `{name}` has no values in the training rows, and is ignored"
                ));
            }
            has_value
        });
    }
}

/// The indices of a sparse table that can be features: all of them, unless it is very wide.
fn usable_indices(table: &Table) -> Vec<bool> {
    let end = table.indices().map_or(0, |range| range.end);
    if end <= ALL_INDICES {
        return vec![true; end];
    }
    let mut occurs = vec![false; end];
    for row in table.iter(0..table.rows()) {
        let (indices, _) = row.entries();
        indices
            .iter()
            .for_each(|&index| occurs[index as usize] = true);
    }
    occurs
}

fn indices_but(table: &Table, ignore: &[String]) -> Result<Vec<u32>, Error> {
    let range = table.indices().unwrap_or_default();
    let mut wanted = usable_indices(table);
    for name in ignore {
        match name.trim().parse::<usize>() {
            Ok(index) if range.contains(&index) => wanted[index] = false,
            _ => {
                let problem = format!(
                    "`{name}` is not among its feature indices, {} to {}",
                    range.start,
                    range.end - 1
                );
                return Err(Error::columns(table, problem));
            }
        }
    }
    Ok(range
        .filter(|&index| wanted[index])
        .map(|index| index as u32)
        .collect())
}

pub(crate) fn find_all(table: &Table, names: &[String]) -> Result<Vec<usize>, Error> {
    names.iter().map(|name| Ok(table.find(name)?)).collect()
}

pub(crate) fn note_on_no_values(column: &str) -> String {
    format!("column `{column}` has no values, and is ignored")
}

pub(crate) fn is_empty(table: &Table, column: usize) -> bool {
    table.column(column).all(|value| value == Value::Missing)
}

/// Whether a column goes up by one in each row.
fn counts_rows(table: &Table, column: usize) -> bool {
    let Some(Value::Number(first)) = table.column(column).next() else {
        return false;
    };
    let mut cells = table.column(column).enumerate();
    table.rows() >= COUNTED_ROWS
        && cells.all(|(row, value)| value == Value::Number(first + row as f64))
}
