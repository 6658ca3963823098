//! The task and the columns of its labels, as training settled them and a model remembers them.

use serde::{Deserialize, Serialize};
use tuplewise_io::{Table, is_code};

use super::{
    definition::{Names, Role},
    kind::Task,
    labels::Labels,
    options::DataOptions,
};
use crate::{
    choice::{self, Choice},
    data::{FileColumn, Layout, Level, Matching, Roles, Tally, read_weights},
    error::{Error, Remedy, count, option_set_to},
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Target {
    #[serde(with = "choice")]
    pub(crate) task: Task,
    /// The label, or the survival time. Labels that were given apart from a table have no column.
    outcome: Option<FileColumn>,
    event: Option<FileColumn>,
    pub(crate) group: Option<FileColumn>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) weight: Option<FileColumn>,
    #[serde(flatten)]
    names: Names,
}

impl Target {
    /// For labels that are given apart from a table.
    pub(crate) fn unnamed(task: Task) -> Self {
        Self {
            task,
            outcome: None,
            event: None,
            group: None,
            weight: None,
            names: Names::default(),
        }
    }

    /// Settles the task, and finds the columns that the options name in a training table.
    pub(crate) fn find(
        table: &Table,
        options: &DataOptions,
        notes: &mut Vec<String>,
    ) -> Result<(Self, Roles), Error> {
        options.check()?;
        let named = |role: Role| options.given(role).map(|name| table.find(name)).transpose();
        let outcome = named(Role::Time)?.or(named(Role::Label)?);
        let Some(outcome) = outcome.or(fixed_column(table, Role::Label)) else {
            let columns = table.list_columns();
            let problem = format!("{}; the columns are {columns}", Remedy::NameLabel);
            return Err(Error::columns(table, problem));
        };
        let mut group = named(Role::Group)?.or(fixed_column(table, Role::Group));
        let task = options.task_for(group.is_some());
        if group.is_some() && !task.takes(Role::Group) {
            group = None;
            notes.push(format!(
                "a {} compares all rows, so each `qid:` is ignored",
                task.name()
            ));
        }
        let event = named(Role::Event)?;
        let roles = Roles {
            outcome,
            event,
            group,
            weight: named(Role::Weight)?,
        };
        roles.require_distinct(table)?;

        let column = |position: usize| FileColumn::at(table, position);
        let target = Self {
            task,
            outcome: Some(column(outcome)),
            event: event.map(column),
            group: group.map(column),
            weight: roles.weight.map(column),
            names: names_in(table, &roles, options, notes),
        };
        Ok((target, roles))
    }

    /// This target's columns in another table. A column or a positive class in `options` takes the
    /// place of its own.
    pub(crate) fn locate(
        &mut self,
        layout: &Layout,
        table: &Table,
        options: &DataOptions,
        notes: &mut Vec<String>,
    ) -> Result<Roles, Error> {
        let task = self.task;
        if let Some(role) = options.misfit(task) {
            let task = option_set_to("task", task.name());
            let problem = format!("does not apply to a model of {task}");
            return Err(Error::option(role.option(), problem));
        }
        let find = |role: Role, known: &Option<FileColumn>| -> Result<Option<usize>, Error> {
            match (options.given(role), fixed_column(table, role), known) {
                _ if !task.takes(role) => Ok(None),
                (Some(name), _, _) => Ok(Some(table.find(name)?)),
                (None, Some(position), _) => Ok(Some(position)),
                (None, None, Some(column)) => Ok(layout.locate(table, &[column], &[])?.pop()),
                (None, None, None) => Ok(None),
            }
        };
        let require = |role: Role, known: &Option<FileColumn>| {
            let problem = "is needed, since the model does not know that column's name";
            find(role, known)?.ok_or_else(|| Error::option(role.option(), problem))
        };

        let outcome_role = if task.takes(Role::Time) {
            Role::Time
        } else {
            Role::Label
        };
        let outcome = require(outcome_role, &self.outcome)?;
        let event = if task.takes(Role::Event) {
            Some(require(Role::Event, &self.event)?)
        } else {
            None
        };
        let group = find(Role::Group, &self.group)?;
        let weight = match (find(Role::Weight, &self.weight), &self.weight) {
            (Err(_), Some(FileColumn { name, .. })) if options.weight.is_none() => {
                notes.push(format!(
                    "{}: it lacks `{name}`, the weights in training, so its rows count alike",
                    table.name()
                ));
                None
            }
            (found, _) => found?,
        };
        let roles = Roles {
            outcome,
            event,
            group,
            weight,
        };
        // A model that was fitted to labels apart from a table may know nothing of their spelling.
        if options.positive.is_some() || self.outcome.is_none() && self.names == Names::default() {
            self.names = names_in(table, &roles, options, notes);
        }
        Ok(roles)
    }

