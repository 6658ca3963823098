//! The values of a label's column, counted.

use std::cmp::Reverse;

use tuplewise_io::Table;

use super::{
    levels::{Level, Levels},
    matching::Matching,
};
use crate::error::{Error, count};

/// The most values that a message lists.
const LISTED: usize = 8;

/// The levels of a column that has no missing value.
pub(crate) struct Tally<'a> {
    table: &'a Table,
    column: usize,
    levels: Levels,
    /// Each row's level.
    numbers: Vec<usize>,
    /// Each level's rows.
    counts: Vec<usize>,
}

impl<'a> Tally<'a> {
    pub(crate) fn new(table: &'a Table, column: usize, matching: Matching) -> Self {
        let mut levels = Levels::default();
        let numbers: Vec<usize> = matching
            .cells(table, column)
            .filter_map(|value| levels.add(value))
            .collect();
        let mut counts = vec![0; levels.list.len()];
        for &level in &numbers {
            counts[level] += 1;
        }
        Self {
            table,
            column,
            levels,
            numbers,
            counts,
        }
    }

    pub(crate) fn name(&self) -> &str {
        &self.table.names()[self.column]
    }

    pub(crate) fn levels(&self) -> &Levels {
        &self.levels
    }

    /// Each row's level, by its number.
    pub(crate) fn rows(&self) -> impl Iterator<Item = usize> {
        self.numbers.iter().copied()
    }

    /// The number of a level, if a row has it. A numeral that no row spells so may be spelled in one
    /// other way.
    pub(crate) fn find(&self, wanted: &Level) -> Option<usize> {
        let levels = &self.levels.list;
        let exact = levels
            .iter()
            .position(|level| wanted.compare(level).is_eq());
        exact.or_else(
            || match self.levels.by_number(None).like(wanted.value(), None) {
                &[only] => Some(only),
                _ => None,
            },
        )
    }

    /// The numbers of those of the `wanted` levels that a row has. Some row must, in this `role`.
    pub(crate) fn require<'l>(
        &self,
        role: &str,
        wanted: impl Iterator<Item = &'l Level>,
    ) -> Result<Vec<usize>, Error> {
        let wanted: Vec<&Level> = wanted.collect();
        let found: Vec<usize> = wanted.iter().filter_map(|level| self.find(level)).collect();
        if !found.is_empty() {
            return Ok(found);
        }
        let names: Vec<String> = wanted.iter().map(|level| format!("`{level}`")).collect();
        Err(Error::NoTuples {
            file: self.table.name().into(),
            problem: format!(
                "no row has the {role} {}; column `{}` has {}",
                names.join(" or "),
                self.name(),
                self.list()
            ),
        })
    }

    /// The commonest levels, with their counts.
    pub(crate) fn list(&self) -> String {
        self.list_of((0..self.counts.len()).collect())
    }

    /// Lists the levels that are pooled against the `positive` ones, so that a slip of typing shows.
    pub(crate) fn note_on_the_rest(&self, positive: &[usize], role: &str) -> Option<String> {
        let rest: Vec<usize> = (0..self.counts.len())
            .filter(|level| !positive.contains(level))
            .collect();
        (rest.len() > 1 || positive.len() > 1).then(|| {
            format!(
                "{}: in column `{}`, these count as {role}: {}",
                self.table.name(),
                self.name(),
                self.list_of(rest)
            )
        })
    }

    fn list_of(&self, mut levels: Vec<usize>) -> String {
        levels.sort_by_key(|&level| Reverse(self.counts[level]));
        let describe = |&level: &usize| {
            let rows = count(self.counts[level], "row");
            format!("`{}` in {rows}", self.levels.list[level])
        };
        let mut shown: Vec<String> = levels.iter().take(LISTED).map(describe).collect();
        if levels.len() > LISTED {
            shown.push("…".into());
        }
        shown.join(", ")
    }
}
