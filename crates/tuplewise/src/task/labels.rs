//! What is known of each row's outcome.

use std::hash::Hash;

use rustc_hash::FxHashMap;
use tuplewise_core::{OrderedPairs, Standing, Stream};

use crate::{Error, Task};

/// The stream of a seed that splits the rows.
const SPLIT_STREAM: u64 = u64::MAX;

/// One outcome for each row, and perhaps a group.
#[derive(Clone, Debug, PartialEq)]
pub struct Labels {
    task: Task,
    /// 0 or 1, the grade, the time, or the class's number.
    pub(crate) values: Vec<f64>,
    /// Empty unless the task is survival.
    pub(crate) events: Vec<bool>,
    /// Numbered from 0 as they first appear, or empty.
    pub(crate) groups: Vec<usize>,
}

/// Numbers the distinct keys as they first appear.
fn numbered<K: Hash + Eq>(keys: impl IntoIterator<Item = K>) -> impl Iterator<Item = usize> {
    let mut known = FxHashMap::default();
    keys.into_iter().map(move |key| {
        let next = known.len();
        *known.entry(key).or_insert(next)
    })
}

fn refuse(problem: String) -> Error {
    Error::Columns {
        file: "the labels".into(),
        problem,
    }
}

impl Labels {
    pub(super) fn new(task: Task, values: Vec<f64>, events: Vec<bool>) -> Self {
        Self {
            task,
            values,
            events,
            groups: Vec::new(),
        }
    }

    /// For [`Task::Auc`]: whether each row is positive.
    pub fn binary(positive: impl IntoIterator<Item = bool>) -> Self {
        Self::new(
            Task::Auc,
            positive.into_iter().map(f64::from).collect(),
            Vec::new(),
        )
    }

    /// For [`Task::Rank`]: each row's grade.
    ///
    /// # Errors
    /// If one is not finite.
    pub fn grades(grades: impl IntoIterator<Item = f64>) -> Result<Self, Error> {
        let grades: Vec<f64> = grades.into_iter().collect();
        match grades.iter().find(|grade| !grade.is_finite()) {
            Some(grade) => Err(refuse(format!("a grade is {grade}"))),
            None => Ok(Self::new(Task::Rank, grades, Vec::new())),
        }
    }

    /// For [`Task::Survival`]: each row's time, and whether it ended in the event.
    ///
    /// # Errors
    /// If a time is negative or not finite.
    pub fn survival(outcomes: impl IntoIterator<Item = (f64, bool)>) -> Result<Self, Error> {
        let (times, events): (Vec<f64>, Vec<bool>) = outcomes.into_iter().unzip();
        match times
            .iter()
            .find(|time| !(0.0..f64::INFINITY).contains(*time))
        {
            Some(time) => Err(refuse(format!(
                "a time is {time}, but must be finite and at least 0"
            ))),
            None => Ok(Self::new(Task::Survival, times, events)),
        }
    }

    /// For [`Task::Metric`]: each row's class.
    pub fn classes<K: Hash + Eq>(classes: impl IntoIterator<Item = K>) -> Self {
        Self::new(
            Task::Metric,
            numbered(classes).map(|class| class as f64).collect(),
            Vec::new(),
        )
    }

    /// Compares rows only within their groups, which are opaque keys in any order.
    ///
    /// # Errors
    /// If there is not one key for each row, or the task is a metric.
    pub fn with_groups<K: Hash + Eq>(
        self,
        keys: impl IntoIterator<Item = K>,
    ) -> Result<Self, Error> {
        let groups: Vec<usize> = numbered(keys).collect();
        if self.task == Task::Metric {
            return Err(Error::option("group", "does not apply to a metric"));
        }
        if groups.len() != self.len() {
            return Err(refuse(format!(
                "there are {} labels but {} groups",
                self.len(),
                groups.len()
            )));
        }
        Ok(Self { groups, ..self })
    }

    /// The task.
    pub fn task(&self) -> Task {
        self.task
    }

    pub(crate) fn len(&self) -> usize {
        self.values.len()
    }

    pub(crate) fn select(&self, rows: impl Iterator<Item = usize> + Clone) -> Self {
        Self {
            task: self.task,
            values: rows.clone().map(|row| self.values[row]).collect(),
            events: rows
                .clone()
                .filter_map(|row| self.events.get(row).copied())
                .collect(),
            groups: numbered(rows.filter_map(|row| self.groups.get(row))).collect(),
        }
    }

    /// The number of groups, which is 0 if there are none.
    pub fn group_count(&self) -> usize {
        self.groups.iter().max().map_or(0, |last| last + 1)
    }

    /// The pairs among `rows` that a score should order.
    pub(crate) fn pairs(&self, rows: impl Iterator<Item = usize>) -> Result<OrderedPairs, Error> {
        let standing = |row: usize| {
            match self.events.get(row) {
                Some(&event) => Standing::survival(row, self.values[row], event),
                None => Standing::graded(row, self.values[row]),
            }
            .in_group(self.groups.get(row).copied().unwrap_or(0))
        };
        Ok(OrderedPairs::new(rows.map(standing))?)
    }

    /// A place in (0, 1) for each row, such that any interval of places is a random part of the
    /// data that keeps each class's share, or keeps groups whole.
    pub(crate) fn spread(&self, seed: u64) -> Vec<f64> {
        let strata: Vec<usize> = match self.task {
            _ if !self.groups.is_empty() => vec![0; self.group_count()],
            Task::Survival => self.events.iter().map(|&event| event.into()).collect(),
            _ => numbered(
                self.values
                    .iter()
                    .map(|value| (value + 0.0).to_bits().rotate_left(16)),
            )
            .collect(),
        };
        let mut members = vec![Vec::new(); strata.iter().max().map_or(0, |last| last + 1)];
        strata
            .iter()
            .enumerate()
            .for_each(|(unit, &stratum)| members[stratum].push(unit));
        // Many small strata, such as continuous grades, would all round the same way.
        let staggered = members.len() > 2;
        let (mut stream, mut places) = (
            Stream::numbered(seed, SPLIT_STREAM),
            vec![0.0; strata.len()],
        );
        for units in &mut members {
            stream.shuffle(units);
            let phase = if staggered { 1.0 - stream.unit() } else { 0.5 };
            (0..)
                .zip(&*units)
                .for_each(|(k, &unit)| places[unit] = (f64::from(k) + phase) / units.len() as f64);
        }
        if self.groups.is_empty() {
            places
        } else {
            self.groups.iter().map(|&group| places[group]).collect()
        }
    }
}
