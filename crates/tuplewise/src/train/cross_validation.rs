//! Choosing the penalty by the loss on held-out rows. Each fold fits a pipeline of its own.

use super::options::FitOptions;
use crate::{
    dataset::Dataset,
    error::{Error, Remedy},
    fit::{Monitor, Path},
    objective::{Objective, ObjectiveOptions},
};

/// The penalties are 10^(k/2), for k up to this far from the first. Any farther, the penalty or the
/// loss is lost in the other's rounding.
const FARTHEST_STEP: i32 = 28;
/// A penalty is better only if it gains this share of the tolerance. Less is the fits' own error.
const LEAST_GAIN: f64 = 0.1;
/// A higher penalty must leave the fit this many tolerances to gain. Past that, θ = 0 would soon be
/// certified, and would order no rows.
const LEAST_TRAINING_GAIN: f64 = 10.0;
/// The first penalty must leave an objective of this many tolerances. Under that the training rows
/// are separated, and the held-out loss shows where each fit stopped, and not which way to go.
const LEAST_FIRST_VALUE: f64 = 10.0;
/// The search ends after this many penalties in a row that are no better.
const PATIENCE: usize = 2;
/// Each fold has its own scaled copy of the rows. As many as fit in this are kept from one penalty
/// to the next, and the others are made again, to the same bits. Unit tests keep few.
const KEPT_BYTES: f64 = if cfg!(test) { 2e4 } else { (1 << 30) as f64 };

/// One penalty that cross-validation tried.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Trial {
    /// λ.
    pub l2: f64,
    /// The mean over the folds of the held-out loss.
    pub loss: f64,
}

pub(super) struct ChosenPenalty {
    pub(super) l2: f64,
    pub(super) trials: Vec<Trial>,
}

/// Goes down from the first penalty while that gains. If nothing under it did, goes up while the fits
/// have something left to gain. Each fold starts from its last solution.
pub(super) fn choose(
    data: &Dataset,
    folds: usize,
    options: &FitOptions,
    monitor: &mut Monitor<'_>,
) -> Result<ChosenPenalty, Error> {
    let mut folds = Folds::new(data, folds, options)?;
    let mut trial = |step: i32| {
        let l2 = 10f64.powf(f64::from(step) / 2.0);
        folds.fit(l2, monitor)
    };
    let (start, first) = first_trial(&mut trial, LEAST_FIRST_VALUE * options.tolerance)?;
    let mut trials = vec![first];
    let least_gain = LEAST_GAIN * options.tolerance;
    let lower = |step: i32| Ok(Some(trial(start - step)?.trial));
    let mut best = walk(first, least_gain, lower, &mut trials)?;
    if best == first {
        let higher = |step: i32| {
            let next = trial(start + step)?;
            Ok(
                (next.training_gain > LEAST_TRAINING_GAIN * options.tolerance)
                    .then_some(next.trial),
            )
        };
        best = walk(first, least_gain, higher, &mut trials)?;
    }
    trials.sort_by(|a, b| b.l2.total_cmp(&a.l2));
    Ok(ChosenPenalty {
        l2: best.l2,
        trials,
    })
}

/// The step and the trial of the least penalty from λ = 1 up whose objective is over `least_value`.
/// If there is none, those of λ = 1.
fn first_trial(
    mut trial: impl FnMut(i32) -> Result<Fits, Error>,
    least_value: f64,
) -> Result<(i32, Trial), Error> {
    let at_one = trial(0)?;
    if at_one.training_value <= least_value {
        for step in 1..=FARTHEST_STEP {
            let fits = trial(step)?;
            if fits.training_value > least_value {
                return Ok((step, fits.trial));
            }
        }
    }
    Ok((0, at_one.trial))
}

