//! The columns that hold the outcome, and how their cells become [`Labels`].

use serde::{Deserialize, Serialize};
use tuplewise_io::{Value, fold};

use crate::{
    Choice, DataOptions, Error, Labels, Table, Task, choice,
    error::count,
    preprocess::{Column, Layout, Level, Levels},
};

/// Where a table has its outcome.
pub(crate) struct Roles {
    /// The label, or the survival time.
    outcome: usize,
    event: Option<usize>,
    group: Option<usize>,
}

impl Roles {
    pub(crate) fn all(&self) -> Vec<usize> {
        [self.outcome].into_iter().chain(self.event).chain(self.group).collect()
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
    outcome: Option<Column>,
    event: Option<Column>,
    pub(crate) group: Option<Column>,
    /// The positive class, or the mark of an event.
    positive: Option<Level>,
    /// For two classes, the other one. For a metric, the classes met so far.
    pub(crate) classes: Vec<Level>,
}

impl Target {
    pub(crate) fn unnamed(task: Task) -> Self {
        Self { task, outcome: None, event: None, group: None, positive: None, classes: Vec::new() }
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
            && self.group.as_ref().is_none_or(|group| group.position < layout.columns)
    }

    /// The columns that the options name.
    pub(crate) fn find_columns(table: &Table, options: &DataOptions) -> Result<Roles, Error> {
        options.check()?;
        let find = |name: &Option<String>| name.as_deref().map(|name| table.find(name)).transpose();
        let own = |column: usize| table.indices().and(table.names().get(column)).map(|_| column);
        let outcome =
            find(&options.time)?.or(find(&options.label)?).or(own(0)).ok_or_else(|| {
                Error::columns(
                    table,
                    format!(
                        "name the label's column with --label; the columns are {}",
                        table.list_columns()
                    ),
                )
            })?;
        let group = find(&options.group)?.or(own(1).filter(|_| options.task != Some(Task::Metric)));
        let roles = Roles { outcome, event: find(&options.event)?, group };
        let all = roles.all();
        match all.iter().enumerate().find(|(k, column)| all[..*k].contains(column)) {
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
        let find = |given: &Option<String>, known: &Option<Column>, own: usize| match (given, known)
        {
            (Some(name), _) => Ok(Some(table.find(name)?)),
            _ if table.indices().is_some() && own < table.names().len() => Ok(Some(own)),
            (None, Some(column)) => Ok::<_, Error>(Some(layout.locate(table, &[column], &[])?[0])),
            (None, None) => Ok(None),
        };
        let needs = |option| {
            Error::option(option, "is needed, since the model does not know that column's name")
        };
        let (named, option) = if self.task == Task::Survival {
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
        let group =
            if self.task == Task::Metric { None } else { find(&options.group, &self.group, 1)? };
        if let Some(positive) = &options.positive {
            (self.positive, self.classes) = (Some(Level::parse(positive)), Vec::new());
        }
        Ok(Roles { outcome, event, group })
    }

    pub(crate) fn read(&mut self, table: &Table, roles: &Roles) -> Result<Labels, Error> {
        for column in roles.all().into_iter().filter(|&column| !table.is_numeric(column)) {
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
                self.events(table, event)?,
            ),
            (Task::Auc, _) => (self.binary(table, roles.outcome)?, Vec::new()),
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
                numbers(table, roles.outcome, f64::MIN, "a number, as a grade must be")?,
                Vec::new(),
            ),
        };
        let labels = Labels::new(self.task, values, events);
        match roles.group {
            Some(column) => labels.with_groups(table.texts(column)),
            None => Ok(labels),
        }
    }

