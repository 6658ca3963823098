//! The discrete laws of tuple spaces and streams.

use std::collections::{BTreeMap, BTreeSet};

use quickcheck::{Arbitrary, Gen, QuickCheck};
use rand::Rng;
use tuplewise_core::{Error, Product, Sample, Stream, TupleSpace, replicate};

use crate::{all_tuples, is_uniform};

/// The rows and degree of up to three small samples, some of them not consecutive.
#[derive(Clone, Debug)]
pub(crate) struct Shape(pub(crate) Vec<(Vec<usize>, usize)>);

impl Arbitrary for Shape {
    fn arbitrary(g: &mut Gen) -> Self {
        let samples = *g.choose(&[1, 2, 2, 3]).unwrap();
        let sample = |k: usize| {
            let degree = *g.choose(&[1, 1, 2, 3][..5 - samples.max(1)]).unwrap();
            let size = g.choose(&[3, 4, 5]).unwrap() + 3 - samples;
            let gap = *g.choose(&[1, 3]).unwrap();
            ((0..size).map(|i| 100 * k + 1 + gap * i).collect(), degree)
        };
        Self((0..samples).map(sample).collect())
    }
}

impl Shape {
    pub(crate) fn space(&self) -> Product {
        Product::new(self.0.iter().map(|(rows, d)| Sample::new(rows.clone(), *d))).unwrap()
    }

    /// The tuples, listed from bit masks, with none of the library's combinatorics.
    fn by_brute_force(&self) -> BTreeSet<Vec<usize>> {
        self.0
            .iter()
            .fold(BTreeSet::from([vec![]]), |heads, (rows, degree)| {
                let masks =
                    (0u32..1 << rows.len()).filter(|mask| mask.count_ones() == *degree as u32);
                let extend = |head: &Vec<usize>, mask: u32| {
                    let chosen = (0..rows.len())
                        .filter(|i| mask >> i & 1 == 1)
                        .map(|i| rows[i]);
                    head.iter().copied().chain(chosen).collect()
                };
                masks
                    .flat_map(|mask| heads.iter().map(move |head| extend(head, mask)))
                    .collect()
            })
    }
}

pub(crate) fn for_all_shapes(law: fn(Shape, u64) -> bool) {
    QuickCheck::new()
        .rng(Gen::from_size_and_seed(100, 0))
        .tests(40)
        .quickcheck(law);
}

/// A space with only the required methods, which exercises the defaults.
pub(crate) struct Minimal(pub(crate) Product);

impl TupleSpace for Minimal {
    fn arity(&self) -> usize {
        self.0.arity()
    }
    fn count(&self) -> u128 {
        self.0.count()
    }
    fn row_bound(&self) -> usize {
        self.0.row_bound()
    }
    fn nth(&self, index: u128, tuple: &mut [usize]) {
        self.0.nth(index, tuple);
    }
}

#[test]
fn counting_numbering_and_visiting_agree_with_brute_force() {
    for_all_shapes(|shape, _| {
        let (space, expected) = (shape.space(), shape.by_brute_force());
        let visited = all_tuples(&space);
        space.count() == expected.len() as u128
            && space.row_bound() == expected.iter().flatten().max().unwrap() + 1
            && visited == all_tuples(&Minimal(shape.space()))
            && visited.len() == expected.len()
            && BTreeSet::from_iter(visited) == expected
    });
}

#[test]
fn draws_are_uniform_over_the_tuples() {
    for_all_shapes(|shape, seed| {
        [&shape.space() as &dyn TupleSpace, &Minimal(shape.space())]
            .into_iter()
            .all(|space| {
                let mut counts: BTreeMap<_, _> = shape
                    .by_brute_force()
                    .into_iter()
                    .map(|tuple| (tuple, 0))
                    .collect();
                let mut rows = vec![0; 200 * counts.len() * space.arity()];
                space.draw(&mut Stream::new(seed), &mut rows);
                rows.chunks(space.arity())
                    .for_each(|tuple| *counts.get_mut(tuple).unwrap() += 1);
                is_uniform(&Vec::from_iter(counts.into_values()))
            })
    });
}

