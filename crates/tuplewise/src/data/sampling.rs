//! Rows drawn in proportion to their weights, without replacement (Duffield, Lund and Thorup, 2007).

use tuplewise_core::Stream;

/// The places of the positive `weights`, in such a random order, each with its priority.
fn by_priority(weights: &[f64], stream: &mut Stream) -> Vec<(usize, f64)> {
    let prioritised = |(place, weight): (usize, &f64)| (place, weight / (1.0 - stream.unit()));
    let mut all: Vec<(usize, f64)> = weights.iter().enumerate().map(prioritised).collect();
    all.retain(|&(_, priority)| priority > 0.0);
    all.sort_by(|a, b| b.1.total_cmp(&a.1));
    all
}

/// Those places alone.
pub(crate) fn shuffled(
    weights: &[f64],
    stream: &mut Stream,
) -> impl Iterator<Item = usize> + use<> {
    let all = by_priority(weights, stream);
    all.into_iter().map(|(place, _)| place)
}

/// The numbers under `count`, in one fixed random order.
pub(crate) fn scrambled(count: usize) -> Vec<usize> {
    shuffled(&vec![1.0; count], &mut Stream::new(0)).collect()
}

/// Some rows that stand for all of them.
pub(crate) struct Sample {
    /// In the order drawn, so the heavy ones tend to come first.
    pub(crate) rows: Vec<usize>,
    /// For each, the share of the whole weight that it stands for.
    pub(crate) shares: Vec<f64>,
}

impl Sample {
    /// At `most` so many.
    pub(crate) fn draw(weights: &[f64], most: usize, stream: &mut Stream) -> Self {
        let mut all = by_priority(weights, stream);
        let threshold = all.get(most).map_or(0.0, |&(_, priority)| priority);
        all.truncate(most);
        let rows: Vec<usize> = all.into_iter().map(|(row, _)| row).collect();
        let estimates = || rows.iter().map(|&row| weights[row].max(threshold));
        let total: f64 = estimates().sum();
        Self {
            shares: estimates().map(|weight| weight / total).collect(),
            rows,
        }
    }
}