    pub(crate) fn outcome(&self) -> Option<&FileColumn> {
        self.outcome.as_ref()
    }

    /// Its columns, of which a reader should keep the spelling.
    pub(crate) fn columns(&self) -> impl Iterator<Item = &FileColumn> {
        let classes = self.event.as_ref().or(self.outcome.as_ref());
        classes.into_iter().chain(&self.group)
    }

    /// All of its columns.
    pub(crate) fn all_columns(&self) -> impl Iterator<Item = &FileColumn> {
        [&self.outcome, &self.event, &self.group, &self.weight]
            .into_iter()
            .flatten()
    }

    /// The values that are positive, or that mark an event.
    pub(crate) fn positives(&self) -> impl Iterator<Item = &Level> {
        self.names.positives()
    }

    /// The classes that it has met.
    pub(crate) fn levels(&self) -> impl Iterator<Item = &Level> {
        self.names.positives().chain(&self.names.classes)
    }

    pub(crate) fn note_on_spellings(&self, table: &Table, roles: &Roles) -> Option<String> {
        // Grades and times are no classes.
        self.levels().next()?;
        self.names
            .matching
            .note_on_spellings(table, roles.classes())
    }

    /// Reads the labels, and remembers the classes that it meets.
    pub(crate) fn read(
        &mut self,
        table: &Table,
        roles: &Roles,
        notes: &mut Vec<String>,
    ) -> Result<Labels, Error> {
        roles.require_values(table)?;
        let task = self.task;
        let outcomes = task
            .definition()
            .read(table, roles, &mut self.names, notes)?;
        let mut labels = Labels { task, outcomes };
        if let Some(column) = roles.weight {
            labels = labels.with_weights(read_weights(table, column)?)?;
        }
        match roles.group {
            Some(column) => labels.with_groups(table.texts(column)),
            None => Ok(labels),
        }
    }

    /// Refuses labels that form no pair or triplet.
    pub(crate) fn require_tuples(&self, labels: &Labels, file: &str) -> Result<(), Error> {
        match self.task.definition().lack_of_tuples(&labels.outcomes) {
            Some(lack) => Err(Error::NoTuples {
                file: file.into(),
                problem: format!("{lack} ({})", self.describe(labels)),
            }),
            None => Ok(()),
        }
    }

    /// The labels in words: their column, their classes and their counts.
    pub(crate) fn describe(&self, labels: &Labels) -> String {
        let mut text = self
            .task
            .definition()
            .describe(&labels.outcomes, &self.names);
        if let Some(column) = &self.outcome {
            text = format!("{}: {text}", column.name);
        }
        if labels.outcomes.has_groups() {
            text += &format!(", in {}", count(labels.group_count(), "group"));
        }
        if labels.outcomes.weights.unequal().is_some() {
            text += "; weighted";
        }
        text
    }

