//! Which rows are the latest, for a holdout that looks ahead.

use tuplewise_io::{Table, Value};

use crate::{
    data::{Misfit, Notation, numbered},
    error::{Error, Remedy, require},
};

pub(super) fn require_fraction(fraction: f64) -> Result<(), Error> {
    require(
        "holdout",
        fraction,
        "between 0 and 1",
        0.0 < fraction && fraction < 1.0,
    )
}

/// For each row, whether it is among the latest `fraction` of them by a `column` of numbers or dates.
///
/// Rows of one time stay together, so the share is the nearest that the times allow. With a `group`
/// column each group stays whole, and is as late as its last row.
///
/// ```
/// use tuplewise::{Column, Table, latest_rows};
///
/// let days = ["2013-03-01", "2013-01-01", "2013-03-01", "2013-02-01"];
/// let table = Table::from_columns([Column::texts("day", days)])?;
/// assert_eq!(latest_rows(&table, "day", None, 0.4)?, [true, false, true, false]);
/// # Ok::<(), tuplewise::Error>(())
/// ```
///
/// # Errors
/// Unless 0 < `fraction` < 1, the columns exist, every row has a time, and two times differ.
pub fn latest_rows(
    table: &Table,
    column: &str,
    group: Option<&str>,
    fraction: f64,
) -> Result<Vec<bool>, Error> {
    let groups: Vec<usize> = match group {
        Some(group) => numbered(table.texts(table.find(group)?)).collect(),
        None => Vec::new(),
    };
    Ok(Cut::find(table, table.find(column)?, &groups, fraction)?.held)
}

pub(super) struct Cut {
    pub(super) held: Vec<bool>,
    /// A row that has the time from which rows are held.
    pub(super) first_row: usize,
}

impl Cut {
    /// `groups` are numbered from 0, or are none.
    pub(super) fn find(
        table: &Table,
        column: usize,
        groups: &[usize],
        fraction: f64,
    ) -> Result<Self, Error> {
        require_fraction(fraction)?;
        let own_times = times(table, column)?;
        let times = latest_of_groups(&own_times, groups);
        let Some(start) = start_of_the_latest(times.clone(), fraction) else {
            let name = &table.names()[column];
            let units = if groups.is_empty() {
                "row is"
            } else {
                "group ends"
            };
            let problem =
                format!("every {units} at the same `{name}`, so none is later than the others");
            return Err(Error::columns(table, problem));
        };
        Ok(Self {
            held: times.iter().map(|&time| time >= start).collect(),
            first_row: own_times
                .iter()
                .position(|&time| time == start)
                .unwrap_or(0),
        })
    }
}

fn times(table: &Table, column: usize) -> Result<Vec<f64>, Error> {
    let fault = |Misfit { row, problem }| Error::cell(table, row, column, problem);
    let notation = Notation::of(table, column).transpose().map_err(fault)?;
    let time = |(row, value): (usize, Value<'_>)| {
        let read = notation.and_then(|notation| notation.read(value));
        let problem = match read.map_or(value, Value::Number) {
            Value::Number(time) => return Ok(time),
            Value::Text(text) => {
                format!("`{text}` is no number or date, so it cannot order the rows")
            }
            Value::Missing => format!(
                "the row has no time to be ordered by; {}",
                Remedy::DropUntimed
            ),
        };
        Err(Error::cell(table, row, column, problem))
    };
    table.column(column).enumerate().map(time).collect()
}

/// For each row, the latest time in its group.
fn latest_of_groups(times: &[f64], groups: &[usize]) -> Vec<f64> {
    let Some(&last_group) = groups.iter().max() else {
        return times.to_vec();
    };
    let mut latest = vec![f64::NEG_INFINITY; last_group + 1];
    for (&group, &time) in groups.iter().zip(times) {
        latest[group] = latest[group].max(time);
    }
    groups.iter().map(|&group| latest[group]).collect()
}

/// The time from which on the share of the `times` is nearest to `fraction`, with some before it.
fn start_of_the_latest(mut times: Vec<f64>, fraction: f64) -> Option<f64> {
    times.sort_unstable_by(f64::total_cmp);
    let wanted_before = (1.0 - fraction) * times.len() as f64;
    let miss = |before: &usize| (*before as f64 - wanted_before).abs();
    let boundaries = (1..times.len()).filter(|&before| times[before - 1] < times[before]);
    let best = boundaries.min_by(|a, b| miss(a).total_cmp(&miss(b)))?;
    Some(times[best])
}
