//! Outcomes, with the task that they are for.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

use super::{
    definition::{Measure, Role},
    kind::Task,
};
use crate::{
    choice::Choice,
    data::{Outcomes, Weights, numbered, places},
    error::{Error, count},
};

/// One outcome for each row, and perhaps a group and a weight.
#[derive(Clone, Debug, PartialEq)]
pub struct Labels {
    pub(super) task: Task,
    pub(crate) outcomes: Outcomes,
}

fn refusal(problem: String) -> Error {
    Error::Columns {
        file: "the labels".into(),
        problem,
    }
}

impl Labels {
    /// `outcomes` must come from labels of this `task`.
    pub(crate) fn of(task: Task, outcomes: Outcomes) -> Self {
        Self { task, outcomes }
    }

    /// For [`Task::Auc`]: whether each row is positive.
    pub fn binary(positive: impl IntoIterator<Item = bool>) -> Self {
        Self {
            task: Task::Auc,
            outcomes: Outcomes::graded(positive.into_iter().map(f64::from).collect()),
        }
    }

    /// For [`Task::Rank`]: each row's grade.
    ///
    /// # Errors
    /// If one is not finite.
    pub fn grades(grades: impl IntoIterator<Item = f64>) -> Result<Self, Error> {
        Self::from_numbers(Task::Rank, grades, [])
    }

    /// For [`Task::Survival`]: each row's time, and whether it ended in the event.
    ///
    /// # Errors
    /// If a time is negative or not finite.
    pub fn survival(outcomes: impl IntoIterator<Item = (f64, bool)>) -> Result<Self, Error> {
        let (times, events): (Vec<f64>, Vec<bool>) = outcomes.into_iter().unzip();
        Self::from_numbers(Task::Survival, times, events)
    }

    /// For [`Task::Metric`]: each row's class. Two data sets share a class if its keys hash alike.
    pub fn classes<K: Hash + Eq>(classes: impl IntoIterator<Item = K>) -> Self {
        let hasher = BuildHasherDefault::<DefaultHasher>::default();
        Self {
            task: Task::Metric,
            outcomes: Outcomes::classes(classes, |class| format!("#{:x}", hasher.hash_one(class))),
        }
    }

    /// For a task that is chosen at run time: each row's 0 or 1, grade, time or class. Times have
    /// an event each, and the others have none.
    ///
    /// # Errors
    /// If a value or the number of events does not suit the task.
    pub fn from_numbers(
        task: Task,
        values: impl IntoIterator<Item = f64>,
        events: impl IntoIterator<Item = bool>,
    ) -> Result<Self, Error> {
        let values: Vec<f64> = values.into_iter().collect();
        let events: Vec<bool> = events.into_iter().collect();
        let needed = if task.takes(Role::Event) {
            values.len()
        } else {
            0
        };
        if events.len() != needed {
            let given = count(events.len(), "event");
            let task = task.name();
            return Err(refusal(format!(
                "they have {given}, where {task} needs {needed}"
            )));
        }
        let outcomes = task.definition().accept(values, events).map_err(refusal)?;
        Ok(Self { task, outcomes })
    }

    /// Compares rows only within their groups, which are opaque keys in any order.
    ///
    /// # Errors
    /// If there is not one key for each row, or the task is a metric.
    pub fn with_groups<K: Hash + Eq>(
        mut self,
        keys: impl IntoIterator<Item = K>,
    ) -> Result<Self, Error> {
        let groups: Vec<usize> = numbered(keys).collect();
        self.require_one_for_each_row(Role::Group, groups.len())?;
        self.outcomes.groups = groups;
        Ok(self)
    }

    /// Gives each row a weight, and so each pair the product of its rows'. In the objective and the
    /// measures, a whole number is that many copies of the row, and 0 is no row.
    ///
    /// Standard errors and intervals take them for sampling weights: each row is one observation,
    /// so multiplying all the weights by one number changes nothing.
    ///
    /// # Errors
    /// If there is not one for each row, one is neither 0 nor within
    /// [`ROW_WEIGHTS`](crate::sgd::ROW_WEIGHTS), all are 0, or the task is a metric.
    pub fn with_weights(mut self, weights: impl IntoIterator<Item = f64>) -> Result<Self, Error> {
        let weights: Vec<f64> = weights.into_iter().collect();
        self.require_one_for_each_row(Role::Weight, weights.len())?;
        for (row, &weight) in weights.iter().enumerate() {
            if let Some(fault) = Weights::fault(weight) {
                return Err(refusal(format!("in row {}, {fault}", row + 1)));
            }
        }
        if weights.iter().all(|&weight| weight == 0.0) {
            return Err(refusal("every weight is zero".into()));
        }
        self.outcomes.weights = Weights::new(weights);
        Ok(self)
    }

    fn require_one_for_each_row(&self, role: Role, given: usize) -> Result<(), Error> {
        if !self.task.takes(role) {
            let problem = format!("does not apply to the task {}", self.task.name());
            return Err(Error::option(role.option(), problem));
        }
        if given != self.len() {
            let given = count(given, role.option());
            return Err(refusal(format!(
                "there are {} labels but {given}",
                self.len()
            )));
        }
        Ok(())
    }

    /// The task.
    pub fn task(&self) -> Task {
        self.task
    }

    /// The number of groups, which is 0 if there are none.
    pub fn group_count(&self) -> usize {
        self.outcomes.group_count()
    }

    /// Whether their evaluation has NDCG@k, and so a use for a cutoff.
    pub fn has_ndcg(&self) -> bool {
        self.measures().contains(&Measure::Retrieval)
    }

    /// What is reported of a score, beside its concordance.
    pub(crate) fn measures(&self) -> &'static [Measure] {
        self.task.definition().measures(&self.outcomes)
    }

    pub(crate) fn len(&self) -> usize {
        self.outcomes.len()
    }

    pub(crate) fn select(&self, rows: &[usize]) -> Self {
        Self {
            task: self.task,
            outcomes: self.outcomes.select(rows),
        }
    }

    /// Those of the rows whose weight is not 0.
    pub(crate) fn without_weightless(self) -> Self {
        let Some(weights) = self.outcomes.weights.unequal() else {
            return self;
        };
        self.select(&Vec::from_iter(
            (0..self.len()).filter(|&row| weights[row] > 0.0),
        ))
    }

    /// A place in (0, 1) for each row, such that any interval of places is a random part of the
    /// data that keeps groups whole or, without groups, keeps each stratum's share.
    pub(crate) fn places(&self, seed: u64) -> Vec<f64> {
        if !self.outcomes.has_groups() {
            return places(&self.task.definition().strata(&self.outcomes), seed);
        }
        let of_groups = places(&vec![0; self.group_count()], seed);
        self.outcomes
            .groups
            .iter()
            .map(|&group| of_groups[group])
            .collect()
    }
}
