//! Holding rows out, so that nothing is learned from them.

use super::{
    latest::{Cut, require_fraction},
    rows::{Dataset, Notes},
};
use crate::{
    data::{Part, Weights},
    error::{Error, count},
    preprocess::names_of_the_parts,
    task::Labels,
};

impl Dataset {
    /// Sets about `fraction` of the rows aside, and returns the rest first. The split keeps each
    /// class's share, and keeps groups whole.
    ///
    /// The levels, and the means for missing values, are then those of the rest alone. Each part's
    /// [`notes`](Self::notes) say what that meant for it.
    ///
    /// # Errors
    /// Unless 0 < `fraction` < 1, and both parts form tuples.
    pub fn split(self, fraction: f64, seed: u64) -> Result<(Self, Self), Error> {
        require_fraction(fraction)?;
        let places = self.labels.places(seed);
        let held: Vec<bool> = places.into_iter().map(|place| place < fraction).collect();
        self.partition(&held)
    }

    /// The same, where the rows set aside are the [latest](crate::latest_rows) by a column. That may
    /// be a feature or be ignored. If it is ignored, tell the reader that it is
    /// [needed](crate::ReadOptions::needing).
    ///
    /// # Errors
    /// As [`latest_rows`](crate::latest_rows), or unless both parts form tuples.
    pub fn split_by(self, column: &str, fraction: f64) -> Result<(Self, Self), Error> {
        let table = &self.encoded.table;
        let column = table.find(column)?;
        let cut = Cut::find(table, column, &self.labels.outcomes.groups, fraction)?;
        let held = cut.held.iter().filter(|&&is_held| is_held).count();
        let note = format!(
            "the holdout is the {} ({:.1}%) {} `{}` is {} or later",
            count(held, "row"),
            100.0 * held as f64 / table.rows() as f64,
            if self.labels.outcomes.has_groups() {
                "of the groups whose last"
            } else {
                "whose"
            },
            table.names()[column],
            table.texts(column).nth(cut.first_row).unwrap_or_default()
        );
        let (train, mut test) = self.partition(&cut.held)?;
        test.notes = Notes::new(vec![note], test.notes().to_vec());
        Ok((train, test))
    }

    /// A `part` of its rows, from which the encoder learns anew.
    pub(crate) fn into_part(self, part: Part) -> Result<Self, Error> {
        let mut is_left_out = vec![true; self.rows()];
        part.rows.iter().for_each(|&row| is_left_out[row] = false);
        let weights = [part.outcomes.weights.clone(), Weights::EQUAL];
        Ok(Self {
            encoded: self.encoded.partition(&is_left_out, weights)?.train,
            labels: Labels::of(self.labels.task(), part.outcomes),
            ..self
        })
    }

    /// The rows that are not `held`, then those that are. A holdout and each fold are made so.
    pub(crate) fn partition(self, held: &[bool]) -> Result<(Self, Self), Error> {
        let (test_rows, train_rows): (Vec<usize>, Vec<usize>) =
            (0..held.len()).partition(|&row| held[row]);
        let train_labels = self.labels.select(&train_rows);
        let test_labels = self.labels.select(&test_rows);
        let [train_name, test_name] = names_of_the_parts(self.encoded.table.name());
        self.target.require_tuples(&train_labels, &train_name)?;
        self.target.require_tuples(&test_labels, &test_name)?;

        let weights = [&train_labels, &test_labels].map(|labels| labels.outcomes.weights.clone());
        let parts = self.encoded.partition(held, weights)?;
        let train = Self {
            encoded: parts.train,
            target: self.target.clone(),
            labels: train_labels,
            notes: Notes::new(self.notes.on_the_file(), parts.train_notes),
        };
        let test = Self {
            encoded: parts.test,
            target: self.target,
            labels: test_labels,
            notes: Notes::new(Vec::new(), parts.test_notes),
        };
        Ok((train, test))
    }
}
