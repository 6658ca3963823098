//! Each row's nearest classmates and nearest others: exactly, or in O(n log n) by random splits on
//! large data.

use std::cmp::Ordering;

use tuplewise_core::{DenseRows, Neighbourhood, Stream};

use crate::linalg::{Nearest, dot, minus, search};

const CLASSMATES: usize = 3;
const OTHERS: usize = 10;
/// A row is joined to each of its neighbours.
pub(super) const EDGES_PER_ROW: usize = CLASSMATES + OTHERS;
/// Up to this many rows the search is exact.
const EXACT_ROWS: usize = 20_000;
/// Past it, each of several trees splits the candidates down to leaves of at most this size.
const LEAF: usize = 1024;
const TREES: u64 = 8;
/// So few queries are answered sooner than their candidates are split.
const FEW_QUERIES: usize = 8;

/// For each of `rows`, its nearest classmates and nearest others among them.
pub(super) fn neighbourhoods(
    points: &DenseRows<f64>,
    rows: &[usize],
    class: impl Fn(usize) -> usize + Sync,
) -> Vec<Neighbourhood> {
    let is_exact = rows.len() <= EXACT_ROWS;
    Finder {
        points,
        class,
        is_exact,
    }
    .neighbourhoods(rows)
}

struct Finder<'a, C> {
    points: &'a DenseRows<f64>,
    class: C,
    is_exact: bool,
}

impl<C: Fn(usize) -> usize + Sync> Finder<'_, C> {
    fn neighbourhoods(&self, rows: &[usize]) -> Vec<Neighbourhood> {
        let mut rows = rows.to_vec();
        rows.sort_by_key(|&row| (self.class)(row));
        let queries = |wanted: usize| -> Vec<Nearest> {
            rows.iter().map(|&row| Nearest::new(row, wanted)).collect()
        };
        let mut near = queries(CLASSMATES);
        let mut far = queries(OTHERS);
        if !rows.is_empty() {
            self.by_class(&rows, &mut near, &mut far);
        }
        let neighbourhood = |(near, far): (&Nearest, &Nearest)| {
            Neighbourhood::new(near.query, near.rows().collect(), far.rows().collect())
        };
        near.iter().zip(&far).map(neighbourhood).collect()
    }

    /// `rows` are sorted by class. Each half of the classes is searched from the other half, so
    /// many small classes cost no more than a few large ones.
    fn by_class(&self, rows: &[usize], near: &mut [Nearest], far: &mut [Nearest]) {
        let Some(cut) = self.middle_boundary(rows) else {
            return self.find(near, rows);
        };
        let (left, right) = rows.split_at(cut);
        let (left_near, right_near) = near.split_at_mut(cut);
        let (left_far, right_far) = far.split_at_mut(cut);
        let half = |own, other, near: &mut [Nearest], far: &mut [Nearest]| {
            self.by_class(own, near, far);
            self.find(far, other);
        };
        rayon::join(
            || half(left, right, left_near, left_far),
            || half(right, left, right_near, right_far),
        );
    }

    /// The boundary between two classes that is nearest the middle, unless there is one class.
    fn middle_boundary(&self, rows: &[usize]) -> Option<usize> {
        let middle = (self.class)(rows[rows.len() / 2]);
        let start = rows.partition_point(|&row| (self.class)(row) < middle);
        let end = rows.partition_point(|&row| (self.class)(row) <= middle);
        let cut = if start >= rows.len() - end {
            start
        } else {
            end
        };
        (end - start < rows.len()).then_some(cut)
    }

    fn find(&self, queries: &mut [Nearest], candidates: &[usize]) {
        if self.is_exact || candidates.len() <= LEAF * TREES as usize {
            return search(self.points, queries, self.points, candidates);
        }
        // A tree reorders its queries, and the caller's must stay in their places.
        let mut moved = queries.to_vec();
        for tree in 0..TREES {
            descend(
                self.points,
                &mut moved,
                &mut candidates.to_vec(),
                Stream::numbered(0, tree),
            );
        }
        moved.sort_unstable_by_key(|nearest| nearest.query);
        for nearest in queries {
            let at = moved.partition_point(|moved| moved.query < nearest.query);
            std::mem::swap(nearest, &mut moved[at]);
        }
    }
}

