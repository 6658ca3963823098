//! The random order behind a holdout and the folds.

use tuplewise_core::Stream;

/// The stream of a seed that splits the rows.
const SPLIT_STREAM: u64 = u64::MAX;
/// With more strata than this, each is shifted by a phase of its own. Otherwise many small ones,
/// such as continuous grades, would all round the same way.
const UNSHIFTED_STRATA: usize = 2;

/// A place in (0, 1) for each unit, given its stratum. Any interval of places is a random part of
/// the units that keeps each stratum's share.
pub(crate) fn places(strata: &[usize], seed: u64) -> Vec<f64> {
    let stratum_count = strata.iter().max().map_or(0, |last| last + 1);
    let mut members = vec![Vec::new(); stratum_count];
    for (unit, &stratum) in strata.iter().enumerate() {
        members[stratum].push(unit);
    }

    let mut stream = Stream::numbered(seed, SPLIT_STREAM);
    let mut places = vec![0.0; strata.len()];
    for units in &mut members {
        stream.shuffle(units);
        let phase = if stratum_count > UNSHIFTED_STRATA {
            1.0 - stream.unit()
        } else {
            0.5
        };
        for (rank, &unit) in units.iter().enumerate() {
            places[unit] = (rank as f64 + phase) / units.len() as f64;
        }
    }
    places
}