#[test]
fn the_uniformity_test_rejects_a_cell_that_is_twice_as_likely() {
    let (mut stream, mut counts) = (Stream::new(0), [0; 20]);
    (0..4_000).for_each(|_| counts[stream.below(21) as usize % 20] += 1);
    assert!(!is_uniform(&counts));
}

#[test]
fn counts_and_numbering_pass_64_bits() {
    let n = 5_000_000;
    let space = Product::new([Sample::new(0..n, 3)]).unwrap();
    assert_eq!(
        space.count(),
        (n as u128) * (n as u128 - 1) * (n as u128 - 2) / 6
    );
    assert!(space.count() > u64::MAX.into());
    let mut last = [0; 3];
    space.nth(space.count() - 1, &mut last);
    assert_eq!(last, [n - 3, n - 2, n - 1]);
}

#[test]
fn impossible_spaces_are_refused() {
    let error = |samples: Vec<Sample>| Product::new(samples).unwrap_err();
    assert!(matches!(error(vec![]), Error::OutOfRange { .. }));
    assert!(matches!(
        error(vec![Sample::new(0..3, 0)]),
        Error::OutOfRange { .. }
    ));
    assert_eq!(
        error(vec![Sample::new(0..3, 1), Sample::new(0..1, 2)]),
        Error::SampleTooSmall {
            sample: 1,
            rows: 1,
            degree: 2
        }
    );
    assert_eq!(error(vec![Sample::new(0..1_000, 30)]), Error::TooManyTuples);
    assert_eq!(
        error(vec![Sample::new(0..1_000, 1); 13]),
        Error::TooManyTuples
    );
}

/// At three quarters of the range, a multiply or a remainder without rejection is plainly biased.
#[test]
fn bounded_integers_are_unbiased_where_a_shortcut_is_not() {
    let mut stream = Stream::new(0);
    for bound in [3u128 << 62, 3 << 126, 3 << 70] {
        let (mut residues, mut thirds) = ([0; 3], [0; 3]);
        for _ in 0..30_000 {
            let value = stream.below_wide(bound);
            residues[(value % 3) as usize] += 1;
            thirds[(value / (bound / 3)) as usize] += 1;
        }
        assert!(is_uniform(&residues) && is_uniform(&thirds), "{bound}");
    }
    assert_eq!(stream.below(0), 0);
}

#[test]
fn shuffles_are_uniform() {
    let (mut stream, mut counts) = (Stream::new(0), BTreeMap::new());
    for _ in 0..12_000 {
        let mut items = [0, 1, 2, 3];
        stream.shuffle(&mut items);
        *counts.entry(items).or_insert(0) += 1;
    }
    assert_eq!(counts.len(), 24);
    assert!(is_uniform(&Vec::from_iter(counts.into_values())));
}

#[test]
fn the_first_draws_of_neighbouring_streams_are_independent() {
    for stream in [|i| Stream::numbered(7, i), |i| Stream::numbered(i, 7)] {
        let mut counts = [0; 64];
        for i in 0..20_000 {
            counts[(8 * stream(2 * i).below(8) + stream(2 * i + 1).below(8)) as usize] += 1;
        }
        assert!(is_uniform(&counts));
    }
}

/// A seed must mean the same run in every release.
#[test]
fn streams_are_pinned() {
    let first = [Stream::new(0), Stream::numbered(1, 2)].map(|mut stream| stream.next_u64());
    assert_eq!(first, [9610739244260697782, 11816960873374789978]);
}

#[test]
fn replicates_do_not_depend_on_the_thread_count() {
    let expected: Vec<u64> = (0..100)
        .map(|run| Stream::numbered(3, run).next_u64())
        .collect();
    for threads in [1, 3] {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap();
        let found = pool.install(|| replicate(100, 3, |mut s| Ok::<_, ()>(s.next_u64())));
        assert_eq!(found.unwrap(), expected);
    }
}
