//! Why a tolerance was missed, and what to do.

use crate::{
    error::Remedy,
    fit::{Ending, Solved},
    objective::Objective,
    preprocess::Scale,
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
        Ending::Steps => Remedy::RaiseSteps.to_string(),
        Ending::Stalled => {
            format!(
                "the sums are not precise enough to go further; {}",
                Remedy::RaiseTolerance
            )
        }
        Ending::Budget => {
            let remedy = after_the_budget(objective, solved);
            format!("the budget of {} tuples ran out; {remedy}", solved.budget)
        }
    };
    Some(format!(
        "the tolerance {tolerance:e} was not reached: {advice}"
    ))
}

fn after_the_budget(objective: &Objective, solved: &Solved) -> String {
    if objective.scale() == Scale::None {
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
