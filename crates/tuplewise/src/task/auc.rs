//! Two classes, and a score that is higher for the positive one.

use tuplewise_io::Table;

use super::definition::{Definition, Measure, Names, Role};
use crate::{
    data::{Level, Outcomes, Roles, Tally},
    error::{Error, Remedy, shown},
};

pub(super) struct Auc;

impl Definition for Auc {
    fn roles(&self) -> &'static [Role] {
        &[Role::Label, Role::Positive, Role::Group, Role::Weight]
    }

    fn is_binary(&self) -> bool {
        true
    }

    fn measure_name(&self) -> &'static str {
        "AUC"
    }

    fn score_meaning(&self) -> Option<&'static str> {
        Some("the positive class")
    }

    fn measures(&self, outcomes: &Outcomes) -> &'static [Measure] {
        if outcomes.has_groups() {
            &[Measure::Retrieval]
        } else {
            &[Measure::Roc]
        }
    }

    fn read(
        &self,
        table: &Table,
        roles: &Roles,
        names: &mut Names,
        notes: &mut Vec<String>,
    ) -> Result<Outcomes, Error> {
        let tally = Tally::new(table, roles.outcome, names.matching);
        let positive = match &names.positive {
            Some(positive) => positive.clone(),
            None => class_that_sorts_last(table, &tally)?,
        };
        if let Some(negative) = names.classes.first() {
            refuse_a_third_class(table, roles.outcome, &tally, [&positive, negative])?;
        }
        names.positive = Some(positive);
        let positives = tally.require("positive class", names.positives())?;
        // Other files are held to two classes if this one has only two.
        if let both @ [_, _] = &tally.levels().list[..]
            && names.classes.is_empty()
            && names.also_positive.is_empty()
        {
            names.classes.push(both[1 - positives[0]].clone());
        }
        notes.extend(tally.note_on_the_rest(&positives, "negative"));
        let values = tally
            .rows()
            .map(|level| f64::from(positives.contains(&level)));
        Ok(Outcomes::graded(values.collect()))
    }

    fn accept(&self, values: Vec<f64>, _: Vec<bool>) -> Result<Outcomes, String> {
        match values.iter().find(|&&value| value != 0.0 && value != 1.0) {
            Some(value) => Err(format!("a class is {}, but must be 0 or 1", shown(*value))),
            None => Ok(Outcomes::graded(values)),
        }
    }

    fn describe(&self, outcomes: &Outcomes, names: &Names) -> String {
        let positives = outcomes
            .values
            .iter()
            .filter(|&&value| value == 1.0)
            .count();
        let negatives = outcomes.len() - positives;
        let Some(positive) = names.positives_in_words() else {
            return format!("{positives} positive, {negatives} negative");
        };
        let negative = names
            .classes
            .first()
            .map_or("the rest".into(), Level::to_string);
        format!("{positives} positive ({positive}), {negatives} negative ({negative})")
    }
}

/// The positive class where none is named, which needs exactly two.
fn class_that_sorts_last(table: &Table, tally: &Tally<'_>) -> Result<Level, Error> {
    let name = tally.name();
    match tally.levels().list.len() {
        2 => Ok(tally.levels().sorted().remove(1)),
        ..2 => Err(Error::NoTuples {
            file: table.name().into(),
            problem: format!(
                "AUC needs two classes, but column `{name}` has one class only: {}",
                tally.list()
            ),
        }),
        values => {
            let remedy = Remedy::ChooseTask;
            let problem = format!(
                "column `{name}` has {values} values: {}; {remedy}",
                tally.list()
            );
            Err(Error::columns(table, problem))
        }
    }
}

fn refuse_a_third_class(
    table: &Table,
    column: usize,
    tally: &Tally<'_>,
    [positive, negative]: [&Level; 2],
) -> Result<(), Error> {
    let known = [tally.find(positive), tally.find(negative)];
    let mut rows = tally.rows().enumerate();
    let Some((row, level)) = rows.find(|&(_, level)| !known.contains(&Some(level))) else {
        return Ok(());
    };
    let problem = format!(
        "`{}` is neither `{positive}` nor `{negative}`, the classes in training; the column has {}; {}",
        tally.levels().list[level],
        tally.list(),
        Remedy::RespellPositive
    );
    Err(Error::cell(table, row, column, problem))
}
