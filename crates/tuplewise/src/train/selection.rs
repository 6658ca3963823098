//! Choosing the basis and the penalty, on the training rows alone.

use std::borrow::Cow;

use super::{
    candidates::{CHANCE, Candidate, candidates, simplest_good_enough},
    cross_validation::{Search, Trial, search},
    folds::{Fits, Folds, Membership},
    options::FitOptions,
    probabilities::Scored,
};
use crate::{
    data::{degrees, effective_count},
    dataset::Dataset,
    error::{Error, option_name, option_set_to},
    fit::Monitor,
    objective::{DEFAULT_FOLDS, Penalty},
    preprocess::{Basis, MAX_BASIS_COLUMNS},
    task::Labels,
};

/// Folds are fitted until they have held out this many rows in effect, and this many groups. More
/// would not change the choice by enough to repay a wide basis's cost.
const ENOUGH_ROWS: f64 = 3_000.0;
const ENOUGH_GROUPS: f64 = 100.0;
/// For the same reason the choice is made on a part of about this many rows.
const MOST_ROWS: f64 = 65_536.0;
/// Where a class is rare the part is larger, so as to have this many rows in effect.
const FEWEST_IN_EFFECT: f64 = 15_000.0;
/// It is added to the seed, so that the part is unrelated to the holdout and to the folds.
const SEED_OF_THE_PART: u64 = 2;

/// What is to be fitted, and the evidence for it.
pub(super) struct Chosen {
    pub(super) basis: Basis,
    pub(super) l2: f64,
    /// Those of that basis.
    pub(super) trials: Vec<Trial>,
    /// From the simplest, if any basis but the linear one was tried on folds.
    pub(super) candidates: Vec<Candidate>,
    pub(super) validation: Validation,
}

/// What the folds showed of the candidate that was chosen, if there were candidates.
#[derive(Default)]
pub(super) struct Validation {
    pub(super) concordance: Option<f64>,
    /// The rows that they held out, unless the whole table gets another λ than theirs.
    pub(super) rows: Option<Scored>,
}

pub(super) fn choose(
    data: &Dataset,
    options: &FitOptions,
    monitor: &mut Monitor<'_>,
    notes: &mut Vec<String>,
) -> Result<Chosen, Error> {
    let bases = bases(data, options.objective.basis, notes);
    let unopposed = |l2: f64, trials: Vec<Trial>| Chosen {
        basis: bases[0],
        l2,
        trials,
        candidates: Vec::new(),
        validation: Validation::default(),
    };
    let folds = match (options.objective.l2, &bases[..]) {
        (Penalty::Fixed(l2), [_]) => return Ok(unopposed(l2, Vec::new())),
        (Penalty::CrossValidated(folds), [Basis::Linear]) => {
            let membership = Membership::new(&data.labels, folds, options.seed);
            let found = try_basis(data, &membership, options, &bases, 0, monitor)?;
            return Ok(unopposed(found.best.l2, found.trials));
        }
        (Penalty::CrossValidated(folds), _) => folds,
        (Penalty::Fixed(_), _) => DEFAULT_FOLDS,
    };

    let part = affordable_part(data, options.seed)?;
    let membership = affordable_folds(&part, folds, options.seed, notes)?;
    let mut chosen = compare(&part, &membership, options, &bases, monitor)?;
    if part.rows() < data.rows() && matches!(options.objective.l2, Penalty::CrossValidated(_)) {
        chosen.extend(part.rows(), data.rows(), notes);
    }
    if chosen.validation.concordance <= Some(CHANCE) {
        notes.push("on held-out training rows the model ranked no better than chance".into());
    }
    Ok(chosen)
}

impl Chosen {
    /// From a `part` of the rows to `all` of them. The best λ falls about as their number grows.
    fn extend(&mut self, part: usize, all: usize, notes: &mut Vec<String>) {
        notes.push(format!(
            "cross-validation used {part} of the {all} rows, so λ is its choice of {:.1e} times that share",
            self.l2
        ));
        self.l2 *= part as f64 / all as f64;
        self.validation.rows = None;
    }
}

/// Those that `asked` stands for, the simplest first.
fn bases(data: &Dataset, asked: Basis, notes: &mut Vec<String>) -> Vec<Basis> {
    let columns = data.encoded.encoder.cells();
    match asked {
        Basis::Auto if columns > MAX_BASIS_COLUMNS => {
            notes.push(format!(
                "{} takes the linear basis, since the others take up to {MAX_BASIS_COLUMNS} \
                 columns, and there are {columns}",
                option_set_to("basis", "auto")
            ));
            vec![Basis::Linear]
        }
        Basis::Auto => vec![Basis::Linear, Basis::Additive, Basis::Radial],
        one => vec![one],
    }
}

