//! The folds of cross-validation, for one basis. Each fits a pipeline of its own.

use super::options::FitOptions;
use crate::{
    dataset::Dataset,
    error::{Error, Remedy},
    fit::{Monitor, Path},
    metrics::concordance,
    objective::{Objective, ObjectiveOptions, Point},
    task::{Labels, Output},
};

/// Each fold has its own scaled copy of the rows. As many as fit in this are kept from one penalty
/// to the next, and the others are made again, to the same bits. Unit tests keep few.
const KEPT_BYTES: f64 = if cfg!(test) { 2e4 } else { (1 << 30) as f64 };

/// Which rows each fold holds out.
pub(super) struct Membership {
    /// For each row, its fold.
    of_row: Vec<usize>,
    pub(super) count: usize,
    /// The first so many are fitted.
    pub(super) used: usize,
}

impl Membership {
    pub(super) fn new(labels: &Labels, count: usize, seed: u64) -> Self {
        // Another seed than the holdout's, so that the two splits are unrelated.
        let places = labels.places(seed.wrapping_add(1));
        let fold = |place: &f64| (place * count as f64) as usize;
        Self {
            of_row: places.iter().map(fold).collect(),
            count,
            used: count,
        }
    }

    /// The rows that a `fold` holds out.
    pub(super) fn held_rows(&self, fold: usize) -> Vec<usize> {
        let rows = 0..self.of_row.len();
        rows.filter(|&row| self.of_row[row] == fold).collect()
    }

    /// Whether the rows of every fold form a pair.
    pub(super) fn has_pairs_in_each(&self, labels: &Labels) -> bool {
        let has_pairs = |rows: Vec<usize>| labels.select(&rows).outcomes.has_pair();
        (0..self.count)
            .map(|fold| self.held_rows(fold))
            .all(has_pairs)
    }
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

pub(super) struct Folds<'a> {
    data: &'a Dataset,
    membership: &'a Membership,
    options: &'a FitOptions,
    /// Those of every fold. They name the kind of scaling, so that λ means the same in each.
    objective: ObjectiveOptions,
    folds: Vec<Fold>,
    kept_bytes: f64,
}

/// The scores of the rows that one fold holds out.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct HeldOut {
    pub(super) fold: usize,
    pub(super) scores: Vec<f64>,
    pub(super) concordance: f64,
}

impl HeldOut {
    fn of(fold: usize, held: &Objective, point: &Point) -> Result<Self, Error> {
        let scores = held.require_exact()?.sums.in_row_order(&point.scores);
        Ok(Self {
            fold,
            concordance: concordance(&held.data.labels, &scores)?,
            scores,
        })
    }
}

/// What the folds' fits give at one penalty.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Fits {
    pub(super) l2: f64,
    /// The mean over the folds of the held-out loss.
    pub(super) loss: f64,
    /// For a score, those of the folds that have a feature.
    pub(super) held_out: Vec<HeldOut>,
    /// The least objective among them.
    pub(super) training_value: f64,
    /// The least that any of them gained over θ = 0.
    pub(super) training_gain: f64,
}

impl Fits {
    /// The mean over the folds, for a score.
    pub(super) fn concordance(&self) -> Option<f64> {
        let total: f64 = self.held_out.iter().map(|fold| fold.concordance).sum();
        (!self.held_out.is_empty()).then(|| total / self.held_out.len() as f64)
    }
}

impl<'a> Folds<'a> {
    pub(super) fn new(
        data: &'a Dataset,
        membership: &'a Membership,
        options: &'a FitOptions,
    ) -> Result<Self, Error> {
        let objective = options.objective_at(0.0);
        Ok(Self {
            data,
            membership,
            options,
            objective: objective.clone().with_scale(objective.scale_for(data)?),
            folds: vec![Fold::default(); membership.used],
            kept_bytes: 0.0,
        })
    }

    pub(super) fn fit(&mut self, l2: f64, monitor: &mut Monitor<'_>) -> Result<Fits, Error> {
        let solving = self.options.for_solving();
        let mut fits = Fits {
            l2,
            loss: 0.0,
            held_out: Vec::new(),
            training_value: f64::INFINITY,
            training_gain: f64::INFINITY,
        };
        for fold in 0..self.folds.len() {
            let Some(Parts { train, held }) = self.parts(fold)? else {
                // Without a feature every margin is 0, whatever the penalty.
                fits.loss += self.objective.loss.value(0.0);
                continue;
            };
            let train = train.with_l2(l2);
            let (theta, value) = self.folds[fold].path.advance(&train, &solving, monitor)?;
            fits.training_value = fits.training_value.min(value);
            fits.training_gain = fits.training_gain.min(train.gain(value));
            let point = held.checked_point(&theta)?;
            fits.loss += point.value;
            if self.data.task().output() == Output::Score {
                fits.held_out.push(HeldOut::of(fold, &held, &point)?);
            }
        }
        fits.loss /= self.folds.len() as f64;
        Ok(fits)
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
        let is_held: Vec<bool> = self
            .membership
            .of_row
            .iter()
            .map(|&own| own == fold)
            .collect();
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
        let folds = self.membership.count;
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
    use crate::{fit::Progress, preprocess::Missing, task::DataOptions};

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
        let membership = Membership::new(&plain.labels, FOLDS, 0);
        let [plain, outlying] =
            [&plain, &outlying].map(|data| Folds::new(data, &membership, &options).unwrap());
        for fold in 0..FOLDS {
            let [a, b] =
                [&plain, &outlying].map(|folds| folds.prepare(fold).unwrap().unwrap().train);
            let [a, b] = [&a, &b].map(|train| &train.data.pipeline);
            let holds_row_0 = membership.of_row[0] == fold;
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
        let membership = Membership::new(&data.labels, FOLDS, 0);
        let mut keeping = Folds::new(&data, &membership, &options).unwrap();
        let mut remaking = Folds::new(&data, &membership, &options).unwrap();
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
