//! Survival curves by risk group.

use tuplewise::RiskGroup;
use tuplewise_report::{Axis, Mark, Plot, Section, number};

use crate::output::{grouped, row};

const ON_CURVES: &str = "They are cut into quarters by score. The first plot has each group's curve \
    by Kaplan and Meier, which says little late on, where few rows are left. The second has the mean \
    of the model's curves for the same rows. The probabilities are right where the two agree.";

/// `source` says which rows these are.
pub(super) fn section(groups: &[RiskGroup], source: &str) -> Option<Section> {
    if groups.is_empty() {
        return None;
    }
    let mut rows = vec![row!["group", "rows", "events", "scores"]];
    for (place, group) in (1..).zip(groups) {
        let [least, greatest] = group.scores.map(number);
        let [size, events] = [group.rows, group.events].map(|count| grouped(count as f64));
        rows.push(row![
            name(place),
            size,
            events,
            format!("{least} to {greatest}")
        ]);
    }
    let section =
        Section::new("Survival by risk group").with_text([format!("{source} {ON_CURVES}")]);
    let plots = [
        plot("Observed survival", groups, |group| &group.observed),
        plot("Predicted survival", groups, |group| &group.predicted),
    ];
    Some(section.with_plots(&plots).with_table(rows))
}

fn name(place: usize) -> String {
    match place {
        1 => "1, the highest risk".into(),
        _ => place.to_string(),
    }
}

fn plot(title: &str, groups: &[RiskGroup], curve: fn(&RiskGroup) -> &[[f64; 2]]) -> Plot {
    let shares = Axis::linear("share surviving").between(0.0, 1.0);
    let mut plot = Plot::new(title, Axis::linear("time"), shares);
    for (place, group) in (1..).zip(groups) {
        plot = plot.with(name(place), Mark::Line, curve(group).iter().copied());
    }
    plot
}
