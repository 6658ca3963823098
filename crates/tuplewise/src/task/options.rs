//! The roles that a user gives to columns, and the task that they imply.

use tuplewise_io::ReadOptions;

use super::{definition::Role, kind::Task};
use crate::{
    choice::Choice,
    error::{Error, option_name, option_set_to},
    preprocess::Missing,
};

/// The roles of a table's columns. A column is a name, or a number from 1.
///
/// ```
/// use tuplewise::{DataOptions, Missing};
///
/// let options = DataOptions::default()
///     .with_time("days")
///     .with_event("died")
///     .with_ignore(["id"])
///     .with_missing(Missing::Mean);
/// options.check()?;
/// # Ok::<(), tuplewise::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct DataOptions {
    /// By default: survival given a time, rank given groups, and AUC for two classes.
    pub task: Option<Task>,
    /// The class or grade. A LIBSVM file has its own.
    pub label: Option<String>,
    /// The label of the positive class, against all others; by default the one that sorts last.
    /// For survival, the value that marks an event. If no row has the whole of it, commas in it
    /// separate several values.
    pub positive: Option<String>,
    /// More such values, beside [`positive`](Self::positive).
    pub also_positive: Vec<String>,
    /// The groups within which rows are compared.
    pub group: Option<String>,
    /// The survival time.
    pub time: Option<String>,
    /// Whether that time ended in the event.
    pub event: Option<String>,
    /// Each row's [weight](crate::Labels::with_weights).
    pub weight: Option<String>,
    /// Columns that are not features.
    pub ignore: Vec<String>,
    /// Columns whose values are levels, even if they are numbers.
    pub categorical: Vec<String>,
    /// What to do with missing values.
    pub missing: Missing,
}

impl DataOptions {
    /// The defaults, with this label column.
    pub fn labelled(label: &str) -> Self {
        Self::default().with_label(label)
    }

    /// Sets the task.
    #[must_use]
    pub fn with_task(mut self, task: impl Into<Option<Task>>) -> Self {
        self.task = task.into();
        self
    }