/// A row's place along a line. The row's number breaks ties, so that equal points split evenly.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
struct Place {
    along: f64,
    row: usize,
}

impl Place {
    fn order(&self, other: &Self) -> Ordering {
        self.along
            .total_cmp(&other.along)
            .then(self.row.cmp(&other.row))
    }
}

/// Halves the candidates across the line between two of them, and sends each query to its side.
fn descend(
    points: &DenseRows<f64>,
    queries: &mut [Nearest],
    candidates: &mut [usize],
    mut stream: Stream,
) {
    if candidates.len() <= LEAF || queries.len() <= FEW_QUERIES {
        return search(points, queries, points, candidates);
    }
    let mut random_point =
        || points.row(candidates[stream.below(candidates.len() as u64) as usize]);
    let direction = minus(random_point(), random_point());
    let place = |row: usize| Place {
        along: dot(points.row(row), &direction),
        row,
    };

    let half = candidates.len() / 2;
    let mut places: Vec<Place> = candidates.iter().map(|&row| place(row)).collect();
    let (_, &mut median, _) = places.select_nth_unstable_by(half, Place::order);
    for (candidate, place) in candidates.iter_mut().zip(places) {
        *candidate = place.row;
    }
    let mut below = 0;
    for index in 0..queries.len() {
        if place(queries[index].query) < median {
            queries.swap(below, index);
            below += 1;
        }
    }

    let (low_queries, high_queries) = queries.split_at_mut(below);
    let (low_candidates, high_candidates) = candidates.split_at_mut(half);
    let high_stream = Stream::new(stream.below(u64::MAX));
    rayon::join(
        || descend(points, low_queries, low_candidates, stream),
        || descend(points, high_queries, high_candidates, high_stream),
    );
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::linalg::norm;

    fn cloud(rows: usize) -> (DenseRows<f64>, Vec<usize>) {
        let mut stream = Stream::new(0);
        let values: Vec<f64> = (0..8 * rows).map(|_| stream.unit()).collect();
        (
            DenseRows::from_values(&values, 8).unwrap(),
            (0..rows).collect(),
        )
    }

    #[test]
    fn the_exact_search_agrees_with_sorting_all_distances() {
        let (points, rows) = cloud(700);
        let class = |row: usize| row.isqrt() % 13 + usize::from(row == 0) * 20;
        for Neighbourhood {
            anchor, near, far, ..
        } in neighbourhoods(&points, &rows, class)
        {
            let distance = |row: usize| norm(&minus(points.row(row), points.row(anchor)));
            let mut others: Vec<usize> =
                rows.iter().copied().filter(|&row| row != anchor).collect();
            others.sort_by(|&a, &b| distance(a).total_cmp(&distance(b)));
            let side = |same: bool| {
                others
                    .iter()
                    .copied()
                    .filter(move |&row| (class(row) == class(anchor)) == same)
            };
            assert!(side(true).take(CLASSMATES).eq(near) && side(false).take(OTHERS).eq(far));
        }
    }

    #[test]
    fn the_trees_find_nearly_all_true_neighbours() {
        let (points, rows) = cloud(18_000);
        let [exact, trees] = [true, false].map(|is_exact| {
            let (points, class) = (&points, |row: usize| row % 2);
            Finder {
                points,
                class,
                is_exact,
            }
            .neighbourhoods(&rows)
        });
        let kept = |(a, b): (&Neighbourhood, &Neighbourhood)| {
            a.near
                .iter()
                .chain(&a.far)
                .filter(|row| b.near.contains(row) || b.far.contains(row))
                .count()
        };
        let recall = exact.iter().zip(&trees).map(kept).sum::<usize>() as f64 / (13.0 * 18_000.0);
        assert!(recall > 0.95 && recall < 1.0, "{recall}");
    }
}
