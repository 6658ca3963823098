//! What is known of each row's outcome, whatever the task.

use std::hash::Hash;

use rustc_hash::FxHashMap;
use tuplewise_core::{OrderedPairs, Standing};

use super::{levels::number_key, rank::Rank, weights::Weights};
use crate::error::Error;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Outcomes {
    /// 0 or 1, a grade, a time, or the number of a class.
    pub(crate) values: Vec<f64>,
    /// Where the values are times, whether each ended in the event. Otherwise it is empty.
    pub(crate) events: Vec<bool>,
    /// Numbered from 0 as they first appear, or empty.
    pub(crate) groups: Vec<usize>,
    /// Where the values number classes, a key for each, which is the same in any data set.
    pub(crate) class_keys: Vec<String>,
    /// In a data set, none is 0.
    pub(crate) weights: Weights,
}

/// Numbers the distinct keys as they first appear.
pub(crate) fn numbered<K: Hash + Eq>(
    keys: impl IntoIterator<Item = K>,
) -> impl Iterator<Item = usize> {
    let mut known = FxHashMap::default();
    keys.into_iter().map(move |key| {
        let next = known.len();
        *known.entry(key).or_insert(next)
    })
}

impl Outcomes {
    /// Outcomes in which a greater value ranks higher.
    pub(crate) fn graded(values: Vec<f64>) -> Self {
        Self::timed(values, Vec::new())
    }

    /// Outcomes in which an earlier event ranks higher.
    pub(crate) fn timed(values: Vec<f64>, events: Vec<bool>) -> Self {
        Self {
            values,
            events,
            groups: Vec::new(),
            class_keys: Vec::new(),
            weights: Weights::EQUAL,
        }
    }

    /// Outcomes that are classes, each row's given by its key.
    pub(crate) fn classes<K: Hash + Eq>(
        rows: impl IntoIterator<Item = K>,
        key: impl Fn(&K) -> String,
    ) -> Self {
        let rows: Vec<K> = rows.into_iter().collect();
        let mut outcomes = Self::graded(Vec::with_capacity(rows.len()));
        for (class, row) in numbered(&rows).zip(&rows) {
            if class == outcomes.class_keys.len() {
                outcomes.class_keys.push(key(row));
            }
            outcomes.values.push(class as f64);
        }
        outcomes
    }

    /// Each row's class by its number among the `other` outcomes, or by a number that none there has.
    /// `None` if the two have no class in common.
    pub(crate) fn classes_among(&self, other: &Self) -> Option<Vec<f64>> {
        let keys = other.class_keys.iter().chain(&self.class_keys);
        let known = other.class_keys.len();
        let numbers: Vec<usize> = numbered(keys).skip(known).collect();
        let number = |class: &f64| numbers[*class as usize] as f64;
        let has_common = numbers.iter().any(|&number| number < known);
        has_common.then(|| self.values.iter().map(number).collect())
    }

    pub(crate) fn len(&self) -> usize {
        self.values.len()
    }

    /// Whether the values are survival times.
    pub(crate) fn are_times(&self) -> bool {
        !self.events.is_empty()
    }

    pub(crate) fn has_groups(&self) -> bool {
        !self.groups.is_empty()
    }

    /// A row's group. Without groups, all rows are in group 0.
    pub(crate) fn group(&self, row: usize) -> usize {
        self.groups.get(row).copied().unwrap_or(0)
    }

    /// The number of groups, which is 0 if there are none.
    pub(crate) fn group_count(&self) -> usize {
        self.groups.iter().max().map_or(0, |last| last + 1)
    }

    pub(crate) fn event_count(&self) -> usize {
        self.events.iter().filter(|&&event| event).count()
    }

    /// For each row, the number of its value among the distinct values.
    pub(crate) fn value_numbers(&self) -> impl Iterator<Item = usize> {
        numbered(self.values.iter().map(|&value| number_key(value)))
    }

    pub(crate) fn distinct_values(&self) -> usize {
        self.value_numbers().max().map_or(0, |last| last + 1)
    }

    pub(crate) fn select(&self, rows: &[usize]) -> Self {
        let weights = self.weights.select(rows);
        let rows = || rows.iter().copied();
        Self {
            values: rows().map(|row| self.values[row]).collect(),
            events: rows()
                .filter_map(|row| self.events.get(row).copied())
                .collect(),
            groups: numbered(rows().filter_map(|row| self.groups.get(row))).collect(),
            class_keys: self.class_keys.clone(),
            weights,
        }
    }

    /// The pairs among `rows` that a score should order.
    pub(crate) fn pairs(&self, rows: impl Iterator<Item = usize>) -> Result<OrderedPairs, Error> {
        let standing = |row: usize| {
            let standing = match self.events.get(row) {
                Some(&event) => Standing::survival(row, self.values[row], event),
                None => Standing::graded(row, self.values[row]),
            };
            standing.in_group(self.group(row))
        };
        Ok(match self.weights.unequal() {
            Some(weights) => OrderedPairs::weighted(rows.map(standing), weights.clone())?,
            None => OrderedPairs::new(rows.map(standing))?,
        })
    }

    /// Whether there is any of those pairs. This takes one pass, where listing them takes a sort.
    pub(crate) fn has_pair(&self) -> bool {
        let groups = self.group_count().max(1);
        let mut lowest = vec![Rank::new(f64::MAX, true); groups];
        let mut highest_leader = vec![Rank::new(f64::MIN, false); groups];
        for row in 0..self.len() {
            let rank = self.rank(row);
            let group = self.group(row);
            if rank < lowest[group] {
                lowest[group] = rank;
            }
            if rank.leads && rank > highest_leader[group] {
                highest_leader[group] = rank;
            }
        }
        (0..groups).any(|group| highest_leader[group] > lowest[group])
    }

    pub(crate) fn rank(&self, row: usize) -> Rank {
        let value = self.values[row];
        match self.events.get(row) {
            Some(&event) => Rank::new(-value, event),
            None => Rank::new(value, true),
        }
    }
}
