//! Whether the training concordance flatters the model, and what to do if it does.

use tuplewise_core::Loss;

use crate::{
    error::{Remedy, option_set_to},
    fit::{Ending, Solved},
    inference::{StandardErrors, fall_when_left_out},
    model::Model,
    objective::Objective,
};

/// If the sandwich puts the loss's optimism under this share of the mean loss, and of what the fit
/// has gained, that of the concordance is not worth a pass over the rows.
const NEGLIGIBLE_SHARE: f64 = 0.005;
/// From this on it is large. Rival models of one table seldom differ by as much.
const LARGE: f64 = 0.05;
/// A mean square under this is of residuals that have about half of their digits left.
const LEAST_MEAN_SQUARE: f64 = 1e-16;

/// The concordance of a score that knows nothing. Rows that are left out can seem to do worse, as
/// new ones do not.
const CHANCE: f64 = 0.5;

/// An estimate of how much lower the concordance will be on new rows than the `trained` one.
pub(super) fn optimism(
    objective: &Objective,
    solved: &Solved,
    errors: Option<&StandardErrors>,
    trained: f64,
) -> Option<f64> {
    if !is_near_the_minimum(objective, solved) {
        return None;
    }
    // On separable rows the squared hinge leaves an objective that is nearly all penalty.
    let scale = mean_loss(objective, solved).min(objective.gain(solved.point.value));
    if errors.is_some_and(|errors| errors.loss_optimism < NEGLIGIBLE_SHARE * scale) {
        return None;
    }
    let may_be_hidden = may_be_hidden(objective, solved);
    let (objective, point, derivatives) = match &solved.within {
        Some(within) => (&within.objective, &within.point, &within.derivatives),
        None => (objective, &solved.point, &solved.derivatives),
    };
    let hessian = derivatives.as_ref().map(|at_the_end| &at_the_end.hessian);
    let fall = fall_when_left_out(objective.exact()?, point, hessian)?;
    let fall = fall.min(trained - CHANCE).max(0.0);
    (fall >= LARGE || !may_be_hidden).then_some(fall)
}

/// Whether a squared loss fits the rows so exactly that rounding can hide any overfit. Leaving a row
/// out divides its residual by a share that is then as small.
pub(super) fn may_be_hidden(objective: &Objective, solved: &Solved) -> bool {
    objective.loss != Loss::Logistic && mean_loss(objective, solved) < LEAST_MEAN_SQUARE
}

fn mean_loss(objective: &Objective, solved: &Solved) -> f64 {
    solved.point.value - objective.penalty_at(&solved.point.theta)
}

/// Whether a fit has reached its tolerance, or has surely gained half of all that there was to gain.
/// Leaving out a row is a step from the minimum, and means nothing far from it.
fn is_near_the_minimum(objective: &Objective, solved: &Solved) -> bool {
    let solution = &solved.solution;
    matches!(solution.ending, Ending::Certified | Ending::Settled)
        || solution.certificate.gap() <= objective.gain(solved.point.value)
}

/// `None` unless the optimism is large.
pub(super) fn warning(
    objective: &Objective,
    model: &Model,
    is_cross_validated: bool,
) -> Option<String> {
    let summary = model.summary();
    let optimism = summary.optimism.filter(|&optimism| optimism >= LARGE)?;
    let trained = summary.train.concordance?;
    let advice = if is_cross_validated {
        format!(
            "{} has allowed for that, so judge the model on rows that it has not seen",
            option_set_to("l2", "auto")
        )
    } else {
        Remedy::CrossValidate.to_string()
    };
    let proviso = if objective.space().is_weighted() {
        ". If a weight is a count of independent rows, disregard this"
    } else {
        ""
    };
    Some(format!(
        "the model overfits: its {} is {trained:.2} in training, and is estimated at {:.2} on new \
         rows; {advice}{proviso}",
        model.task().measure_name(),
        trained - optimism
    ))
}
