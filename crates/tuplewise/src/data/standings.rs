//! How many pairs each row is in, and on which side.

use tuplewise_core::OrderedPairs;

/// By position, the total weight of the partners that a row outranks, and of those that outrank it.
/// Nothing is subtracted, so a light row's keep their digits.
fn partners(pairs: &OrderedPairs) -> Vec<[f64; 2]> {
    let mut partners = vec![[0.0; 2]; pairs.rows().len()];
    for tiers in pairs
        .tiers()
        .chunk_by(|a, b| a.lower.start == b.lower.start)
    {
        // From the top down, each tier adds to the weight that outranks the rows under it.
        let mut above = 0.0;
        for (place, tier) in tiers.iter().enumerate().rev() {
            let [upper, lower] = pairs.side_weights(tier);
            for [outranked, _] in &mut partners[tier.upper.clone()] {
                *outranked = lower;
            }
            above += upper;
            let next_down = place.checked_sub(1).map(|place| &tiers[place]);
            let start = next_down.map_or(tier.lower.start, |next| next.lower.end);
            partners[start..tier.lower.end].fill([0.0, above]);
        }
    }
    partners
}

/// The total weight of the pairs that each position is in.
pub(crate) fn degrees(pairs: &OrderedPairs) -> Vec<f64> {
    let degree =
        |(position, [below, above]): (usize, [f64; 2])| (below + above) * pairs.weight_at(position);
    partners(pairs)
        .into_iter()
        .enumerate()
        .map(degree)
        .collect()
}

/// What the pairs say of each row, whatever the task. It is by row.
pub(crate) struct Standings {
    pub(crate) degrees: Vec<f64>,
    /// The share of its pairs in which it should score higher, less the share of the others.
    pub(crate) leads: Vec<f64>,
}

impl Standings {
    /// The `pairs` must be those of all the rows.
    pub(crate) fn of(pairs: &OrderedPairs) -> Self {
        let mut degrees = vec![0.0; pairs.rows().len()];
        let mut leads = degrees.clone();
        for (position, [below, above]) in partners(pairs).into_iter().enumerate() {
            let row = pairs.rows()[position];
            degrees[row] = (below + above) * pairs.weight_at(position);
            leads[row] = (below - above) / (below + above).max(f64::MIN_POSITIVE);
        }
        Self { degrees, leads }
    }
}
