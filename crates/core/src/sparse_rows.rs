//! A table that stores only its non-zero entries.

use crate::error::{Error, in_range};

/// Rows of (feature, value) entries, in compressed sparse row form.
#[derive(Clone, Debug)]
pub struct SparseRows {
    features: usize,
    /// Where each row starts, then where the last one ends.
    starts: Vec<usize>,
    indices: Vec<u32>,
    values: Vec<f64>,
}

impl SparseRows {
    /// A table with no rows yet.
    ///
    /// # Errors
    /// Unless there are from 1 to 2^32 − 1 features.
    pub fn new(features: usize) -> Result<Self, Error> {
        let allowed = features > 0 && u32::try_from(features).is_ok();
        in_range(
            "the number of features",
            features as f64,
            "from 1 to 2^32 − 1",
            allowed,
        )?;
        Ok(Self {
            features,
            starts: vec![0],
            indices: Vec::new(),
            values: Vec::new(),
        })
    }

    /// Adds a row. Entries of one feature add up.
    ///
    /// # Errors
    /// If a feature is out of range, a value is not finite, or the memory is refused.
    pub fn push(&mut self, entries: &[(usize, f64)]) -> Result<(), Error> {
        for &(feature, value) in entries {
            let known = feature < self.features;
            in_range(
                "a feature's index",
                feature as f64,
                "below the number of features",
                known,
            )?;
            in_range("a feature", value, "finite", true)?;
        }
        let full = Error::OutOfMemory {
            rows: self.starts.len(),
            features: self.features,
        };
        let room = self.indices.try_reserve(entries.len());
        room.and(self.values.try_reserve(entries.len()))
            .map_err(|_| full)?;
        self.indices
            .extend(entries.iter().map(|entry| entry.0 as u32));
        self.values.extend(entries.iter().map(|entry| entry.1));
        self.starts.push(self.values.len());
        Ok(())
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.starts.len() - 1
    }

    /// The number of features.
    pub fn features(&self) -> usize {
        self.features
    }

    /// The number of entries.
    pub fn entries(&self) -> usize {
        self.values.len()
    }

    /// One row's entries.
    ///
    /// # Panics
    /// If `index` is not below [`rows`](Self::rows), as indexing a slice does.
    #[inline]
    pub fn row(&self, index: usize) -> impl ExactSizeIterator<Item = (usize, f64)> {
        let range = self.starts[index]..self.starts[index + 1];
        self.indices[range.clone()]
            .iter()
            .zip(&self.values[range])
            .map(|(&k, &x)| (k as usize, x))
    }
}
