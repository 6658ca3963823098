//! Cells that are scored though training had none like them. They add up over the parts of a file.

use std::collections::BTreeMap;

use crate::error::count;

/// Each kind that a column can have, in the order of their notes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Surprise {
    /// A numeral that is taken for the level with its value.
    Respelled,
    Missing,
    Unseen,
}

/// The rows of one column that have one kind of surprise.
#[derive(Clone, Debug)]
pub(super) struct Occurrence {
    /// The file and the column, in words.
    pub(super) subject: String,
    pub(super) rows: usize,
    /// The first of the cells.
    pub(super) example: String,
    /// What that is scored as.
    pub(super) stand_in: String,
}

/// By the column's place in the table, and by kind.
#[derive(Clone, Debug, Default)]
pub(crate) struct Surprises(BTreeMap<(usize, Surprise), Occurrence>);

impl Surprises {
    pub(super) fn add(&mut self, column: usize, kind: Surprise, occurrence: Occurrence) {
        self.0
            .entry((column, kind))
            .and_modify(|known| known.rows += occurrence.rows)
            .or_insert(occurrence);
    }

    pub(crate) fn notes(&self) -> impl Iterator<Item = String> {
        self.0.iter().map(|(&(_, kind), occurrence)| {
            let Occurrence { subject, rows, example, stand_in } = occurrence;
            match kind {
                Surprise::Respelled if *rows == 1 => {
                    format!("{subject} has `{example}`, which is taken for the level {stand_in}")
                }
                Surprise::Respelled => format!(
                    "{subject} has `{example}`, which is taken for the level {stand_in}, and {} like it",
                    count(rows - 1, "other row")
                ),
                Surprise::Missing => {
                    format!("{subject} has {}, scored as {stand_in}", count(*rows, "missing value"))
                }
                Surprise::Unseen => format!(
                    "{subject} has {} with a level unseen in training, such as `{example}`, scored as {stand_in}",
                    count(*rows, "row")
                ),
            }
        })
    }
}
