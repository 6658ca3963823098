//! Which features a learned metric weighs.

use tuplewise::{
    Fit,
    sgd::{symmetric_eigen, unpack_symmetric},
};
use tuplewise_report::{Axis, Mark, Plot, Section, number};

use super::{PLOTTED, feature_axis, on_the_unlisted, zero_line};
use crate::{commands::fit::coefficients::by_size, output::row};

/// The directions whose features are shown: as many as a picture of the data can have.
const LEADING: usize = 3;
/// The features in the plot of one direction.
const CHIEF_FEATURES: usize = 10;
/// Under this share of the whole, a direction's weight or one of its entries is rounding.
const NEGLIGIBLE: f64 = 1e-9;
/// How far the axis of directions reaches beyond the middle of a bar at its end.
const BAR_ROOM: f64 = 0.6;

const ON_WEIGHTS: &str = "A feature's weight is the squared distance between two rows that differ \
    only in that feature, by 1 after scaling. The Euclidean distance gives each a weight of 1. \
    These are the weights of the saved model, so they count only the directions that it keeps.";
const ON_EVIDENCE: &str = "The weights have no standard errors. Where features are collinear, \
    the data settle only their joint weight, so how it is shared among them is no evidence. \
    The fit starts from the Euclidean distance, so a constant feature can keep a trace of weight, \
    which a lower --tolerance shrinks.";
const ON_DIRECTIONS: &str = "A direction is a combination of the scaled features, of length 1, \
    and its weight is an eigenvalue of the metric; --components keeps the heaviest. Features of \
    one sign add up along a direction, and those of opposite signs cancel. Which sign is positive \
    means nothing.";

/// The saved model's metric, on the scaled features.
struct Metric {
    names: Vec<String>,
    /// The heaviest first.
    directions: Vec<Direction>,
    /// The diagonal of the metric's matrix.
    feature_weights: Vec<f64>,
}

/// An eigenvalue of the metric, and its eigenvector.
struct Direction {
    weight: f64,
    /// One for each feature.
    entries: Vec<f64>,
}

pub(super) fn section(fit: &Fit, listed: usize) -> Section {
    let metric = Metric::of(fit);
    let mut plots = vec![metric.feature_plot(), eigenvalue_plot(fit, &metric)];
    let leading = (1..).zip(metric.leading());
    plots.extend(leading.map(|(place, direction)| direction.plot(place, &metric.names)));
    Section::new("The metric")
        .with_text([ON_WEIGHTS, ON_EVIDENCE, ON_DIRECTIONS])
        .with_text(on_the_unlisted(metric.names.len(), listed))
        .with_plots(&plots)
        .with_table(metric.rows(listed))
}

impl Metric {
    /// θ may be on principal components, and has every direction. The model's weights are on the
    /// features, and are cut.
    fn of(fit: &Fit) -> Self {
        let factors = fit.objective.factors();
        let components = fit.model.weights().iter();
        let directions: Vec<Direction> = components
            .map(|component| Direction::of(component, factors))
            .collect();
        let feature_weight = |feature: usize| {
            let part =
                |direction: &Direction| direction.weight * direction.entries[feature].powi(2);
            directions.iter().map(part).sum()
        };
        Self {
            names: fit.model.feature_names(),
            feature_weights: (0..factors.len()).map(feature_weight).collect(),
            directions,
        }
    }

    fn leading(&self) -> impl Iterator<Item = &Direction> {
        let least = NEGLIGIBLE * self.directions[0].weight;
        let first = self.directions.iter().take(LEADING);
        first.filter(move |direction| direction.weight > least)
    }

    fn feature_plot(&self) -> Plot {
        let title = if self.names.len() > PLOTTED {
            format!("The {PLOTTED} heaviest features")
        } else {
            "The weight of each feature".into()
        };
        let axis = Axis::linear("weight of the scaled feature");
        plot_of_largest(title, axis, &self.names, &self.feature_weights, PLOTTED)
    }

    /// A header, then each feature's weight and its entries in the leading directions.
    fn rows(&self, listed: usize) -> Vec<Vec<String>> {
        let mut header = row!["feature", "weight"];
        header.extend((1..=self.leading().count()).map(|place| format!("direction {place}")));
        let mut rows = vec![header];
        for feature in by_size(&self.feature_weights).into_iter().take(listed) {
            let mut cells = row![self.names[feature], number(self.feature_weights[feature])];
            cells.extend(
                self.leading()
                    .map(|direction| number(direction.entries[feature])),
            );
            rows.push(cells);
        }
        rows
    }
}

impl Direction {
    /// From a row of L in the file's units, where the metric is LᵀL. Its rows are orthogonal on
    /// the scaled features.
    fn of(component: &[f64], factors: &[f64]) -> Self {
        let scaled = component.iter().zip(factors);
        let row: Vec<f64> = scaled.map(|(entry, factor)| entry / factor).collect();
        let weight: f64 = row.iter().map(|entry| entry * entry).sum();
        let length = weight.sqrt();
        let share = |&entry: &f64| {
            let is_rounding = entry.abs() <= NEGLIGIBLE * length;
            if is_rounding { 0.0 } else { entry / length }
        };
        let entries = row.iter().map(share).collect();
        Self { weight, entries }
    }

    fn plot(&self, place: usize, names: &[String]) -> Plot {
        let weight = number(self.weight);
        let title = format!("The chief features of direction {place}, whose weight is {weight}");
        let axis = Axis::linear("entry in the direction");
        plot_of_largest(title, axis, names, &self.entries, CHIEF_FEATURES)
    }
}

/// The `most` features whose `values` are largest in size, each with a stem from 0.
fn plot_of_largest(
    title: String,
    axis: Axis,
    names: &[String],
    values: &[f64],
    most: usize,
) -> Plot {
    let mut features = by_size(values);
    features.truncate(most);
    let stem = |(place, &feature): (usize, &usize)| {
        let value = values[feature];
        [value, place as f64, value.min(0.0), value.max(0.0)]
    };
    Plot::new(title, axis, feature_axis(names, &features))
        .with("", Mark::Guide, zero_line(features.len()))
        .with_ranges("", Mark::Points, features.iter().enumerate().map(stem))
}

fn eigenvalue_plot(fit: &Fit, metric: &Metric) -> Plot {
    let weights = all_weights(fit, metric.directions[0].weight);
    let bar = |(weight, place): (&f64, u32)| [f64::from(place), *weight];
    let bars: Vec<[f64; 2]> = weights.iter().zip(1..).map(bar).collect();
    let (kept, cut) = bars.split_at(metric.directions.len());
    let places = Axis::linear("direction").between(1.0 - BAR_ROOM, bars.len() as f64 + BAR_ROOM);
    Plot::new("Eigenvalues of the metric", places, Axis::linear("weight"))
        .with("kept in the model", Mark::Bars, kept.to_vec())
        .with("cut by --components", Mark::Bars, cut.to_vec())
}

/// The weights of the kept directions and of the cut ones, the `heaviest` first. Principal
/// components share one scale, so θ's eigenvalues are these up to one factor.
fn all_weights(fit: &Fit, heaviest: f64) -> Vec<f64> {
    let eigenvalues = symmetric_eigen(&unpack_symmetric(&fit.theta)).eigenvalues;
    let factor = if heaviest > 0.0 {
        heaviest / eigenvalues.max()
    } else {
        0.0
    };
    let mut weights: Vec<f64> = eigenvalues
        .iter()
        .map(|value| factor * value.max(0.0))
        .collect();
    weights.sort_by(|a, b| b.total_cmp(a));
    weights
}