/// The search for the basis at this `place` among the `bases`.
fn try_basis(
    data: &Dataset,
    membership: &Membership,
    options: &FitOptions,
    bases: &[Basis],
    place: usize,
    monitor: &mut Monitor<'_>,
) -> Result<Search, Error> {
    let options = options.for_basis(bases[place]);
    let total: f64 = bases.iter().map(|&basis| cost(basis)).sum();
    let share_before =
        |end: usize| bases[..end].iter().map(|&basis| cost(basis)).sum::<f64>() / total;
    let folds = Folds::new(data, membership, &options)?;
    search(
        folds,
        &options,
        share_before(place)..share_before(place + 1),
        monitor,
    )
}

/// A guess at how long a basis's search takes beside the others'. It only moves a progress bar.
fn cost(basis: Basis) -> f64 {
    match basis {
        Basis::Linear => 1.0,
        Basis::Additive => 3.0,
        Basis::Radial | Basis::Auto => 16.0,
    }
}

fn compare(
    data: &Dataset,
    membership: &Membership,
    options: &FitOptions,
    bases: &[Basis],
    monitor: &mut Monitor<'_>,
) -> Result<Chosen, Error> {
    let try_one = |place: usize| try_basis(data, membership, options, bases, place, monitor);
    let mut searches: Vec<Search> = (0..bases.len()).map(try_one).collect::<Result<_, _>>()?;
    let fits: Vec<&Fits> = searches.iter().map(|search| &search.best).collect();
    let labels_of = |fold: usize| data.labels.select(&membership.held_rows(fold));
    let candidates = candidates(bases, &fits, labels_of)?;

    let place = simplest_good_enough(&candidates);
    let Search { best, trials } = searches.swap_remove(place);
    Ok(Chosen {
        basis: bases[place],
        l2: best.l2,
        trials,
        validation: Validation {
            concordance: Some(candidates[place].concordance),
            rows: pooled(&best, membership, &data.labels),
        },
        candidates,
    })
}

/// The rows that all the folds held out, if any.
fn pooled(fits: &Fits, membership: &Membership, labels: &Labels) -> Option<Scored> {
    let folds = || fits.held_out.iter();
    let rows = Vec::from_iter(folds().flat_map(|held| membership.held_rows(held.fold)));
    (!rows.is_empty()).then(|| Scored {
        scores: folds().flat_map(|held| &held.scores).copied().collect(),
        outcomes: labels.select(&rows).outcomes,
    })
}

/// The `wanted` number of folds or, if the labels cannot fill so many, the most that they can.
fn affordable_folds(
    data: &Dataset,
    wanted: usize,
    seed: u64,
    notes: &mut Vec<String>,
) -> Result<Membership, Error> {
    let labels = &data.labels;
    let mut all = (2..=wanted)
        .rev()
        .map(|count| Membership::new(labels, count, seed));
    let Some(mut membership) = all.find(|one| one.has_pairs_in_each(labels)) else {
        let problem = format!(
            "needs cross-validation, and the labels cannot fill two folds ({}); name one basis, and \
             give {} a number",
            data.describe_labels(),
            option_name("l2")
        );
        return Err(Error::option("basis", problem));
    };
    let count = membership.count;
    if count < wanted {
        notes.push(format!(
            "the labels can fill only {count} folds, so cross-validation used those"
        ));
    }
    let mut share = ENOUGH_ROWS / rows_in_effect(labels)?;
    if labels.outcomes.has_groups() {
        share = share.max(ENOUGH_GROUPS / labels.group_count() as f64);
    }
    membership.used = ((share * count as f64).ceil() as usize).clamp(1, count);
    Ok(membership)
}

/// As many equal rows as would measure a concordance as well. Of a rare class, each counts for four.
fn rows_in_effect(labels: &Labels) -> Result<f64, Error> {
    let pairs = labels.outcomes.pairs(0..labels.len())?;
    Ok(effective_count(degrees(&pairs).into_iter()))
}

/// The data or, if they are many, a random part of them.
fn affordable_part(data: &Dataset, seed: u64) -> Result<Cow<'_, Dataset>, Error> {
    let by_cost = MOST_ROWS / data.rows() as f64;
    let share = by_cost.max(FEWEST_IN_EFFECT / rows_in_effect(&data.labels)?);
    let places = data.labels.places(seed.wrapping_add(SEED_OF_THE_PART));
    let is_left_out: Vec<bool> = places.iter().map(|&place| place > share).collect();
    if !is_left_out.contains(&true) {
        return Ok(Cow::Borrowed(data));
    }
    match data.clone().partition(&is_left_out) {
        Ok((part, _)) => Ok(Cow::Owned(part)),
        // A few large groups cannot be shared out so.
        Err(Error::NoTuples { .. } | Error::Columns { .. }) => Ok(Cow::Borrowed(data)),
        Err(other) => Err(other),
    }
}
