//! Leaving out a row of totals, the rows of no weight, and the rows that lack what a fit needs.

use tuplewise_io::{Row, Table};

use crate::{
    data::{Roles, Totals, doubt_on_weighted_labels, lacks, read_weights},
    error::{Error, Remedy, count},
    preprocess::Missing,
};

/// The rows of a labelled table that are data. The others must not decide what a column holds.
pub(super) fn counted_rows(
    table: Table,
    roles: &Roles,
    notes: &mut Vec<String>,
) -> Result<Table, Error> {
    let table = without_totals(table, notes)?;
    let Some(column) = roles.weight else {
        return Ok(table);
    };
    let weights = read_weights(&table, column)?;
    without_weightless(table, |row| weights[row], notes)
}

pub(super) fn without_weightless(
    table: Table,
    weight: impl Fn(usize) -> f64,
    notes: &mut Vec<String>,
) -> Result<Table, Error> {
    let dropped = (0..table.rows()).filter(|&row| weight(row) == 0.0).count();
    if dropped == 0 {
        return Ok(table);
    }
    if dropped == table.rows() {
        return Err(Error::columns(&table, "every weight is zero"));
    }
    let rows = count(dropped, "row");
    notes.push(format!("{}: {rows} of weight 0 left out", table.name()));
    Ok(table.partition(|row| weight(row) > 0.0)?.0)
}

fn without_totals(table: Table, notes: &mut Vec<String>) -> Result<Table, Error> {
    let Some(totals) = Totals::of(&table) else {
        return Ok(table);
    };
    if !totals.is_certain {
        notes.push(totals.note(&table));
        return Ok(table);
    }
    let place = table.place(totals.row);
    notes.push(format!(
        "{place}: this holds the totals of the rows above it, and is left out"
    ));
    Ok(table.partition(|row| row != totals.row)?.0)
}

/// The rows that the `rule` keeps. No mean can stand for a label, so under either rule that allows
/// for missing values, a row needs all its roles.
pub(super) fn without_missing(
    table: Table,
    roles: &Roles,
    features: &[usize],
    rule: Missing,
    notes: &mut Vec<String>,
) -> Result<Table, Error> {
    match complete_rows(&table, &roles.all(), features, rule, notes)? {
        Some(whole) => Ok(table.partition(|row| whole[row])?.0),
        None => Ok(table),
    }
}

/// Whether the `rule` keeps each row, unless it keeps them all.
pub(super) fn complete_rows(
    table: &Table,
    roles: &[usize],
    features: &[usize],
    rule: Missing,
    notes: &mut Vec<String>,
) -> Result<Option<Vec<bool>>, Error> {
    let (mut needed, lack) = match rule {
        Missing::Error => return Ok(None),
        Missing::Mean => (roles.to_vec(), "a missing outcome or group"),
        Missing::Drop => ([roles, features].concat(), "a missing value"),
    };
    needed.retain(|&column| !table.is_numeric(column));
    let is_whole = |row: Row<'_>| {
        let (_, entries) = row.entries();
        let lacks_an_entry = rule == Missing::Drop && entries.iter().any(|x| x.is_nan());
        !lacks_an_entry && !needed.iter().any(|&column| lacks(row.value(column)))
    };
    let whole: Vec<bool> = table.iter(0..table.rows()).map(is_whole).collect();
    let dropped = whole.iter().filter(|&&is_whole| !is_whole).count();
    if dropped == 0 {
        return Ok(None);
    }

    let on_weights = doubt_on_weighted_labels(table);
    if dropped == table.rows() {
        let remedy = match (on_weights, rule) {
            (Some(doubt), _) => doubt.to_owned(),
            (None, Missing::Drop) => Remedy::FillOrIgnoreMissing.to_string(),
            (None, _) => Remedy::NameLabel.to_string(),
        };
        return Err(Error::columns(
            table,
            format!("every row has {lack}; {remedy}"),
        ));
    }
    let mut note = format!(
        "{}: {} with {lack} left out",
        table.name(),
        count(dropped, "row")
    );
    let is_text_with_gaps =
        |&column: &usize| table.has_text(column) && table.column(column).any(lacks);
    if let Some(doubt) = on_weights {
        note += &format!("; {doubt}");
    } else if needed.iter().any(is_text_with_gaps) {
        note += &format!("; {}", Remedy::UnmarkMissing);
    }
    notes.push(note);
    Ok(Some(whole))
}
