//! Right-censored times, and a score that is higher for an earlier event.

use tuplewise_io::{Table, Value, fold};

use super::definition::{Definition, Measure, Names, Role, read_numbers};
use crate::{
    data::{Outcomes, Roles, Tally},
    error::{Error, Remedy, count, shown},
};

pub(super) struct Survival;

impl Definition for Survival {
    fn roles(&self) -> &'static [Role] {
        &[
            Role::Time,
            Role::Event,
            Role::Positive,
            Role::Group,
            Role::Weight,
        ]
    }

    fn measure_name(&self) -> &'static str {
        "Harrell's C"
    }

    fn score_meaning(&self) -> Option<&'static str> {
        Some("an earlier event: a higher risk, and a shorter time")
    }

    fn measures(&self, _: &Outcomes) -> &'static [Measure] {
        &[Measure::EventCount]
    }

    fn read(
        &self,
        table: &Table,
        roles: &Roles,
        names: &mut Names,
        notes: &mut Vec<String>,
    ) -> Result<Outcomes, Error> {
        let column = roles
            .event
            .ok_or_else(|| Error::option("event", "is needed for survival"))?;
        let times = read_numbers(table, roles.outcome, 0.0, "a time of at least 0")?;
        let events = match &names.positive {
            Some(_) => marked_events(&Tally::new(table, column, names.matching), names, notes)?,
            None => plain_events(table, column)?,
        };
        Ok(Outcomes::timed(times, events))
    }

    fn accept(&self, times: Vec<f64>, events: Vec<bool>) -> Result<Outcomes, String> {
        match times
            .iter()
            .find(|time| !(0.0..f64::INFINITY).contains(*time))
        {
            Some(time) => Err(format!(
                "a time is {}, but must be finite and at least 0",
                shown(*time)
            )),
            None => Ok(Outcomes::timed(times, events)),
        }
    }

    fn describe(&self, outcomes: &Outcomes, _: &Names) -> String {
        let events = outcomes.event_count();
        format!(
            "{}, {} censored",
            count(events, "event"),
            outcomes.len() - events
        )
    }

    fn lack_of_tuples(&self, outcomes: &Outcomes) -> Option<&'static str> {
        let lack =
            "there are no comparable pairs, which need an event and a row known to outlast it";
        (!outcomes.has_pair()).then_some(lack)
    }

    fn strata(&self, outcomes: &Outcomes) -> Vec<usize> {
        outcomes.events.iter().map(|&event| event.into()).collect()
    }
}

fn marked_events(
    tally: &Tally<'_>,
    names: &Names,
    notes: &mut Vec<String>,
) -> Result<Vec<bool>, Error> {
    let events = tally.require("event", names.positives())?;
    notes.extend(tally.note_on_the_rest(&events, "censored"));
    Ok(tally.rows().map(|level| events.contains(&level)).collect())
}

fn plain_events(table: &Table, column: usize) -> Result<Vec<bool>, Error> {
    let event = |(row, value): (usize, Value<'_>)| {
        truth(value).ok_or_else(|| {
            let remedy = Remedy::NameEvent;
            let problem = format!("`{value}` is not 0 or 1, true or false, yes or no; {remedy}");
            Error::cell(table, row, column, problem)
        })
    };
    table.column(column).enumerate().map(event).collect()
}

fn truth(value: Value<'_>) -> Option<bool> {
    match value {
        Value::Number(1.0) => Some(true),
        Value::Number(0.0) => Some(false),
        Value::Text(text) => match fold(text).as_str() {
            "true" | "yes" => Some(true),
            "false" | "no" => Some(false),
            _ => None,
        },
        _ => None,
    }
}
