//! What each of a table's columns adds to a score.

use serde::Serialize;
use tuplewise_io::Row;

use super::{attribution::Attribution, evaluate::LabelledRows, fitted::Model};
use crate::{
    data::{Outcomes, scrambled},
    error::{Error, option_set_to},
    linalg::dot,
    preprocess::Binding,
    task::Output,
};

/// What one column adds to one row's score, beyond what it adds to the mean training row's.
///
/// A row's contributions add up to its score less the mean training score. For a linear score of
/// sparse indices they add up to the score, since an absent one adds nothing.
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

/// A score with bumps takes two of them for each column of a row. So importance is measured on about
/// this many cells, but at least the second number of rows.
const MEASURED_CELLS: usize = 1 << 16;
const FEWEST_MEASURED_ROWS: usize = 256;

#[derive(Debug)]
pub(super) struct Explainer<'a> {
    parts: Parts<'a>,
    /// What each input adds for the mean row. It is empty for a linear score of sparse indices.
    baselines: Vec<f64>,
    /// The rows on which importance is measured, at most.
    measured_rows: usize,
}

#[derive(Debug)]
enum Parts<'a> {
    Linear {
        coefficients: &'a [f64],
        /// For each feature, the input that gives it.
        owners: Vec<usize>,
    },
    Expanded(Attribution<'a>),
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
        let Some((expansion, means)) = model.predictor.expansion().zip(model.predictor.means())
        else {
            return Ok(Self::linear(model));
        };
        let expander = &expansion.expander;
        let affordable = (MEASURED_CELLS / expander.shapes.len()).max(FEWEST_MEASURED_ROWS);
        Ok(Self {
            parts: Parts::Expanded(Attribution::new(expander, coefficients, means)),
            baselines: expansion.baselines.clone(),
            measured_rows: expander.bumps.as_ref().map_or(usize::MAX, |_| affordable),
        })
    }

    fn linear(model: &'a Model) -> Self {
        let coefficients = &model.weights()[0];
        let spans = model.encoder.spans();
        let owners = (0..)
            .zip(&spans)
            .flat_map(|(input, (_, features))| features.clone().map(move |_| input));
        let mut baselines = Vec::new();
        if !model.encoder.is_of_indices() {
            let known = model.predictor.means().map(<[f64]>::to_vec);
            let means = known.unwrap_or_else(|| model.encoder.known_means());
            for (_, features) in &spans {
                baselines.push(dot(
                    &coefficients[features.clone()],
                    &means[features.clone()],
                ));
            }
        }
        Self {
            parts: Parts::Linear {
                coefficients,
                owners: owners.collect(),
            },
            baselines,
            measured_rows: usize::MAX,
        }
    }

    /// Replaces `all` with a row's contributions, in the order of the inputs.
    fn write(&self, binding: &Binding, row: Row<'_>, all: &mut Vec<Contribution>) {
        all.clear();
        let of_baseline = |(input, baseline): (usize, &f64)| Contribution {
            input,
            value: -baseline,
        };
        all.extend(self.baselines.iter().enumerate().map(of_baseline));
        match &self.parts {
            Parts::Linear {
                coefficients,
                owners,
            } => binding.for_each(row, |feature, x| {
                let input = owners[feature];
                let value = x * coefficients[feature];
                if self.baselines.is_empty() {
                    all.extend((value != 0.0).then_some(Contribution { input, value }));
                } else {
                    all[input].value += value;
                }
            }),
            Parts::Expanded(attribution) => {
                let mut cells = vec![0.0; binding.cells];
                binding.write_cells(row, &mut cells);
                for (one, share) in all.iter_mut().zip(attribution.shares(&cells)) {
                    one.value += share;
                }
            }
        }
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

    /// The rows on which importance is measured: all, or a random share of them or of their groups.
    fn measured(&self, outcomes: &Outcomes) -> Vec<usize> {
        let rows = 0..outcomes.len();
        if rows.len() <= self.measured_rows {
            return rows.collect();
        }
        let units = outcomes
            .groups
            .iter()
            .max()
            .map_or(rows.len(), |last| last + 1);
        let taken = (units * self.measured_rows).div_ceil(rows.len());
        let turns = scrambled(units);
        let turn = |row: usize| turns[outcomes.groups.get(row).copied().unwrap_or(row)];
        rows.filter(|&row| turn(row) < taken).collect()
    }

    /// For each of this many `inputs`, the standard deviation of its contribution within the groups.
    pub(super) fn deviations(&self, sample: &LabelledRows<'_>, inputs: usize) -> Vec<f64> {
        let outcomes = &sample.labels.outcomes;
        let mut order = self.measured(outcomes);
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
        let total_weight = order
            .iter()
            .map(|&row| outcomes.weights.of(row))
            .sum::<f64>();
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
