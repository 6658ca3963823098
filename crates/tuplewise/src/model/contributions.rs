//! What each of a table's columns adds to a score.

use serde::Serialize;
use tuplewise_io::Row;

use super::{evaluate::LabelledRows, fitted::Model};
use crate::{
    error::{Error, option_set_to},
    linalg::dot,
    preprocess::Binding,
    task::Output,
};

/// What one column adds to one row's score, beyond what it adds to the mean training row's.
///
/// A row's contributions add up to its score less the mean training score. For sparse indices they
/// add up to the score, since an absent one adds nothing.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Contribution {
    /// The column's place among the model's [inputs](Model::input_names).
    pub input: usize,
    /// The sum over all of its features.
    pub value: f64,
}

/// How much one column moves the scores of some rows.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Importance {
    /// The column, or the sparse index.
    pub column: String,
    /// The standard deviation of its [`Contribution`], within the groups if there are any.
    pub deviation: f64,
}

#[derive(Debug)]
pub(super) struct Explainer<'a> {
    coefficients: &'a [f64],
    /// For each feature, the input that gives it.
    owners: Vec<usize>,
    /// What each input adds for the mean row. It is empty for sparse indices.
    baselines: Vec<f64>,
}

impl<'a> Explainer<'a> {
    pub(super) fn new(model: &'a Model) -> Result<Self, Error> {
        if model.task().output() != Output::Score {
            let metric = option_set_to("task", "metric");
            return Err(Error::option(
                "explain",
                format!("does not apply to {metric}, which has no score"),
            ));
        }
        let coefficients = &model.weights()[0];
        let spans = model.encoder.spans();
        let owners = (0..)
            .zip(&spans)
            .flat_map(|(input, (_, features))| features.clone().map(move |_| input));
        let mut explainer = Self {
            coefficients,
            owners: owners.collect(),
            baselines: Vec::new(),
        };
        if !model.encoder.is_of_indices() {
            let known = model.predictor.means().map(<[f64]>::to_vec);
            let means = known.unwrap_or_else(|| model.encoder.known_means());
            for (_, features) in spans {
                explainer
                    .baselines
                    .push(dot(&coefficients[features.clone()], &means[features]));
            }
        }
        Ok(explainer)
    }

    /// Replaces `all` with a row's contributions, in the order of the inputs.
    fn write(&self, binding: &Binding, row: Row<'_>, all: &mut Vec<Contribution>) {
        all.clear();
        let of_baseline = |(input, baseline): (usize, &f64)| Contribution {
            input,
            value: -baseline,
        };
        all.extend(self.baselines.iter().enumerate().map(of_baseline));
        binding.for_each(row, |feature, x| {
            let input = self.owners[feature];
            let value = x * self.coefficients[feature];
            if self.baselines.is_empty() {
                all.extend((value != 0.0).then_some(Contribution { input, value }));
            } else {
                all[input].value += value;
            }
        });
    }

    /// A row's `count` contributions that are largest in size, the largest first.
    pub(super) fn largest(
        &self,
        binding: &Binding,
        row: Row<'_>,
        count: usize,
    ) -> Vec<Contribution> {
        let mut all = Vec::new();
        self.write(binding, row, &mut all);
        all.sort_by(|a, b| b.value.abs().total_cmp(&a.value.abs()));
        all[..count.min(all.len())].to_vec()
    }

    /// For each of this many `inputs`, the standard deviation of its contribution within the groups.
    pub(super) fn deviations(&self, sample: &LabelledRows<'_>, inputs: usize) -> Vec<f64> {
        let outcomes = &sample.labels.outcomes;
        let mut order: Vec<usize> = (0..outcomes.len()).collect();
        order.sort_by_key(|&row| outcomes.group(row));

        let mut spread = Spread::zero(inputs);
        let mut all = Vec::new();
        for group in order.chunk_by(|&a, &b| outcomes.group(a) == outcomes.group(b)) {
            for &number in group {
                for row in sample.table.iter(number..number + 1) {
                    self.write(&sample.binding, row, &mut all);
                    spread.add(&all, outcomes.weights.of(number));
                }
            }
            spread.close_group();
        }
        let total_weight = outcomes.weights.total(outcomes.len());
        spread
            .squares
            .iter()
            .map(|squares| (squares.max(0.0) / total_weight).sqrt())
            .collect()
    }
}

/// For each input, the sum of the squares of its contributions about their groups' means.
struct Spread {
    squares: Vec<f64>,
    /// The sums over the group that is open, the inputs that have one, and that group's weight.
    sums: Vec<f64>,
    touched: Vec<usize>,
    weight: f64,
}

impl Spread {
    fn zero(inputs: usize) -> Self {
        Self {
            squares: vec![0.0; inputs],
            sums: vec![0.0; inputs],
            touched: Vec::new(),
            weight: 0.0,
        }
    }

    fn add(&mut self, contributions: &[Contribution], weight: f64) {
        for &Contribution { input, value } in contributions.iter().filter(|part| part.value != 0.0)
        {
            if self.sums[input] == 0.0 {
                self.touched.push(input);
            }
            self.sums[input] += weight * value;
            self.squares[input] += weight * value * value;
        }
        self.weight += weight;
    }

    fn close_group(&mut self) {
        for input in self.touched.drain(..) {
            self.squares[input] -= std::mem::take(&mut self.sums[input]).powi(2) / self.weight;
        }
        self.weight = 0.0;
    }
}
