//! Survival curves by risk group.

use tuplewise::RiskGroup;
use tuplewise_report::{Axis, Mark, Plot, Section, number};

use crate::output::{grouped, row};

const ON_CURVES: &str = "They are cut into quarters by score. A solid line is Kaplan and Meier's curve \
    of a group, and the dotted one beside it is the mean of the model's curves for the same rows. \
    Late in a curve few rows are left, so it says little there.";

/// `source` says which rows these are.
pub(super) fn section(groups: &[RiskGroup], source: &str) -> Option<Section> {
    if groups.is_empty() {
        return None;
    }
    let mut plot = Plot::new(
        "Survival by risk group",
        Axis::linear("time"),
        Axis::linear("share surviving").between(0.0, 1.0),
    );
    let mut rows = vec![row!["group", "rows", "events", "scores"]];
    for (place, group) in (1..).zip(groups) {
        let name = match place {
            1 => "1, the highest risk".into(),
            _ => place.to_string(),
        };
        plot = plot.with(&name, Mark::Line, group.observed.clone()).with(
            "",
            Mark::Companion,
            group.predicted.clone(),
        );
        let [least, greatest] = group.scores.map(number);
        let [size, events] = [group.rows, group.events].map(|count| grouped(count as f64));
        rows.push(row![name, size, events, format!("{least} to {greatest}")]);
    }
    let section =
        Section::new("Survival by risk group").with_text([format!("{source} {ON_CURVES}")]);
    Some(section.with_plots([&plot]).with_table(rows))
}
