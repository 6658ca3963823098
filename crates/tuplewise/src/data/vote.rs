//! The accuracy of the nearest neighbours' vote.

use tuplewise_core::DenseRows;

use crate::linalg::{Nearest, search};

const VOTERS: usize = 3;

/// Points, and the class of each.
pub(crate) struct Classified<'a> {
    pub(crate) points: DenseRows<f64>,
    pub(crate) classes: &'a [f64],
}

/// The share of `queries` evenly spaced rows whose class wins among their 3 nearest in
/// `reference`, or else among the other rows.
pub(crate) fn neighbour_accuracy(
    data: &Classified<'_>,
    reference: Option<&Classified<'_>>,
    queries: usize,
) -> f64 {
    let known = reference.unwrap_or(data);
    let query = |k: usize| Nearest::new(k * data.classes.len() / queries, VOTERS);
    let mut nearest: Vec<Nearest> = (0..queries).map(query).collect();
    search(
        &data.points,
        &mut nearest,
        &known.points,
        &Vec::from_iter(0..known.points.rows()),
    );

    let is_right = |nearest: &&Nearest| {
        let votes: Vec<f64> = nearest.rows().map(|row| known.classes[row]).collect();
        winner(&votes) == Some(data.classes[nearest.query])
    };
    nearest.iter().filter(is_right).count() as f64 / queries as f64
}

/// The nearest wins, unless the other two agree.
fn winner(votes: &[f64]) -> Option<f64> {
    match *votes {
        [_, second, third] if second == third => Some(second),
        _ => votes.first().copied(),
    }
}
