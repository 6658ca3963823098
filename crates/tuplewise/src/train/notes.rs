//! What a user should know of how a fit went, though it is no fault.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashSet};
use tuplewise_core::Batches;

use crate::{
    error::{option_name, option_set_to},
    fit::Solved,
    objective::Objective,
    preprocess::Basis,
};

/// From this share on, repeated rows can flatter a held-out concordance by more than its error.
const MANY_REPEATS: f64 = 0.1;

pub(super) fn on_the_run(objective: &Objective, solved: &Solved) -> impl Iterator<Item = String> {
    let notes = [
        on_the_batch(objective, solved),
        on_standing_still(objective, solved),
        on_no_penalty(objective),
    ];
    notes.into_iter().flatten()
}

/// Bumps can remember a row, and so rank its copy in another fold.
pub(super) fn on_repeated_rows(objective: &Objective) -> Option<String> {
    let cells = objective
        .features()
        .cells()
        .filter(|_| objective.basis() == Basis::Radial)?;
    let bits = |row: usize| Vec::from_iter(cells.row(row).iter().map(|cell| cell.to_bits()));
    let hash = |row: usize| FxBuildHasher.hash_one(bits(row));
    let distinct = FxHashSet::from_iter((0..cells.rows()).map(hash)).len();
    let share = 1.0 - distinct as f64 / cells.rows() as f64;
    (share >= MANY_REPEATS).then(|| {
        format!(
            "{:.0}% of the rows repeat the columns of another, which a radial score can remember, \
             so the held-out figures hold only if new rows repeat these as often; if they are \
             copies, keep one of each, with a {}",
            100.0 * share,
            option_name("weight")
        )
    })
}

/// Whole subsamples form only certain numbers of tuples.
fn on_the_batch(objective: &Objective, solved: &Solved) -> Option<String> {
    let settings = solved.solution.settings.as_ref()?;
    let batches = Batches::new(objective.space(), settings.sampler, settings.batch).ok()?;
    let used = batches.divisor().round();
    (used != settings.batch as f64).then(|| {
        format!(
            "the complete sampler's subsamples form {used} tuples a step, the most that {} allows",
            option_set_to("batch", &settings.batch.to_string())
        )
    })
}

fn on_standing_still(objective: &Objective, solved: &Solved) -> Option<String> {
    let solution = &solved.solution;
    (solution.steps == 0 || solution.theta == objective.start()).then(|| {
        format!(
            "the fit ended where it began, so the model has learned nothing from the labels; the \
             features may say nothing of them, outlying values may hide what they say, or {} or {} \
             may be too large",
            option_name("l2"),
            option_name("tolerance")
        )
    })
}

/// For this many `rows` with unequal weights, which count as so many `effective` ones.
pub(super) fn on_the_weights(rows: usize, effective: f64) -> String {
    format!(
        "standard errors, intervals and cross-validation take the weights for sampling weights, so \
         each row is one observation; the {rows} rows then count as {effective:.0} equal ones. If a \
         weight is a count of independent rows, they make too little of the data"
    )
}

fn on_no_penalty(objective: &Objective) -> Option<String> {
    (objective.l2 == 0.0).then(|| {
        format!(
            "with {} the minimum may not exist, as on separable data, so there is no certificate",
            option_set_to("l2", "0")
        )
    })
}