    /// Names the label's column.
    #[must_use]
    pub fn with_label<'a>(mut self, column: impl Into<Option<&'a str>>) -> Self {
        self.label = column.into().map(str::to_owned);
        self
    }

    /// Names the positive class, or the value that marks an event.
    #[must_use]
    pub fn with_positive<'a>(mut self, value: impl Into<Option<&'a str>>) -> Self {
        self.positive = value.into().map(str::to_owned);
        self
    }

    /// Names several values that are all positive, or all mark an event.
    #[must_use]
    pub fn with_positives(mut self, values: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let mut values = values.into_iter().map(Into::into);
        self.positive = values.next();
        self.also_positive = values.collect();
        self
    }

    /// Names the column of groups.
    #[must_use]
    pub fn with_group<'a>(mut self, column: impl Into<Option<&'a str>>) -> Self {
        self.group = column.into().map(str::to_owned);
        self
    }

    /// Names the column of survival times.
    #[must_use]
    pub fn with_time<'a>(mut self, column: impl Into<Option<&'a str>>) -> Self {
        self.time = column.into().map(str::to_owned);
        self
    }

    /// Names the column of events.
    #[must_use]
    pub fn with_event<'a>(mut self, column: impl Into<Option<&'a str>>) -> Self {
        self.event = column.into().map(str::to_owned);
        self
    }

    /// Names the column of weights.
    #[must_use]
    pub fn with_weight<'a>(mut self, column: impl Into<Option<&'a str>>) -> Self {
        self.weight = column.into().map(str::to_owned);
        self
    }

    /// Names the columns that are not features.
    #[must_use]
    pub fn with_ignore(mut self, columns: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.ignore = columns.into_iter().map(Into::into).collect();
        self
    }

    /// Names the columns whose values are levels.
    #[must_use]
    pub fn with_categorical(
        mut self,
        columns: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        self.categorical = columns.into_iter().map(Into::into).collect();
        self
    }

    /// Sets the rule for missing values.
    #[must_use]
    pub fn with_missing(mut self, rule: Missing) -> Self {
        self.missing = rule;
        self
    }

    /// Adds to `reading` what these options tell of a file: the names in its header, and the columns
    /// whose spelling matters or that need not be read.
    pub fn reading(&self, mut reading: ReadOptions) -> ReadOptions {
        let classes = self.label.iter().filter(|_| self.task != Some(Task::Rank));
        let keys = classes.chain(&self.event).chain(&self.group);
        reading
            .verbatim
            .extend(keys.chain(&self.categorical).cloned());

        let others = self
            .ignore
            .iter()
            .chain(&self.categorical)
            .chain(&self.group);
        reading.not_numbers.extend(others.cloned());
        if let Some(numbers) = &mut reading.only_numbers {
            numbers.extend(
                self.label
                    .iter()
                    .chain(&self.time)
                    .chain(&self.weight)
                    .cloned(),
            );
        }

        let columns = [
            &self.label,
            &self.time,
            &self.event,
            &self.group,
            &self.weight,
        ]
        .into_iter()
        .flatten();
        reading.needed.extend(columns.clone().cloned());
        reading.unneeded.extend_from_slice(&self.ignore);
        let names = columns.filter(|column| column.trim().parse::<usize>().is_err());
        reading.known_names.extend(names.cloned());
        reading
    }

    /// Checks that the options suit one task.
    ///
    /// # Errors
    /// The first option that contradicts another.
    pub fn check(&self) -> Result<(), Error> {
        if self.positive.is_none() && !self.also_positive.is_empty() {
            let problem = format!("needs {}", option_name("positive"));
            return Err(Error::option("also-positive", problem));
        }
        if self.time.is_some() {
            self.check_beside_time()?;
        } else if self.event.is_some() || self.task.is_some_and(|task| task.takes(Role::Time)) {
            return Err(Error::option("time", "is needed for survival"));
        }
        if let Some(task) = self.task
            && let Some(role) = self.misfit(task)
        {
            return Err(does_not_apply(role, task));
        }
        Ok(())
    }

    fn check_beside_time(&self) -> Result<(), Error> {
        if let Some(task) = self.task.filter(|task| !task.takes(Role::Time)) {
            return Err(does_not_apply(Role::Time, task));
        }
        let time = option_name("time");
        if self.event.is_none() {
            let problem = format!("is needed with {time}, to tell events from censored times");
            return Err(Error::option("event", problem));
        }
        if self.label.is_some() {
            let problem = format!("does not apply with {time} and {}", option_name("event"));
            return Err(Error::option("label", problem));
        }
        Ok(())
    }

    /// The task that is named, or else implied, for a table that may have groups of its own.
    pub(super) fn task_for(&self, has_groups: bool) -> Task {
        match self.task {
            Some(task) => task,
            None if self.time.is_some() => Task::Survival,
            None if has_groups && self.positive.is_none() => Task::Rank,
            None => Task::Auc,
        }
    }

    pub(super) fn given(&self, role: Role) -> Option<&str> {
        match role {
            Role::Label => self.label.as_deref(),
            Role::Time => self.time.as_deref(),
            Role::Event => self.event.as_deref(),
            Role::Positive => self.positive.as_deref(),
            Role::Group => self.group.as_deref(),
            Role::Weight => self.weight.as_deref(),
        }
    }

    /// The first option given that `task` has no use for.
    pub(super) fn misfit(&self, task: Task) -> Option<Role> {
        let roles = [
            Role::Label,
            Role::Time,
            Role::Event,
            Role::Positive,
            Role::Group,
            Role::Weight,
        ];
        roles
            .into_iter()
            .find(|&role| self.given(role).is_some() && !task.takes(role))
    }
}

fn does_not_apply(role: Role, task: Task) -> Error {
    let task = option_set_to("task", task.name());
    Error::option(role.option(), format!("does not apply to {task}"))
}
