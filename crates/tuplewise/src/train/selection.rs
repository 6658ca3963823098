//! Choosing the basis and the penalty, on the training rows alone.

use super::{
    candidates::{CHANCE, Candidate, candidates, simplest_good_enough},
    cross_validation::{Search, Trial, search},
    folds::{Fits, Folds, Membership},
    options::FitOptions,
    probabilities::Scored,
};
use crate::{
    data::{Part, degrees, effective_count},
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

/// What is to be fitted, and the evidence for it.
pub(crate) struct Chosen {
    pub(crate) basis: Basis,
    pub(crate) l2: f64,
    /// Those of that basis.
    pub(crate) trials: Vec<Trial>,
    /// From the simplest, if any basis but the linear one was tried on folds.
    pub(crate) candidates: Vec<Candidate>,
    pub(crate) validation: Validation,
}

/// What the folds showed of the candidate that was chosen, if there were candidates.
#[derive(Default)]
pub(crate) struct Validation {
    pub(crate) concordance: Option<f64>,
    /// The rows that they held out, unless the whole table gets another λ than theirs.
    pub(crate) rows: Option<Scored>,
}

/// The rows on which a choice is made.
#[derive(Clone, Copy)]
pub(crate) struct Grounds<'a> {
    pub(crate) data: &'a Dataset,
    /// The training rows, of which those may be a [part](Part), and then that part's share.
    pub(crate) all_rows: usize,
    pub(crate) share: f64,
}

/// The linear basis alone is cheap enough to try on all the rows. The others get a part of them.
pub(super) fn choose(
    data: &Dataset,
    options: &FitOptions,
    monitor: &mut Monitor<'_>,
    notes: &mut Vec<String>,
) -> Result<Chosen, Error> {
    let bases = bases(data.encoded.encoder.cells(), options.objective.basis, notes);
    let is_costly = bases != [Basis::Linear] && has_a_choice(&bases, options);
    let part = if is_costly { part_of(data)? } else { None };
    let grounds = Grounds {
        data: part.as_ref().map_or(data, |(part, _)| part),
        all_rows: data.rows(),
        share: part.as_ref().map_or(1.0, |&(_, share)| share),
    };
    choose_among(&bases, grounds, options, monitor, notes)
}

/// Whether there is anything to cross-validate.
fn has_a_choice(bases: &[Basis], options: &FitOptions) -> bool {
    bases.len() > 1 || matches!(options.objective.l2, Penalty::CrossValidated(_))
}

pub(crate) fn choose_among(
    bases: &[Basis],
    grounds: Grounds<'_>,
    options: &FitOptions,
    monitor: &mut Monitor<'_>,
    notes: &mut Vec<String>,
) -> Result<Chosen, Error> {
    let data = grounds.data;
    let unopposed = |l2: f64, trials: Vec<Trial>| Chosen {
        basis: bases[0],
        l2,
        trials,
        candidates: Vec::new(),
        validation: Validation::default(),
    };
    let mut compare_over = |folds: usize| {
        let membership = affordable_folds(data, folds, options.seed, notes)?;
        compare(data, &membership, options, bases, monitor)
    };
    let mut chosen = match (options.objective.l2, bases) {
        (Penalty::Fixed(l2), [_]) => unopposed(l2, Vec::new()),
        (Penalty::Fixed(_), _) => compare_over(DEFAULT_FOLDS)?,
        (Penalty::CrossValidated(folds), [Basis::Linear]) => {
            let membership = Membership::new(&data.labels, folds, options.seed);
            let found = try_basis(data, &membership, options, bases, 0, monitor)?;
            unopposed(found.best.l2, found.trials)
        }
        (Penalty::CrossValidated(folds), _) => compare_over(folds)?,
    };
    let is_chosen = matches!(options.objective.l2, Penalty::CrossValidated(_));
    if is_chosen && data.rows() < grounds.all_rows {
        chosen.extend(grounds, notes);
    }
    if (chosen.validation.concordance).is_some_and(|held_out| held_out <= CHANCE) {
        notes.push("on held-out training rows the model ranked no better than chance".into());
    }
    Ok(chosen)
}

impl Chosen {
    /// From a part of the rows to all of them. The best λ falls about as their number grows.
    fn extend(&mut self, grounds: Grounds<'_>, notes: &mut Vec<String>) {
        let Grounds {
            data,
            all_rows,
            share,
        } = grounds;
        let part = data.rows();
        notes.push(format!(
            "cross-validation used {part} of the {all_rows} rows, so λ is its choice of {:.1e} times \
             their share of the evidence, {share:.2e}",
            self.l2
        ));
        self.l2 *= share;
        self.validation.rows = None;
    }
}

/// Those that `asked` stands for on this many `columns`, the simplest first.
pub(crate) fn bases(columns: usize, asked: Basis, notes: &mut Vec<String>) -> Vec<Basis> {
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

/// The part of the data, with its share, if they are many and it can be fitted.
fn part_of(data: &Dataset) -> Result<Option<(Dataset, f64)>, Error> {
    let Some(part) = Part::of(&data.labels.outcomes) else {
        return Ok(None);
    };
    let share = part.share;
    match data.clone().into_part(part) {
        Ok(part) => Ok(Some((part, share))),
        // No column gives a feature in those rows.
        Err(Error::Columns { .. }) => Ok(None),
        Err(other) => Err(other),
    }
}