    /// For binary labels: the positive class, and the negative one unless it is all the rest.
    pub(crate) fn two_classes(&self) -> Option<(String, Option<String>)> {
        let positive = self
            .names
            .positives_in_words()
            .filter(|_| self.task.is_binary())?;
        let negative = self.names.classes.first();
        Some((positive, negative.map(Level::to_string)))
    }

    /// Names the classes of binary labels, and does nothing to others. With a `class_type` the names
    /// are kept to the letter, so that a front end can make the same values of them again.
    pub(crate) fn name_classes(
        &mut self,
        [positive, negative]: [&str; 2],
        class_type: Option<&str>,
    ) {
        let level = |name: &str| match class_type {
            Some(_) => Level::Text(name.to_owned()),
            None => Level::parse(name),
        };
        let has_code = class_type.is_some() && (is_code(positive) || is_code(negative));
        let are_one_number = Level::parse(positive) == Level::parse(negative);
        if self.task.is_binary() {
            self.names = Names {
                positive: Some(level(positive)),
                also_positive: Vec::new(),
                classes: vec![level(negative)],
                matching: if has_code || are_one_number {
                    Matching::AsTyped
                } else {
                    Matching::ByValue
                },
                class_type: class_type.map(str::to_owned),
            };
        }
    }

    /// Names several values that are all the positive class of binary labels, against the rest.
    pub(crate) fn name_positives(&mut self, values: &[&str]) {
        let matching = if values.iter().any(|value| is_code(value)) {
            Matching::AsTyped
        } else {
            Matching::ByValue
        };
        if self.task.is_binary() {
            self.names = Names {
                class_type: self.names.class_type.take(),
                ..Names::of(values.iter().map(|value| matching.level(value)), matching)
            };
        }
    }

    pub(crate) fn class_type(&self) -> Option<&str> {
        self.names.class_type.as_deref()
    }

    /// Whether a target read from a file has its columns where the layout says.
    pub(crate) fn is_sound(&self, layout: &Layout) -> bool {
        let is_target = |column: &FileColumn| layout.targets.contains(&column.position);
        let is_within = |column: &FileColumn| column.position < layout.columns;
        let mut targets = self.outcome.iter().chain(&self.event).chain(&self.weight);
        targets.all(is_target) && self.group.iter().all(is_within)
    }
}

/// Where a LIBSVM file has a role's column: it starts with the outcome, then perhaps a `qid:`.
fn fixed_column(table: &Table, role: Role) -> Option<usize> {
    let position = match role {
        Role::Label | Role::Time => 0,
        Role::Group => 1,
        Role::Event | Role::Positive | Role::Weight => return None,
    };
    (table.indices().is_some() && position < table.names().len()).then_some(position)
}

/// What is known of a table's classes before they are read.
fn names_in(table: &Table, roles: &Roles, options: &DataOptions, notes: &mut Vec<String>) -> Names {
    let matching = Matching::of(table, roles.classes());
    let given: Vec<&String> = options
        .positive
        .iter()
        .chain(&options.also_positive)
        .collect();
    if given.len() < 2 && !given.iter().any(|text| text.contains(',')) {
        return Names::of(given.iter().map(|text| matching.level(text)), matching);
    }

    let tally = Tally::new(table, roles.classes(), matching);
    let mut positives = Vec::new();
    for text in given {
        match matching.level(text) {
            whole if tally.find(&whole).is_some() => positives.push(whole),
            _ => {
                let parts = text.split(',').filter(|part| !part.trim().is_empty());
                positives.extend(parts.map(|part| matching.level(part)));
            }
        }
    }
    if positives.is_empty() {
        positives.extend(options.positive.iter().map(|text| matching.level(text)));
    }
    // One that is absent may be a slip, or another file's spelling.
    for absent in positives.iter().filter(|level| tally.find(level).is_none()) {
        notes.push(format!(
            "{}: no row has `{absent}` in column `{}`",
            table.name(),
            tally.name()
        ));
    }
    Names::of(positives.into_iter(), matching)
}
