//! Nearest neighbours: exact by matrix products, or in O(n log n) by random splits on large data.

use rayon::prelude::*;
use tuplewise_core::{DenseRows, Neighbourhood, Stream};

use crate::{
    features::gather,
    numeric::{dot, plus, vectorized},
};

const CLASSMATES: usize = 3;
const OTHERS: usize = 10;
/// Up to this many rows the search is exact.
const EXACT_ROWS: usize = 20_000;
/// Past it, each of several trees splits the candidates down to leaves of at most this size.
const LEAF: usize = 1024;
const TREES: u64 = 8;

/// The nearest candidates so far, as (squared distance, row), the nearest first.
#[derive(Clone, Debug)]
pub(crate) struct Nearest {
    pub(crate) query: usize,
    pub(crate) found: Vec<(f64, usize)>,
    wanted: usize,
}

impl Nearest {
    pub(crate) fn new(query: usize, wanted: usize) -> Self {
        Self {
            query,
            found: Vec::with_capacity(wanted + 1),
            wanted,
        }
    }

    fn limit(&self) -> f64 {
        self.found
            .get(self.wanted - 1)
            .map_or(f64::INFINITY, |last| last.0)
    }

    fn offer(&mut self, distance: f64, row: usize) {
        if self.found.iter().all(|known| known.1 != row) {
            self.found.insert(
                self.found.partition_point(|known| known.0 <= distance),
                (distance, row),
            );
            self.found.truncate(self.wanted);
        }
    }
}

/// Offers every candidate to every query. A row is not its own neighbour.
pub(crate) fn search(
    from: &DenseRows<f64>,
    queries: &mut [Nearest],
    among: &DenseRows<f64>,
    candidates: &[usize],
) {
    let same_rows = std::ptr::eq(from, among);
    for candidates in candidates.chunks(512) {
        let block = gather(among, candidates).transpose() * -2.0;
        let norms: Vec<f64> = candidates
            .iter()
            .map(|&row| dot(among.row(row), among.row(row)))
            .collect();
        queries.par_chunks_mut(64).for_each(|queries| {
            let rows: Vec<usize> = queries.iter().map(|nearest| nearest.query).collect();
            let products = &block * gather(from, &rows);
            vectorized!(for (nearest, products) in queries
                .iter_mut()
                .zip(products.as_slice().chunks_exact(norms.len()))
            {
                let own = dot(from.row(nearest.query), from.row(nearest.query));
                let mut limit = nearest.limit() - own;
                for ((products, norms), rows) in products
                    .chunks(16)
                    .zip(norms.chunks(16))
                    .zip(candidates.chunks(16))
                {
                    if products
                        .iter()
                        .zip(norms)
                        .fold(false, |any, (p, n)| any | (p + n < limit))
                    {
                        for ((product, norm), &row) in products.iter().zip(norms).zip(rows) {
                            if product + norm < limit && !(same_rows && row == nearest.query) {
                                nearest.offer(product + norm + own, row);
                                limit = nearest.limit() - own;
                            }
                        }
                    }
                }
            });
        });
    }
}

/// Halves the candidates across the line between two of them, and sends each query to its side.
fn descend(
    points: &DenseRows<f64>,
    queries: &mut [Nearest],
    candidates: &mut [usize],
    mut stream: Stream,
) {
    if candidates.len() <= LEAF || queries.len() <= 8 {
        return search(points, queries, points, candidates);
    }
    let [a, b] =
        [(); 2].map(|()| points.row(candidates[stream.below(candidates.len() as u64) as usize]));
    let direction = plus(a, -1.0, b);
    // The row number breaks ties, so that equal points still split evenly.
    let key = |row: usize| (dot(points.row(row), &direction), row);
    let mut keys: Vec<_> = candidates.iter().map(|&row| key(row)).collect();
    let half = keys.len() / 2;
    let cut = *keys
        .select_nth_unstable_by(half, |x, y| x.0.total_cmp(&y.0).then(x.1.cmp(&y.1)))
        .1;
    candidates
        .iter_mut()
        .zip(keys)
        .for_each(|(row, key)| *row = key.1);
    let mut below = 0;
    for index in 0..queries.len() {
        if key(queries[index].query) < cut {
            queries.swap(below, index);
            below += 1;
        }
    }
    let ((low, high), (left, right)) = (queries.split_at_mut(below), candidates.split_at_mut(half));
    let other = Stream::new(stream.below(u64::MAX));
    rayon::join(
        || descend(points, low, left, stream),
        || descend(points, high, right, other),
    );
}

struct Finder<'a> {
    points: &'a DenseRows<f64>,
    exact: bool,
}

impl Finder<'_> {
    fn find(&self, queries: &mut [Nearest], candidates: &[usize]) {
        if self.exact || candidates.len() <= LEAF * TREES as usize {
            return search(self.points, queries, self.points, candidates);
        }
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
            nearest.found = std::mem::take(&mut moved[at].found);
        }
    }

    /// `rows` are sorted by class. Each half of the classes is searched from the other half, so
    /// many small classes cost no more than a few large ones.
    fn by_class(
        &self,
        rows: &[usize],
        class: &(impl Fn(usize) -> usize + Sync),
        near: &mut [Nearest],
        far: &mut [Nearest],
    ) {
        let middle = class(rows[rows.len() / 2]);
        let [start, end] =
            [middle, middle + 1].map(|bound| rows.partition_point(|&row| class(row) < bound));
        if (start, end) == (0, rows.len()) {
            return self.find(near, rows);
        }
        let cut = if start >= rows.len() - end {
            start
        } else {
            end
        };
        let ((left, right), near, far) = (
            rows.split_at(cut),
            near.split_at_mut(cut),
            far.split_at_mut(cut),
        );
        let side = |own, other, near: &mut [Nearest], far: &mut [Nearest]| {
            self.by_class(own, class, near, far);
            self.find(far, other);
        };
        rayon::join(
            || side(left, right, near.0, far.0),
            || side(right, left, near.1, far.1),
        );
    }
}

/// For each of `rows`, its nearest classmates and nearest others among them.
pub(crate) fn neighbourhoods(
    points: &DenseRows<f64>,
    rows: &[usize],
    class: impl Fn(usize) -> usize + Sync,
) -> Vec<Neighbourhood> {
    find_neighbourhoods(
        &Finder {
            points,
            exact: rows.len() <= EXACT_ROWS,
        },
        rows,
        class,
    )
}

fn find_neighbourhoods(
    finder: &Finder<'_>,
    rows: &[usize],
    class: impl Fn(usize) -> usize + Sync,
) -> Vec<Neighbourhood> {
    let mut rows = rows.to_vec();
    rows.sort_by_key(|&row| class(row));
    let [mut near, mut far] = [CLASSMATES, OTHERS].map(|wanted| {
        rows.iter()
            .map(|&row| Nearest::new(row, wanted))
            .collect::<Vec<_>>()
    });
    if !rows.is_empty() {
        finder.by_class(&rows, &class, &mut near, &mut far);
    }
    let list = |nearest: &Nearest| nearest.found.iter().map(|found| found.1).collect();
    near.iter()
        .zip(&far)
        .map(|(near, far)| Neighbourhood::new(near.query, list(near), list(far)))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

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
            let distance =
                |row: usize| crate::numeric::norm(&plus(points.row(row), -1.0, points.row(anchor)));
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
        let [exact, trees] = [true, false].map(|exact| {
            find_neighbourhoods(
                &Finder {
                    points: &points,
                    exact,
                },
                &rows,
                |row| row % 2,
            )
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