/// The best of `first` and the penalties 1, 2, … steps from it, each of which is added to `trials`.
/// There are no more once `trial` gives none.
fn walk(
    first: Trial,
    least_gain: f64,
    mut trial: impl FnMut(i32) -> Result<Option<Trial>, Error>,
    trials: &mut Vec<Trial>,
) -> Result<Trial, Error> {
    let mut best = first;
    let mut last = first;
    let mut last_gain = 0.0;
    let mut failures = 0;
    for step in 1..=FARTHEST_STEP {
        let Some(next) = trial(step)? else {
            break;
        };
        trials.push(next);
        let gain = last.loss - next.loss;
        // Far from the best penalty the loss is nearly flat, but each step gains more than the last.
        let is_leaving_a_plateau = best == first && last_gain >= 0.0 && gain > last_gain;
        if next.loss < best.loss - least_gain {
            best = next;
            failures = 0;
        } else if !is_leaving_a_plateau {
            failures += 1;
        }
        if failures == PATIENCE {
            break;
        }
        last = next;
        last_gain = gain;
    }
    Ok(best)
}

/// One fold's rows, after the pipeline that its training rows alone have fitted.
#[derive(Clone)]
struct Parts {
    train: Objective,
    held: Objective,
}

#[derive(Clone, Default)]
struct Fold {
    path: Path,
    kept: Option<Parts>,
}

struct Folds<'a> {
    data: &'a Dataset,
    options: &'a FitOptions,
    /// Those of every fold. They name the kind of scaling, so that λ means the same in each.
    objective: ObjectiveOptions,
    /// For each row, the fold that holds it out.
    membership: Vec<usize>,
    folds: Vec<Fold>,
    kept_bytes: f64,
}

/// What the folds' fits give at one penalty.
#[derive(Debug, PartialEq)]
struct Fits {
    trial: Trial,
    /// The least objective among them.
    training_value: f64,
    /// The least that any of them gained over θ = 0.
    training_gain: f64,
}

impl<'a> Folds<'a> {
    fn new(data: &'a Dataset, count: usize, options: &'a FitOptions) -> Result<Self, Error> {
        let scale = data.encoded.scale(options.objective.scale)?;
        // Another seed than the holdout's, so that the two splits are unrelated.
        let places = data.labels.places(options.seed.wrapping_add(1));
        Ok(Self {
            data,
            options,
            objective: options.objective_at(0.0).with_scale(scale),
            membership: places
                .iter()
                .map(|place| (place * count as f64) as usize)
                .collect(),
            folds: vec![Fold::default(); count],
            kept_bytes: 0.0,
        })
    }

    fn fit(&mut self, l2: f64, monitor: &mut Monitor<'_>) -> Result<Fits, Error> {
        let solving = self.options.for_solving();
        let mut total = 0.0;
        let mut training_value = f64::INFINITY;
        let mut training_gain = f64::INFINITY;
        for fold in 0..self.folds.len() {
            let Some(Parts { train, held }) = self.parts(fold)? else {
                // Without a feature every margin is 0, whatever the penalty.
                total += self.objective.loss.value(0.0);
                continue;
            };
            let train = train.with_l2(l2);
            let (theta, value) = self.folds[fold].path.advance(&train, &solving, monitor)?;
            training_value = training_value.min(value);
            training_gain = training_gain.min(train.gain(value));
            total += held.value(&theta)?;
        }
        let loss = total / self.folds.len() as f64;
        Ok(Fits {
            trial: Trial { l2, loss },
            training_value,
            training_gain,
        })
    }

    fn parts(&mut self, fold: usize) -> Result<Option<Parts>, Error> {
        if let Some(parts) = &self.folds[fold].kept {
            return Ok(Some(parts.clone()));
        }
        let Some(parts) = self.prepare(fold)? else {
            return Ok(None);
        };
        let bytes = parts.train.bytes() + parts.held.bytes();
        if self.kept_bytes + bytes <= KEPT_BYTES {
            self.kept_bytes += bytes;
            self.folds[fold].kept = Some(parts.clone());
        }
        Ok(Some(parts))
    }

