//! The columns of a table that are not features.

use tuplewise_io::{Table, Value};

use super::layout::doubt_on_weighted_labels;
use crate::error::{Error, Remedy, count};

/// Where a table has its outcome, its groups and its weights.
pub(crate) struct Roles {
    /// The label, or the survival time.
    pub(crate) outcome: usize,
    pub(crate) event: Option<usize>,
    pub(crate) group: Option<usize>,
    pub(crate) weight: Option<usize>,
}

impl Roles {
    pub(crate) fn all(&self) -> Vec<usize> {
        let roles = [Some(self.outcome), self.event, self.group, self.weight];
        roles.into_iter().flatten().collect()
    }

    /// The column whose values may be classes.
    pub(crate) fn classes(&self) -> usize {
        self.event.unwrap_or(self.outcome)
    }

    /// The columns that a file to predict may lack, in order.
    pub(crate) fn targets(&self) -> Vec<usize> {
        let mut targets = vec![self.outcome];
        targets.extend(self.event);
        targets.extend(self.weight);
        targets.sort_unstable();
        targets
    }

    pub(crate) fn require_distinct(&self, table: &Table) -> Result<(), Error> {
        let all = self.all();
        for (place, column) in all.iter().enumerate() {
            if all[..place].contains(column) {
                let problem = format!("column `{}` is given two roles", table.names()[*column]);
                return Err(Error::columns(table, problem));
            }
        }
        Ok(())
    }

    /// Refuses a row that lacks its outcome or its group.
    pub(crate) fn require_values(&self, table: &Table) -> Result<(), Error> {
        for column in self.all() {
            if table.is_numeric(column) {
                continue;
            }
            let mut empty_rows = table
                .column(column)
                .enumerate()
                .filter(|(_, value)| lacks(*value));
            if let Some((first, _)) = empty_rows.next() {
                let problem = format!(
                    "the column has {}, the first here; {}; {}",
                    count(1 + empty_rows.count(), "missing value"),
                    Remedy::DropUnlabelled,
                    doubt_on_weighted_labels(table)
                        .map_or_else(|| Remedy::UnmarkMissing.to_string(), str::to_owned)
                );
                return Err(Error::cell(table, first, column, problem));
            }
        }
        Ok(())
    }
}

/// Whether a cell has no value. A LETOR line without a `qid:` has an empty one.
pub(crate) fn lacks(value: Value<'_>) -> bool {
    matches!(value, Value::Missing | Value::Text(""))
}
