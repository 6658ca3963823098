//! How the cells of a target's columns become [`Labels`].

use tuplewise_io::{Value, fold};

use super::target::{Roles, Target};
use crate::{
    Error, Labels, Table, Task,
    error::count,
    preprocess::{Level, Levels},
};

impl Target {
    pub(crate) fn read(
        &mut self,
        table: &Table,
        roles: &Roles,
        notes: &mut Vec<String>,
    ) -> Result<Labels, Error> {
        for column in roles
            .all()
            .into_iter()
            .filter(|&column| !table.is_numeric(column))
        {
            let missing = || {
                table
                    .column(column)
                    .enumerate()
                    .filter(|cell| matches!(cell.1, Value::Missing | Value::Text("")))
            };
            if let Some((row, _)) = missing().next() {
                let cells = count(missing().count(), "missing value");
                let problem = format!(
                    "the column has {cells}, the first here; --missing drop leaves such rows out"
                );
                return Err(Error::cell(table, row, column, problem));
            }
        }
        let (values, events) = match (self.task, roles.event) {
            (Task::Survival, Some(event)) => (
                numbers(table, roles.outcome, 0.0, "a time of at least 0")?,
                self.events(table, event, notes)?,
            ),
            (Task::Auc, _) => (self.binary(table, roles.outcome, notes)?, Vec::new()),
            (Task::Metric, _) => {
                let mut classes = Levels::of(&self.classes);
                let values = table
                    .column(roles.outcome)
                    .filter_map(|value| Some(classes.add(value)? as f64))
                    .collect();
                self.classes = classes.list;
                (values, Vec::new())
            }
            _ => (
                numbers(
                    table,
                    roles.outcome,
                    f64::MIN,
                    "a number, as a grade must be",
                )?,
                Vec::new(),
            ),
        };
        let labels = Labels::new(self.task, values, events);
        match roles.group {
            Some(column) => labels.with_groups(table.texts(column)),
            None => Ok(labels),
        }
    }

    fn binary(
        &mut self,
        table: &Table,
        column: usize,
        notes: &mut Vec<String>,
    ) -> Result<Vec<f64>, Error> {
        let tally = Tally::new(table, column);
        let (
            Tally {
                levels,
                numbers,
                counts,
                ..
            },
            name,
        ) = (&tally, &table.names()[column]);
        let listed = || tally.list(None);
        if self.positive.is_none() {
            match (counts.len() <= 2).then(|| levels.sorted()).as_deref() {
                Some([negative, positive]) => self.name_classes(negative.clone(), positive.clone()),
                Some(_) => {
                    let problem = format!(
                        "AUC needs two classes, but column `{name}` has one class only: {}",
                        listed()
                    );
                    return Err(Error::NoTuples {
                        file: table.name().into(),
                        problem,
                    });
                }
                None => {
                    let problem = format!(
                        "column `{name}` has {} values: {}; give --task rank if they are grades, \
                         --task metric if they are classes, or --positive VALUE for one against the rest",
                        counts.len(),
                        listed()
                    );
                    return Err(Error::columns(table, problem));
                }
            }
        }
        let (positive, negative) = (
            tally.find(self.positive.as_ref()),
            tally.find(self.classes.first()),
        );
        if let Some((known, Some(other))) = self.two_classes()
            && let Some(row) = numbers
                .iter()
                .position(|&level| ![positive, negative].contains(&Some(level)))
        {
            let problem = format!(
                "`{}` is neither `{known}` nor `{other}`, the classes in training",
                levels.list[numbers[row]]
            );
            return Err(Error::cell(table, row, column, problem));
        }
        if let (None, Some(known)) = (positive, &self.positive) {
            return Err(tally.lacks("positive class", known));
        }
        // Other files are held to two classes if this one has only two.
        if let (Some(positive), [_, _], []) = (positive, &counts[..], &self.classes[..]) {
            self.classes.push(levels.list[1 - positive].clone());
        }
        notes.extend(tally.note_on_the_rest(positive, "negative"));
        Ok(numbers
            .iter()
            .map(|&level| f64::from(Some(level) == positive))
            .collect())
    }

    fn events(
        &self,
        table: &Table,
        column: usize,
        notes: &mut Vec<String>,
    ) -> Result<Vec<bool>, Error> {
        if let Some(mark) = &self.positive {
            let tally = Tally::new(table, column);
            let event = tally
                .find(Some(mark))
                .ok_or_else(|| tally.lacks("event", mark))?;
            notes.extend(tally.note_on_the_rest(Some(event), "censored"));
            return Ok(tally.numbers.iter().map(|&level| level == event).collect());
        }
        let event = |(row, value): (usize, Value<'_>)| match value {
            Value::Number(number @ (0.0 | 1.0)) => Ok(number == 1.0),
            Value::Text(text) if ["true", "yes"].contains(&&*fold(text)) => Ok(true),
            Value::Text(text) if ["false", "no"].contains(&&*fold(text)) => Ok(false),
            _ => {
                let problem = format!(
                    "`{value}` is not 0 or 1, true or false, yes or no; name the value of an event with --positive"
                );
                Err(Error::cell(table, row, column, problem))
            }
        };
        table.column(column).enumerate().map(event).collect()
    }

