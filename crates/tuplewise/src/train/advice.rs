//! Why a tolerance was missed, and what to do.

use crate::{
    certificate::{Certifier, Culprits},
    error::{Remedy, listed},
    fit::{Ending, Solved},
    objective::Objective,
    preprocess::{Basis, Scale},
    task::MAX_ROWS_FOR_ALL_TRIPLETS,
};

/// `None` if the run did all that was asked of it.
pub(super) fn warning(objective: &Objective, solved: &Solved, tolerance: f64) -> Option<String> {
    let advice = match solved.solution.ending {
        Ending::Certified | Ending::Settled => return None,
        // Without a penalty, a fixed number of steps was never going to be certified.
        Ending::Steps if objective.l2 == 0.0 => return None,
        Ending::Interrupted => "the fit was interrupted, and this is the model so far".into(),
        Ending::Steps | Ending::Budget | Ending::Stalled if !objective.is_exact() => format!(
            "all class triplets of over {MAX_ROWS_FOR_ALL_TRIPLETS} rows can only be sampled, \
             so the objective is an estimate and its bound is loose; {}, or {}",
            Remedy::RaisePenalty,
            Remedy::UseNeighbourTriplets
        ),
        Ending::Steps | Ending::Budget | Ending::Stalled => {
            on_rounding(objective, solved, tolerance)
                .unwrap_or_else(|| on_the_run(objective, solved))
        }
    };
    Some(format!(
        "the tolerance {tolerance:e} was not reached: {advice}"
    ))
}

/// Names the features through which rounding leaves no useful bound, if it does.
fn on_rounding(objective: &Objective, solved: &Solved, tolerance: f64) -> Option<String> {
    // A basis is collinear by design, and a wide metric has too many coefficients to search.
    let has_culprits = objective.basis() == Basis::Linear && objective.centre().is_none();
    let exact = objective
        .exact()
        .filter(|_| has_culprits && objective.l2 > 0.0)?;
    let gradient = exact.gradient(&solved.point);
    let culprits = Certifier::new(exact, &solved.point, &gradient).culprits(tolerance)?;
    let (coordinates, fault, remedy) = match (culprits, objective.scale()) {
        (Culprits::Collinear(which), Scale::None) => {
            (which, "nearly collinear", Remedy::SeparateOrScale)
        }
        (Culprits::Collinear(which), _) => (which, "nearly collinear", Remedy::SeparateOrPenalize),
        (Culprits::Large(which), Scale::None) => (which, "too large", Remedy::Scale),
        // No scaled feature is large, so the penalty or the tolerance is too small.
        (Culprits::Large(_), _) => return None,
    };
    let names = objective.names_of(&coordinates)?;
    Some(format!(
        "rounding leaves no useful bound, since these columns are {fault} for this penalty: {}; \
         {remedy}",
        listed(&names)
    ))
}

fn on_the_run(objective: &Objective, solved: &Solved) -> String {
    match solved.solution.ending {
        Ending::Steps => Remedy::RaiseSteps.to_string(),
        Ending::Budget => {
            let remedy = after_the_budget(objective, solved);
            format!("the budget of {} tuples ran out; {remedy}", solved.budget)
        }
        _ => format!(
            "the sums are not precise enough to go further; {}",
            Remedy::RaiseTolerance
        ),
    }
}

fn after_the_budget(objective: &Objective, solved: &Solved) -> String {
    let is_sgd_on_columns = objective.basis() == Basis::Linear && !solved.took_whole_steps;
    if is_sgd_on_columns && objective.scale() == Scale::None {
        format!(
            "features on unequal scales slow SGD, so {}",
            Remedy::RaiseBudgetOrScale
        )
    } else if solved.solution.settings.is_some() {
        Remedy::RaiseBudgetOrUseAuto.to_string()
    } else {
        Remedy::RaiseBudget.to_string()
    }
}
