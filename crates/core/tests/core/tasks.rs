//! The spaces of ranking, survival and metric learning against their definitions, and the
//! triplet kernel.

use std::collections::BTreeMap;

use approx::assert_relative_eq;
use nalgebra::DMatrix;
use proptest::prelude::*;
use quickcheck::{Gen, QuickCheck};
use tuplewise_core::*;

use crate::{all_tuples, is_uniform, kernels::any_loss, random_rows, random_vector, seeded};

/// Whether `space` holds just the `expected` tuples, and each sampler is uniform on them with the
/// stated mean count.
fn obeys(space: Result<impl TupleSpace, Error>, mut expected: Vec<Vec<usize>>, seed: u64) -> bool {
    let Ok(space) = space else {
        return expected.is_empty();
    };
    let (mut listed, mut stream) = (all_tuples(&space), Stream::new(seed));
    let mut tuple = vec![0; space.arity()];
    let numbered = (0..space.count()).zip(&listed).all(|(index, listed)| {
        space.nth(index, &mut tuple);
        tuple == *listed
    });
    listed.sort();
    expected.sort();

    let mut counts: BTreeMap<_, usize> = expected.iter().map(|tuple| (&tuple[..], 0)).collect();
    let mut draws = vec![0; 200 * expected.len() * space.arity()];
    space.draw(&mut stream, &mut draws);
    draws
        .chunks(space.arity())
        .for_each(|tuple| *counts.get_mut(tuple).unwrap() += 1);

    numbered
        && listed == expected
        && space.count() == expected.len() as u128
        && space.row_bound() > expected.concat().into_iter().max().unwrap()
        && is_uniform(&counts.into_values().collect::<Vec<_>>())
        && space
            .subsampling()
            .map_or(true, |subsampling| unbiased(subsampling, &expected))
}

/// Over all subsamples of each size, every tuple turns up equally often, and as often as stated.
fn unbiased(subsampling: &dyn Subsampling, tuples: &[Vec<usize>]) -> bool {
    let sizes = subsampling.sample_sizes();
    (1..=*sizes.iter().min().unwrap()).all(|size| {
        let (mut found, mut start) = (Vec::new(), 0);
        let samples = sizes.iter().map(|&n| Sample::new(0..n, size));
        let subsamples = Product::new(samples).unwrap();
        subsamples.for_each(&mut |picks| subsampling.append_within(picks, size, &mut found));
        let mut found: Vec<&[usize]> = found.chunks(tuples[0].len()).collect();
        found.sort();
        let each = found.len() / tuples.len();
        let stated = subsampling.tuples_within(size) * subsamples.count() as f64;
        (found.len() as f64 - stated).abs() < 1e-6
            && tuples.iter().all(|tuple| {
                start += each;
                found[start - each..start]
                    .iter()
                    .all(|found| found == tuple)
            })
    })
}

type Labels = Vec<(u8, u8, bool)>;

fn for_all_labels(law: fn(Labels, u64) -> bool) {
    QuickCheck::new()
        .rng(Gen::from_size_and_seed(11, 0))
        .tests(150)
        .quickcheck(law);
}

fn tuples_where(rows: usize, arity: u32, valid: impl Fn(&[usize]) -> bool) -> Vec<Vec<usize>> {
    let tuple = |code: usize| {
        (0..arity)
            .map(|k| code / rows.pow(k) % rows)
            .collect::<Vec<_>>()
    };
    (0..rows.pow(arity))
        .map(tuple)
        .filter(|tuple| valid(tuple))
        .collect()
}

#[test]
fn graded_pairs_are_those_of_one_group_with_a_higher_first_grade() {
    for_all_labels(|labels, seed| {
        let (grades, groups) = (2 + (seed % 3) as u8, 1 + (seed / 3 % 2) as u8);
        let (grade, group) = (
            |i: usize| labels[i].0 % grades,
            |i: usize| labels[i].1 % groups,
        );
        let standing = |i| Standing::graded(i, grade(i).into()).in_group(group(i).into());
        let valid = |p: &[usize]| group(p[0]) == group(p[1]) && grade(p[0]) > grade(p[1]);
        let space = OrderedPairs::new((0..labels.len()).map(standing));
        obeys(space, tuples_where(labels.len(), 2, valid), seed)
    });
}

#[test]
fn survival_pairs_are_an_event_and_a_row_known_to_outlast_it() {
    for_all_labels(|labels, seed| {
        let (time, event) = (|i: usize| labels[i].0 % 4, |i: usize| labels[i].2);
        let standing = |i| Standing::survival(i, time(i).into(), event(i));
        let valid = |p: &[usize]| {
            event(p[0]) && (time(p[0]) < time(p[1]) || time(p[0]) == time(p[1]) && !event(p[1]))
        };
        let space = OrderedPairs::new((0..labels.len()).map(standing));
        obeys(space, tuples_where(labels.len(), 2, valid), seed)
    });
}

