//! Small tables on which `f64` is at its worst.

use tuplewise::{
    Dataset, FitOptions, Labels, Loss, ObjectiveOptions, Polynomial, Precision, Scale, Task,
    Triplets,
    sgd::{Averaging, Constraint, Stream},
};

use crate::support::normal;

/// Enough for several epochs, which reach the rounding wherever they can.
const BUDGET: u64 = 400_000;
/// One case in this many has rows enough for the grid and the running totals. The sums of the others
/// are enumerated, and cost the oracle far less.
const LARGE_EVERY: u64 = 10;
/// Sparse rows are kept for more features than this.
const SPARSE_FEATURES: usize = 300;

pub(super) struct Case {
    /// The columns that are not zero.
    pub(super) columns: Vec<Vec<f64>>,
    /// One for each row.
    pub(super) weights: Vec<f64>,
    pub(super) data: Dataset,
    pub(super) options: FitOptions,
    pub(super) constraint: Constraint,
}

struct Dice(Stream);

impl Dice {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.0.below(choices.len() as u64) as usize]
    }

    fn one_in(&mut self, count: u64) -> bool {
        self.0.below(count) == 0
    }

    /// Even in its logarithm, between two powers of ten.
    fn power(&mut self, least: f64, most: f64) -> f64 {
        10f64.powf(least + (most - least) * self.0.unit())
    }

    fn normals(&mut self, count: usize) -> Vec<f64> {
        (0..count).map(|_| normal(&mut self.0)).collect()
    }

    /// A column of up to 10^`most` in size, which may carry the `signal` in its last digits.
    fn column(&mut self, signal: &[f64], earlier: Option<&Vec<f64>>, most: f64) -> Vec<f64> {
        let noise = self.normals(signal.len());
        let source = if self.one_in(2) { signal } else { &noise };
        let size = self.power(-most, most);
        let offset = self.pick(&[0.0, 0.0, 1.7, -3.0]) * size * self.power(0.0, 12.0);
        let mut column: Vec<f64> = match (earlier, self.0.below(8)) {
            (Some(earlier), 0..4) => {
                let spread = (earlier[0] - earlier[1]).abs();
                let trace = spread * self.power(-15.0, -4.0);
                let factor = self.pick(&[1.0, 1.0, -1.0, 0.1]);
                let rows = earlier.iter().zip(source);
                rows.map(|(x, s)| factor * x + trace * s).collect()
            }
            (Some(earlier), 4) => earlier.clone(),
            (None, 0..3) => noise.iter().map(|x| x * 10f64.powf(most)).collect(),
            _ => source.iter().map(|x| offset + size * x).collect(),
        };
        if self.one_in(8) {
            column[2] *= self.power(1.0, 6.0);
        }
        column
    }

    fn labels(&mut self, task: Task, signal: &[f64]) -> Labels {
        // Without noise the rows are separable.
        let blur = self.pick(&[0.0, 0.3, 1.0]);
        let noise = self.normals(signal.len());
        let outcomes = signal.iter().zip(noise).map(|(s, n)| s + blur * n);
        let labels = match task {
            Task::Auc => Labels::binary(outcomes.map(|y| y > 0.0)),
            Task::Rank => Labels::grades(outcomes.map(f64::round)).unwrap(),
            Task::Survival => {
                let times = outcomes.map(|y| ((-y).exp(), !self.one_in(3)));
                Labels::survival(times).unwrap()
            }
            _ => return Labels::classes(outcomes.map(|y| y > 0.0)),
        };
        if self.one_in(4) {
            let groups = (0..signal.len()).map(|row| row % 2);
            return labels.with_groups(groups).unwrap();
        }
        labels
    }

    fn options(&mut self, is_metric: bool) -> FitOptions {
        let scales = [Scale::None, Scale::None, Scale::Standard, Scale::MaxAbs];
        let losses = [
            Loss::Logistic,
            Loss::Logistic,
            Loss::Squared,
            Loss::SquaredHinge,
        ];
        let l2 = if self.one_in(2) {
            1e-4
        } else {
            self.power(-20.0, 1.0)
        };
        let mut objective = ObjectiveOptions::default()
            .with_loss(self.pick(&losses))
            .with_scale(self.pick(&scales))
            .with_l2(l2);
        if is_metric {
            objective = objective.with_triplets(self.pick(&[Triplets::Neighbours, Triplets::All]));
        } else if self.one_in(5) {
            objective = objective.with_radius(self.power(-6.0, 3.0));
        } else if self.one_in(8) {
            objective = objective.with_precision(Precision::Single);
        }
        let averaging = self.pick(&[Averaging::Weighted, Averaging::None]);
        let polynomial = self
            .one_in(6)
            .then(|| Polynomial::default().with_averaging(averaging));
        FitOptions::default()
            .with_objective(objective)
            .with_polynomial(polynomial)
            .with_tolerance(self.pick(&[1e-4, 1e-4, 1e-9, 1e-14]))
            .with_max_tuples(if is_metric { BUDGET / 8 } else { BUDGET })
    }
}

impl Case {
    /// `None` if the labels that were drawn form no tuple.
    pub(super) fn draw(seed: u64) -> Option<Self> {
        let mut dice = Dice(Stream::new(seed));
        let task = dice.pick(&[Task::Auc, Task::Rank, Task::Survival, Task::Metric]);
        let is_metric = task == Task::Metric;
        let rows = match is_metric {
            true => dice.pick(&[6, 8]),
            false if dice.one_in(LARGE_EVERY) => 40,
            false => dice.pick(&[5, 8, 12]),
        };
        // A metric squares its columns, and the oracle's cone is for two of them.
        let (features, most) = if is_metric {
            (2, 4.5)
        } else {
            (dice.pick(&[1, 2, 2, 3, 4]), 11.0)
        };

        let signal = dice.normals(rows);
        let mut columns: Vec<Vec<f64>> = Vec::new();
        for _ in 0..features {
            columns.push(dice.column(&signal, columns.last(), most));
        }
        let width = if !is_metric && dice.one_in(10) {
            SPARSE_FEATURES
        } else {
            features
        };
        let mut values = vec![0.0; rows * width];
        for (feature, column) in columns.iter().enumerate() {
            for (row, &value) in column.iter().enumerate() {
                values[row * width + feature] = value;
            }
        }

        let mut labels = dice.labels(task, &signal);
        let mut weights = vec![1.0; rows];
        if !is_metric && dice.one_in(3) {
            let span = dice.pick(&[1.0, 4.0, 29.0]);
            weights.fill_with(|| dice.power(-span, span));
            labels = labels.with_weights(weights.clone()).unwrap();
        }
        let data = Dataset::from_rows(&values, width, labels).ok()?;
        let options = dice.options(is_metric).with_seed(seed);
        let constraint = match options.objective.radius {
            Some(radius) => Constraint::Ball(radius),
            None if is_metric => Constraint::PositiveSemidefinite,
            None => Constraint::None,
        };
        Some(Self {
            columns,
            weights,
            data,
            options,
            constraint,
        })
    }
}