    fn binary(&mut self, table: &Table, column: usize) -> Result<Vec<f64>, Error> {
        let mut levels = Levels::default();
        let numbers: Vec<usize> =
            table.column(column).filter_map(|value| levels.add(value)).collect();
        let mut counts = vec![0; levels.list.len()];
        numbers.iter().for_each(|&level| counts[level] += 1);
        let (name, listed) = (&table.names()[column], || list_counts(&levels.list, &counts));
        if self.positive.is_none() {
            match (counts.len() <= 2).then(|| levels.sorted()).as_deref() {
                Some([negative, positive]) => self.name_classes(negative.clone(), positive.clone()),
                Some(_) => {
                    let problem = format!(
                        "AUC needs two classes, but column `{name}` has one class only: {}",
                        listed()
                    );
                    return Err(Error::NoTuples { file: table.name().into(), problem });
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
        let find = |wanted: Option<&Level>| {
            levels.list.iter().position(|level| wanted.is_some_and(|w| w.compare(level).is_eq()))
        };
        let (positive, negative) = (find(self.positive.as_ref()), find(self.classes.first()));
        if let Some((known, Some(other))) = self.two_classes()
            && let Some(row) =
                numbers.iter().position(|&level| ![positive, negative].contains(&Some(level)))
        {
            let problem = format!(
                "`{}` is neither `{known}` nor `{other}`, the classes in training",
                levels.list[numbers[row]]
            );
            return Err(Error::cell(table, row, column, problem));
        }
        if let (None, Some(known)) = (positive, &self.positive) {
            let problem = format!(
                "no row has the positive class `{known}`; column `{name}` has {}",
                listed()
            );
            return Err(Error::NoTuples { file: table.name().into(), problem });
        }
        Ok(numbers.into_iter().map(|level| f64::from(Some(level) == positive)).collect())
    }

    fn events(&self, table: &Table, column: usize) -> Result<Vec<bool>, Error> {
        let mut levels = Levels::of(self.positive.as_slice());
        let event = |(row, value): (usize, Value<'_>)| match (&self.positive, value) {
            (Some(_), _) => Ok(levels.add(value) == Some(0)),
            (None, Value::Number(number @ (0.0 | 1.0))) => Ok(number == 1.0),
            (None, Value::Text(text)) if ["true", "yes"].contains(&&*fold(text)) => Ok(true),
            (None, Value::Text(text)) if ["false", "no"].contains(&&*fold(text)) => Ok(false),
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
            let standing = labels.events.get(row).map_or((value, true), |&event| (-value, event));
            let (lowest, highest) = &mut ends[labels.groups.get(row).copied().unwrap_or(0)];
            *lowest = if standing < *lowest { standing } else { *lowest };
            *highest = if standing.1 && standing > *highest { standing } else { *highest };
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
        let (rows, ones) =
            (labels.len(), labels.values.iter().filter(|&&value| value == 1.0).count());
        let mut text =
            self.outcome.as_ref().map_or_else(String::new, |column| format!("{}: ", column.name));
        text += &match (self.task, self.two_classes()) {
            (Task::Auc, None) => format!("{ones} positive, {} negative", rows - ones),
            (Task::Auc, Some((positive, negative))) => {
                let negative = negative.map_or("the rest".into(), Level::to_string);
                format!("{ones} positive ({positive}), {} negative ({negative})", rows - ones)
            }
            (Task::Rank, _) => count(distinct(&labels.values), "grade"),
            (Task::Metric, _) => {
                format!("{} classes in {}", distinct(&labels.values), count(rows, "row"))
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

impl DataOptions {
    /// Checks that the options suit one task.
    ///
    /// # Errors
    /// The first option that contradicts another.
    pub fn check(&self) -> Result<(), Error> {
        let (survival, task) = (self.time.is_some(), self.task);
        let with_task =
            || format!("does not apply to --task {}", task.map_or("survival", Task::name));
        Err(match () {
            () if survival && task.is_some_and(|task| task != Task::Survival) => {
                Error::option("time", with_task())
            }
            () if survival && self.event.is_none() => {
                Error::option("event", "is needed with --time, to tell events from censored times")
            }
            () if survival && self.label.is_some() => {
                Error::option("label", "does not apply with --time and --event")
            }
            () if !survival && (self.event.is_some() || task == Some(Task::Survival)) => {
                Error::option("time", "is needed for survival")
            }
            () if self.positive.is_some() && matches!(task, Some(Task::Rank | Task::Metric)) => {
                Error::option("positive", with_task())
            }
            () if self.group.is_some() && task == Some(Task::Metric) => {
                Error::option("group", with_task())
            }
            () => return Ok(()),
        })
    }
}

fn numbers(table: &Table, column: usize, least: f64, wanted: &str) -> Result<Vec<f64>, Error> {
    let number = |(row, value): (usize, Value<'_>)| match value {
        Value::Number(number) if (least..=f64::MAX).contains(&number) => Ok(number),
        _ => Err(Error::cell(table, row, column, format!("`{value}` is not {wanted}"))),
    };
    table.column(column).enumerate().map(number).collect()
}

fn distinct(values: &[f64]) -> usize {
    let mut levels = Levels::default();
    values.iter().for_each(|&value| _ = levels.add(Value::Number(value)));
    levels.list.len()
}

/// The commonest levels with their counts.
fn list_counts(levels: &[Level], counts: &[usize]) -> String {
    let mut order: Vec<usize> = (0..levels.len()).collect();
    order.sort_by_key(|&level| std::cmp::Reverse(counts[level]));
    let shown = order
        .iter()
        .take(8)
        .map(|&level| format!("`{}` in {}", levels[level], count(counts[level], "row")));
    shown.chain((levels.len() > 8).then(|| "…".into())).collect::<Vec<_>>().join(", ")
}
