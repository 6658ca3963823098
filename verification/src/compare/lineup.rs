//! Which samplers are compared, and at what cost.

use tuplewise::{Error, Remedy, Sampler};
use tuplewise_core::{Batches, TupleSpace};

/// The samplers that take part, and what a step may cost each.
pub(super) struct Lineup {
    pub(super) samplers: Vec<Sampler>,
    /// The tuples in a step.
    pub(super) cost: usize,
    pub(super) subsample: Option<usize>,
    pub(super) notes: Vec<String>,
}

impl Lineup {
    pub(super) fn new(
        space: &dyn TupleSpace,
        asked_for: Sampler,
        batch: usize,
    ) -> Result<Self, Error> {
        let mut lineup = Self {
            samplers: vec![Sampler::Incomplete],
            cost: batch,
            subsample: None,
            notes: Vec::new(),
        };
        match Batches::new(space, Sampler::Complete, batch) {
            Ok(complete) => {
                lineup.samplers.push(Sampler::Complete);
                lineup.cost = (complete.divisor().round() as usize).max(1);
                lineup.subsample = complete.subsample_size();
            }
            Err(refusal @ tuplewise_core::Error::NoSubsampling { .. }) => {
                lineup.notes.push(no_subsampling_note(&refusal, space));
            }
            Err(error) => return Err(error.into()),
        }
        let cost = lineup.cost;
        if cost != batch {
            lineup.notes.push(format!(
                "the largest complete subsample within {batch} tuples has {cost} on average, so \
                 every sampler gets {cost}"
            ));
        }
        if !matches!(asked_for, Sampler::Incomplete | Sampler::Complete) {
            lineup.samplers.push(asked_for);
        }
        Ok(lineup)
    }
}

/// Of an objective's triplets, only those of neighbours have no subsampling.
fn no_subsampling_note(refusal: &tuplewise_core::Error, space: &dyn TupleSpace) -> String {
    match space.arity() {
        3 => format!("{refusal}; to compare it, {}", Remedy::UseAllTriplets),
        _ => refusal.to_string(),
    }
}
