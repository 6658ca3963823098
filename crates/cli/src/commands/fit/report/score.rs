//! A score's coefficients, and what they mean.

use tuplewise::{Fit, Model};
use tuplewise_report::{Axis, Mark, Plot, Section, number};

use super::{PLOTTED, feature_axis, on_the_unlisted, zero_line};
use crate::{
    commands::fit::coefficients::{self, Ranking},
    output::row,
};

const ON_UNITS: &str = "The plot is on the scaled features, so that sizes compare; the table is in \
    the file's units. An interval covers the minimiser of the penalised population risk.";
const NONE_IDENTIFIED: &str = "The data identify none of the coefficients.";
const ON_THE_UNIDENTIFIED: &str = "The penalty settles these coefficients, and not the data: each \
    feature is constant, is collinear with others, or has no row that pulls it back, as the notes \
    above say. The model uses them, but their values are no evidence of how much a feature \
    matters, so they are not plotted and have no interval.";

pub(super) fn sections(fit: &Fit, ranking: &Ranking, listed: usize) -> Vec<Section> {
    let mut sections = vec![identified(fit, &ranking.identified, listed)];
    if !ranking.unidentified.is_empty() {
        sections.push(unidentified(&fit.model, &ranking.unidentified, listed));
    }
    sections
}

fn identified(fit: &Fit, features: &[usize], listed: usize) -> Section {
    let section = Section::new("Coefficients").with_text(on_the_sign(&fit.model));
    if features.is_empty() {
        return section.with_text([NONE_IDENTIFIED]);
    }
    section
        .with_text([ON_UNITS])
        .with_text(on_the_unlisted(features.len(), listed))
        .with_plots([&plot(fit, features)])
        .with_table(coefficients::rows(&fit.model, features, listed))
}

fn unidentified(model: &Model, features: &[usize], listed: usize) -> Section {
    let names = model.feature_names();
    let mut rows = vec![row!["feature", "coefficient"]];
    for &feature in features.iter().take(listed) {
        rows.push(row![names[feature], number(model.weights()[0][feature])]);
    }
    Section::new("Coefficients that are not identified")
        .with_text([ON_THE_UNIDENTIFIED])
        .with_text(on_the_unlisted(features.len(), listed))
        .with_table(rows)
}

fn on_the_sign(model: &Model) -> Option<String> {
    let meaning = model.task().score_meaning()?;
    let class = match model.classes() {
        Some((positive, _)) => format!(", “{positive}”"),
        None => String::new(),
    };
    let within = if model.has_groups() {
        " Rows are compared only within a group."
    } else {
        ""
    };
    Some(format!(
        "A positive coefficient means that, with the other features fixed, a larger value points \
         to {meaning}{class}.{within}"
    ))
}

fn plot(fit: &Fit, features: &[usize]) -> Plot {
    let shown = &features[..PLOTTED.min(features.len())];
    let title = if shown.len() < features.len() {
        format!("The {PLOTTED} largest coefficients")
    } else {
        "Coefficients".into()
    };

    let intervals = fit.model.intervals();
    let point = |(place, &feature): (usize, &usize)| {
        let scaled = fit.theta[feature];
        let factor = fit.objective.factors()[feature];
        let [low, high] = match &intervals {
            Some(intervals) => intervals[feature].map(|end| end / factor),
            None => [scaled; 2],
        };
        [scaled, place as f64, low, high]
    };
    let legend = if intervals.is_some() {
        "estimate and 95% interval"
    } else {
        "estimate"
    };
    let names = feature_axis(&fit.model.feature_names(), shown);
    Plot::new(
        title,
        Axis::linear("coefficient of the scaled feature"),
        names,
    )
    .with("", Mark::Guide, zero_line(shown.len()))
    .with_ranges(legend, Mark::Points, shown.iter().enumerate().map(point))
}