#[test]
fn class_triplets_are_two_classmates_and_another_row() {
    for_all_labels(|labels, seed| {
        let class = |i: usize| usize::from(labels[i].0 % 4);
        let valid =
            |t: &[usize]| t[0] != t[1] && class(t[0]) == class(t[1]) && class(t[0]) != class(t[2]);
        let space = ClassTriplets::new((0..labels.len()).map(|i| (i, class(i))));
        obeys(space, tuples_where(labels.len(), 3, valid), seed)
    });
}

#[test]
fn neighbour_triplets_cross_each_anchors_two_lists() {
    for_all_labels(|labels, seed| {
        let (near, far) = (
            |i: usize| usize::from(labels[i].0 % 3),
            |i: usize| usize::from(labels[i].1 % 4),
        );
        let lists = |i| Neighbourhood::new(i, (0..near(i)).collect(), (7..7 + far(i)).collect());
        let valid = |t: &[usize]| {
            t[0] < labels.len() && t[1] < near(t[0]) && (7..7 + far(t[0])).contains(&t[2])
        };
        let space = NeighbourTriplets::new((0..labels.len()).map(lists).collect());
        obeys(space, tuples_where(12, 3, valid), seed)
    });
}

#[test]
fn the_triplets_of_five_million_rows_are_counted_and_drawn() {
    let space = ClassTriplets::new((0..5_000_000).map(|row| (row, row % 2))).unwrap();
    assert_eq!(space.count(), 5_000_000 * 2_499_999 * 2_500_000);
    let mut triplets = [0; 300];
    space.draw(&mut Stream::new(0), &mut triplets);
    assert!(
        triplets
            .chunks(3)
            .all(|t| t[0] % 2 == t[1] % 2 && t[0] % 2 != t[2] % 2)
    );
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn the_triplet_kernel_is_a_loss_of_two_distances(
        loss in any_loss(), features in 1..9usize, batch in 0..300usize, seed: u64,
    ) {
        let mut stream = Stream::new(seed);
        let rows = random_rows::<f64>(12, features, &mut stream);
        let (kernel, space) = (TripletKernel::new(&rows, loss), ClassTriplets::new((0..12).map(|i| (i, i % 3)))?);
        let theta = random_vector(kernel.dimension(), 1.0, &mut stream);
        let distance = |i: usize, j: usize| {
            let u = DMatrix::from_fn(features, 1, |k, _| rows.row(i)[k] - rows.row(j)[k]);
            u.dot(&(unpack_symmetric(&theta) * &u))
        };
        let expected = loss.value(distance(0, 1) - distance(0, 3));
        assert_relative_eq!(kernel.value(&theta, &[0, 3, 1]), expected, epsilon = 1e-11);

        let mut triplets = vec![0; 3 * batch];
        space.draw(&mut stream, &mut triplets);
        let [tuned, plain] = [&kernel as &dyn Kernel, &Plain(kernel)].map(|kernel| {
            let (mut sum, mut scratch) = (vec![0.0; theta.len()], Vec::new());
            kernel.add_gradients(&theta, &mut Batch::new(&triplets, 3, &mut scratch), 0.01, &mut sum);
            sum
        });
        assert_relative_eq!(&tuned[..], &plain[..], epsilon = 1e-11);
    }

    /// Moreau: the projection P of A is the one with P ⪰ 0, P − A ⪰ 0 and ⟨P, P − A⟩ = 0.
    #[test]
    fn projection_finds_the_nearest_point_of_the_cone(side in 1..9usize, lift in 0.0..4.0, seed: u64) {
        let matrix = unpack_symmetric(&random_vector(side * (side + 1) / 2, 1.0, &mut Stream::new(seed)));
        let matrix = matrix + DMatrix::identity(side, side) * lift;
        let mut packed = pack_symmetric(&matrix);
        assert_relative_eq!(packed.iter().map(|x| x * x).sum::<f64>(), matrix.norm_squared(), epsilon = 1e-11);
        Constraint::PositiveSemidefinite.project(&mut packed);
        let projected = unpack_symmetric(&packed);
        let removed = &projected - matrix;
        prop_assert!(projected.symmetric_eigenvalues().min() > -1e-12);
        prop_assert!(removed.symmetric_eigenvalues().min() > -1e-12);
        prop_assert!(projected.dot(&removed).abs() < 1e-11);
    }
}