    /// Refuses labels that form no pair or triplet.
    pub(crate) fn require_tuples(&self, labels: &Labels, file: &str) -> Result<(), Error> {
        let values = &labels.values;
        // For each group: the lowest standing of any row, and the highest of a row that can lead.
        let mut ends = vec![((f64::MAX, true), (f64::MIN, false)); labels.group_count().max(1)];
        for (row, &value) in values.iter().enumerate() {
            let standing = labels
                .events
                .get(row)
                .map_or((value, true), |&event| (-value, event));
            let (lowest, highest) = &mut ends[labels.groups.get(row).copied().unwrap_or(0)];
            *lowest = if standing < *lowest {
                standing
            } else {
                *lowest
            };
            *highest = if standing.1 && standing > *highest {
                standing
            } else {
                *highest
            };
        }
        let has_pair = ends.iter().any(|(lowest, highest)| highest > lowest);
        let lack = match self.task {
            Task::Metric if has_pair && distinct(values) < values.len() => return Ok(()),
            Task::Metric => {
                "there are no triplets, which need two rows of one class and a row of another"
            }
            _ if has_pair => return Ok(()),
            Task::Survival => {
                "there are no comparable pairs, which need an event and a row known to outlast it"
            }
            _ if !labels.groups.is_empty() => {
                "there are no pairs, since no group has two different labels"
            }
            _ => "there are no pairs, since there is one class only",
        };
        Err(Error::NoTuples {
            file: file.into(),
            problem: format!("{lack} ({})", self.describe(labels)),
        })
    }

    pub(crate) fn describe(&self, labels: &Labels) -> String {
        let (rows, ones) = (
            labels.len(),
            labels.values.iter().filter(|&&value| value == 1.0).count(),
        );
        let mut text = self
            .outcome
            .as_ref()
            .map_or_else(String::new, |column| format!("{}: ", column.name));
        text += &match (self.task, self.two_classes()) {
            (Task::Auc, None) => format!("{ones} positive, {} negative", rows - ones),
            (Task::Auc, Some((positive, negative))) => {
                let negative = negative.map_or("the rest".into(), Level::to_string);
                format!(
                    "{ones} positive ({positive}), {} negative ({negative})",
                    rows - ones
                )
            }
            (Task::Rank, _) => count(distinct(&labels.values), "grade"),
            (Task::Metric, _) => {
                format!(
                    "{} classes in {}",
                    distinct(&labels.values),
                    count(rows, "row")
                )
            }
            (Task::Survival, _) => {
                let events = labels.events.iter().filter(|&&event| event).count();
                format!("{}, {} censored", count(events, "event"), rows - events)
            }
        };
        if !labels.groups.is_empty() {
            text += &format!(", in {}", count(labels.group_count(), "group"));
        }
        text
    }
}

fn numbers(table: &Table, column: usize, least: f64, wanted: &str) -> Result<Vec<f64>, Error> {
    let number = |(row, value): (usize, Value<'_>)| match value {
        Value::Number(number) if (least..=f64::MAX).contains(&number) => Ok(number),
        _ => Err(Error::cell(
            table,
            row,
            column,
            format!("`{value}` is not {wanted}"),
        )),
    };
    table.column(column).enumerate().map(number).collect()
}

fn distinct(values: &[f64]) -> usize {
    let mut levels = Levels::default();
    values
        .iter()
        .for_each(|&value| _ = levels.add(Value::Number(value)));
    levels.list.len()
}

/// The values of a column that has no missing one.
struct Tally<'a> {
    table: &'a Table,
    column: usize,
    levels: Levels,
    /// Each row's level.
    numbers: Vec<usize>,
    /// Each level's rows.
    counts: Vec<usize>,
}

impl<'a> Tally<'a> {
    fn new(table: &'a Table, column: usize) -> Self {
        let mut levels = Levels::default();
        let numbers: Vec<usize> = table
            .column(column)
            .filter_map(|value| levels.add(value))
            .collect();
        let mut counts = vec![0; levels.list.len()];
        numbers.iter().for_each(|&level| counts[level] += 1);
        Self {
            table,
            column,
            levels,
            numbers,
            counts,
        }
    }

    fn find(&self, wanted: Option<&Level>) -> Option<usize> {
        self.levels
            .list
            .iter()
            .position(|level| wanted.is_some_and(|w| w.compare(level).is_eq()))
    }

    /// The refusal of a column in which no row has the value `wanted` for this `role`.
    fn lacks(&self, role: &str, wanted: &Level) -> Error {
        let (name, listed) = (&self.table.names()[self.column], self.list(None));
        let problem = format!("no row has the {role} `{wanted}`; column `{name}` has {listed}");
        Error::NoTuples {
            file: self.table.name().into(),
            problem,
        }
    }

    /// The commonest levels but `except`, with their counts.
    fn list(&self, except: Option<usize>) -> String {
        let mut order: Vec<usize> = (0..self.counts.len())
            .filter(|&level| Some(level) != except)
            .collect();
        order.sort_by_key(|&level| std::cmp::Reverse(self.counts[level]));
        let shown = order.iter().take(8).map(|&level| {
            format!(
                "`{}` in {}",
                self.levels.list[level],
                count(self.counts[level], "row")
            )
        });
        shown
            .chain((order.len() > 8).then(|| "…".into()))
            .collect::<Vec<_>>()
            .join(", ")
    }

    /// Lists what is pooled against `positive`, so that a slip of typing shows.
    fn note_on_the_rest(&self, positive: Option<usize>, role: &str) -> Option<String> {
        let (file, name) = (self.table.name(), &self.table.names()[self.column]);
        (self.counts.len() > 2).then(|| {
            format!(
                "{file}: in column `{name}`, these count as {role}: {}",
                self.list(positive)
            )
        })
    }
}