    /// `None` if the fold holds out every row that gives a feature.
    fn prepare(&self, fold: usize) -> Result<Option<Parts>, Error> {
        let is_held: Vec<bool> = self.membership.iter().map(|&own| own == fold).collect();
        let (train, held) = match self.data.clone().partition(&is_held) {
            Ok(parts) => parts,
            // The whole's columns have passed every other check.
            Err(Error::Columns { .. }) => return Ok(None),
            Err(Error::NoTuples { .. }) => return Err(self.too_many_folds()),
            Err(other) => return Err(other),
        };
        let train = Objective::new(train, &self.objective)?;
        // A fold that holds out an outlier is scaled without it. The outlier's loss would then
        // outweigh that of all the other rows, and choose the largest λ.
        let held = train.on_clamped_test_data(held)?;
        Ok(Some(Parts { train, held }))
    }

    fn too_many_folds(&self) -> Error {
        let folds = self.folds.len();
        let remedy = Remedy::UseFewerFolds;
        let labels = self.data.describe_labels();
        Error::option(
            "folds",
            format!("{folds} leaves a fold whose labels form no tuple ({labels}); {remedy}"),
        )
    }
}

#[cfg(test)]
mod tests {
    use std::ops::ControlFlow;

    use tuplewise_io::{Column, Table};

    use super::*;
    use crate::{fit::Progress, preprocess::Missing, task::DataOptions, task::Labels};

    const ROWS: usize = 30;
    const FOLDS: usize = 5;

    /// Row 0 has the given number and level. Some other rows lack the number.
    fn data(number: f64, level: &str) -> Dataset {
        let numbers = (1..ROWS).map(|row| {
            if row % 7 == 0 {
                f64::NAN
            } else {
                (row * row % 11) as f64
            }
        });
        let levels = (1..ROWS).map(|row| ["b", "c", "d"][row % 3]);
        let columns = [
            Column::numbers("x", [number].into_iter().chain(numbers)),
            Column::texts("g", [level].into_iter().chain(levels)),
        ];
        let labels = Labels::binary((0..ROWS).map(|row| row % 2 == 0));
        let options = DataOptions::default().with_missing(Missing::Mean);
        Dataset::with_labels(Table::from_columns(columns).unwrap(), labels, &options).unwrap()
    }

    #[test]
    fn a_fold_learns_nothing_from_a_row_that_it_holds_out() {
        let options = FitOptions::default();
        let [plain, outlying] = [data(1.0, "b"), data(1e6, "a")];
        let [plain, outlying] =
            [&plain, &outlying].map(|data| Folds::new(data, FOLDS, &options).unwrap());
        for fold in 0..FOLDS {
            let [a, b] =
                [&plain, &outlying].map(|folds| folds.prepare(fold).unwrap().unwrap().train);
            let [a, b] = [&a, &b].map(|train| &train.data.pipeline);
            let holds_row_0 = plain.membership[0] == fold;
            assert_eq!(a.encoder() == b.encoder(), holds_row_0);
            assert_eq!(a.factors() == b.factors(), holds_row_0);
        }
    }

    #[test]
    fn a_fold_that_is_made_again_gives_the_loss_of_one_that_is_kept() {
        let data = data(1.0, "b");
        let options = FitOptions::default();
        let mut observer = |_: &Progress| ControlFlow::Continue(());
        let mut monitor = Monitor::new(&mut observer);
        let mut keeping = Folds::new(&data, FOLDS, &options).unwrap();
        let mut remaking = Folds::new(&data, FOLDS, &options).unwrap();
        remaking.kept_bytes = KEPT_BYTES;
        for l2 in [1.0, 0.1] {
            let kept = keeping.fit(l2, &mut monitor).unwrap();
            assert_eq!(remaking.fit(l2, &mut monitor).unwrap(), kept);
        }
        let kept = |folds: &Folds<'_>| {
            folds
                .folds
                .iter()
                .filter(|fold| fold.kept.is_some())
                .count()
        };
        assert!((1..FOLDS).contains(&kept(&keeping)) && kept(&remaking) == 0);
    }
}
