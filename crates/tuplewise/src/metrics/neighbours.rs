//! The accuracy of the nearest neighbours' vote.

use tuplewise_core::DenseRows;

use crate::{
    neighbours::{Nearest, search},
    numeric::Z_95,
};

/// Points, and the class of each.
type Labelled<'a> = (&'a DenseRows<f64>, &'a [f64]);

/// The share of up to `queries` evenly spaced rows whose class wins among their 3 nearest in
/// `reference`, or else among the other rows. Of three different classes, the nearest wins.
pub(crate) fn neighbour_accuracy(
    data: Labelled<'_>,
    reference: Option<Labelled<'_>>,
    queries: usize,
) -> f64 {
    let ((points, classes), (known, known_classes)) = (data, reference.unwrap_or(data));
    let count = queries.min(classes.len());
    let mut nearest: Vec<Nearest> = (0..count)
        .map(|k| Nearest::new(k * classes.len() / count, 3))
        .collect();
    search(
        points,
        &mut nearest,
        known,
        &(0..known.rows()).collect::<Vec<_>>(),
    );
    let is_right = |nearest: &&Nearest| {
        let vote = |place: usize| nearest.found.get(place).map(|found| known_classes[found.1]);
        Some(classes[nearest.query])
            == if vote(1).is_some() && vote(1) == vote(2) {
                vote(1)
            } else {
                vote(0)
            }
    };
    nearest.iter().filter(is_right).count() as f64 / count as f64
}

/// Wilson's 95% interval for a share of `trials`.
pub(crate) fn wilson_interval(share: f64, trials: usize) -> [f64; 2] {
    let pull = Z_95 * Z_95 / trials as f64;
    let spread = (pull * share * (1.0 - share) + pull * pull / 4.0).sqrt();
    [-spread, spread].map(|side| ((share + pull / 2.0 + side) / (1.0 + pull)).clamp(0.0, 1.0))
}
