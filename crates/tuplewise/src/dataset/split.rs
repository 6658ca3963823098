//! Holding rows out, so that nothing is learned from them.

use super::rows::{Dataset, Notes};
use crate::{
    error::{Error, require},
    preprocess::names_of_the_parts,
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
        require(
            "holdout",
            fraction,
            "between 0 and 1",
            0.0 < fraction && fraction < 1.0,
        )?;
        let places = self.labels.places(seed);
        let held: Vec<bool> = places.into_iter().map(|place| place < fraction).collect();
        self.partition(&held)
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
