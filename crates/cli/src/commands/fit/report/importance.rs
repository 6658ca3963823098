//! How much each of the file's columns moves the score.

use tuplewise::Importance;
use tuplewise_report::{Axis, Mark, Plot, Section, number};

use super::{PLOTTED, on_the_unlisted, zero_line};
use crate::{commands::fit::findings::Findings, output::row};

const ON_ITS_MEANING: &str = "A text column counts once, with all its levels. This describes the \
    model, and is no evidence of a cause: columns that say the same can share their part, or cancel, \
    and one of many rare levels can be large by chance.";

pub(super) fn section(
    columns: &[Importance],
    findings: &Findings,
    listed: usize,
) -> Option<Section> {
    if columns.is_empty() {
        return None;
    }
    let source = if findings.test.is_some() {
        "test"
    } else {
        "training"
    };
    let within = if findings.fit.model.has_groups() {
        ", within their groups"
    } else {
        ""
    };
    let definition = format!(
        "A column's importance is the standard deviation of what it adds to the score, over the \
         {source} rows{within}. {ON_ITS_MEANING}"
    );
    let mut rows = vec![row!["column", "importance"]];
    rows.extend(
        columns
            .iter()
            .take(listed)
            .map(|one| row![one.column, number(one.deviation)]),
    );
    let section = Section::new("Importance by column")
        .with_text([definition])
        .with_text(on_the_unlisted(columns.len(), listed));
    Some(section.with_plots([&plot(columns)]).with_table(rows))
}

fn plot(columns: &[Importance]) -> Plot {
    let shown = &columns[..PLOTTED.min(columns.len())];
    let title = if shown.len() < columns.len() {
        format!("The {PLOTTED} most important columns")
    } else {
        "Importance".into()
    };
    let names = Axis::named(shown.iter().map(|one| one.column.clone()).collect());
    let point = |(place, one): (usize, &Importance)| [one.deviation, place as f64];
    Plot::new(
        title,
        Axis::linear("standard deviation of its part in the score"),
        names,
    )
    .with("", Mark::Guide, zero_line(shown.len()))
    .with("", Mark::Points, shown.iter().enumerate().map(point))
}
