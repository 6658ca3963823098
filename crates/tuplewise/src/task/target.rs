//! The columns that hold the outcome, and the task that they set.

use serde::{Deserialize, Serialize};

use crate::{
    Choice, DataOptions, Error, Table, Task, choice,
    preprocess::{Column, Layout, Level},
};

/// Where a table has its outcome.
pub(crate) struct Roles {
    /// The label, or the survival time.
    pub(super) outcome: usize,
    pub(super) event: Option<usize>,
    pub(super) group: Option<usize>,
}

impl Roles {
    pub(crate) fn all(&self) -> Vec<usize> {
        [self.outcome]
            .into_iter()
            .chain(self.event)
            .chain(self.group)
            .collect()
    }

    pub(crate) fn targets(&self) -> Vec<usize> {
        let mut targets: Vec<usize> = [self.outcome].into_iter().chain(self.event).collect();
        targets.sort_unstable();
        targets
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Target {
    #[serde(with = "choice")]
    pub(crate) task: Task,
    /// The label, or the survival time. Labels that were given apart from a table have no column.
    pub(super) outcome: Option<Column>,
    pub(super) event: Option<Column>,
    pub(crate) group: Option<Column>,
    /// The positive class, or the mark of an event.
    pub(super) positive: Option<Level>,
    /// For two classes, the other one. For a metric, the classes met so far.
    pub(crate) classes: Vec<Level>,
}

impl Target {
    pub(crate) fn unnamed(task: Task) -> Self {
        Self {
            task,
            outcome: None,
            event: None,
            group: None,
            positive: None,
            classes: Vec::new(),
        }
    }

    /// The positive class, and the negative one unless it is all the rest.
    pub(crate) fn two_classes(&self) -> Option<(&Level, Option<&Level>)> {
        self.positive
            .as_ref()
            .filter(|_| self.task == Task::Auc)
            .map(|positive| (positive, self.classes.first()))
    }

    pub(crate) fn name_classes(&mut self, negative: Level, positive: Level) {
        (self.positive, self.classes) = (Some(positive), vec![negative]);
    }

    /// Whether a target read from a file has its columns where the layout says.
    pub(crate) fn is_sound(&self, layout: &Layout) -> bool {
        let is_target = |column: &Column| layout.targets.contains(&column.position);
        self.outcome.iter().chain(&self.event).all(is_target)
            && self
                .group
                .as_ref()
                .is_none_or(|group| group.position < layout.columns)
    }

    /// The columns that the options name.
    pub(crate) fn find_columns(
        table: &Table,
        options: &DataOptions,
        notes: &mut Vec<String>,
    ) -> Result<Roles, Error> {
        options.check()?;
        let find = |name: &Option<String>| name.as_deref().map(|name| table.find(name)).transpose();
        let own = |column: usize| {
            table
                .indices()
                .and(table.names().get(column))
                .map(|_| column)
        };
        let outcome = find(&options.time)?
            .or(find(&options.label)?)
            .or(own(0))
            .ok_or_else(|| {
                Error::columns(
                    table,
                    format!(
                        "name the label's column with --label; the columns are {}",
                        table.list_columns()
                    ),
                )
            })?;
        let group = find(&options.group)?.or(own(1).filter(|_| options.task != Some(Task::Metric)));
        if group.is_none() && own(1).is_some() {
            notes.push("a metric compares all rows, so each `qid:` is ignored".into());
        }
        let roles = Roles {
            outcome,
            event: find(&options.event)?,
            group,
        };
        let all = roles.all();
        match all
            .iter()
            .enumerate()
            .find(|(k, column)| all[..*k].contains(column))
        {
            Some((_, &twice)) => Err(Error::columns(
                table,
                format!("column `{}` is given two roles", table.names()[twice]),
            )),
            None => Ok(roles),
        }
    }

    /// Settles the task and the positive class.
    pub(crate) fn new(table: &Table, roles: &Roles, options: &DataOptions) -> Result<Self, Error> {
        let task = options.task.unwrap_or(match roles {
            Roles { event: Some(_), .. } => Task::Survival,
            Roles { group: Some(_), .. } if options.positive.is_none() => Task::Rank,
            _ => Task::Auc,
        });
        let column = |position: usize| Column::at(table, position);
        Ok(Self {
            outcome: Some(column(roles.outcome)),
            event: roles.event.map(column),
            group: roles.group.map(column),
            positive: options.positive.as_deref().map(Level::parse),
            ..Self::unnamed(task)
        })
    }

    /// This target's columns in another table, unless the options name others.
    pub(crate) fn locate(
        &mut self,
        layout: &Layout,
        table: &Table,
        options: &DataOptions,
    ) -> Result<Roles, Error> {
        let (task, survival) = (self.task, self.task == Task::Survival);
        if let Some(option) = options.misfit(task) {
            return Err(Error::option(
                option,
                format!("does not apply to a model of --task {}", task.name()),
            ));
        }
        let find = |given: &Option<String>, known: &Option<Column>, own: usize| match (given, known)
        {
            (Some(name), _) => Ok(Some(table.find(name)?)),
            _ if table.indices().is_some() && own < table.names().len() => Ok(Some(own)),
            (None, Some(column)) => Ok::<_, Error>(Some(layout.locate(table, &[column], &[])?[0])),
            (None, None) => Ok(None),
        };
        let needs = |option| {
            Error::option(
                option,
                "is needed, since the model does not know that column's name",
            )
        };
        let (named, option) = if survival {
            (&options.time, "time")
        } else {
            (&options.label, "label")
        };
        let outcome = find(named, &self.outcome, 0)?.ok_or_else(|| needs(option))?;
        let event = match self.task {
            Task::Survival => {
                Some(find(&options.event, &self.event, usize::MAX)?.ok_or_else(|| needs("event"))?)
            }
            _ => None,
        };
        let group = if self.task == Task::Metric {
            None
        } else {
            find(&options.group, &self.group, 1)?
        };
        if let Some(positive) = &options.positive {
            (self.positive, self.classes) = (Some(Level::parse(positive)), Vec::new());
        }
        Ok(Roles {
            outcome,
            event,
            group,
        })
    }
}

impl DataOptions {
    /// Checks that the options suit one task.
    ///
    /// # Errors
    /// The first option that contradicts another.
    pub fn check(&self) -> Result<(), Error> {
        let (survival, task) = (self.time.is_some(), self.task);
        let with_task = || {
            format!(
                "does not apply to --task {}",
                task.map_or("survival", Task::name)
            )
        };
        Err(match () {
            () if survival && task.is_some_and(|task| task != Task::Survival) => {
                Error::option("time", with_task())
            }
            () if survival && self.event.is_none() => Error::option(
                "event",
                "is needed with --time, to tell events from censored times",
            ),
            () if survival && self.label.is_some() => {
                Error::option("label", "does not apply with --time and --event")
            }
            () if !survival && (self.event.is_some() || task == Some(Task::Survival)) => {
                Error::option("time", "is needed for survival")
            }
            () => match task.and_then(|task| self.misfit(task)) {
                Some(option) => Error::option(option, with_task()),
                None => return Ok(()),
            },
        })
    }

    /// The first option given that `task` has no use for.
    fn misfit(&self, task: Task) -> Option<&'static str> {
        let survival = task == Task::Survival;
        let misfits = [
            ("label", self.label.is_some() && survival),
            ("time", self.time.is_some() && !survival),
            ("event", self.event.is_some() && !survival),
            (
                "positive",
                self.positive.is_some() && matches!(task, Task::Rank | Task::Metric),
            ),
            ("group", self.group.is_some() && task == Task::Metric),
        ];
        misfits
            .into_iter()
            .find(|misfit| misfit.1)
            .map(|misfit| misfit.0)
    }
}
