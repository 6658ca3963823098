//! The laws of the four samplers.

use std::collections::{BTreeMap, BTreeSet};

use tuplewise_core::{Batches, Error, MAX_BATCH, Product, Sample, Sampler, Stream, TupleSpace};

use crate::{
    all_tuples, follows, is_uniform, pairs,
    spaces::{Minimal, for_all_shapes},
};

fn next(batches: &mut Batches<'_>, arity: usize, stream: &mut Stream) -> Vec<Vec<usize>> {
    // What is already in the buffer must stay.
    let mut rows = vec![usize::MAX; 3];
    batches.append(stream, &mut rows);
    assert_eq!(rows[..3], [usize::MAX; 3]);
    rows[3..].chunks(arity).map(<[usize]>::to_vec).collect()
}

/// How often each batch, as a sorted list of tuples, comes up.
fn law(space: &Product, sampler: Sampler, batch: usize) -> BTreeMap<Vec<Vec<usize>>, usize> {
    let mut batches = Batches::new(space, sampler, batch).unwrap();
    let (mut stream, mut counts) = (Stream::new(0), BTreeMap::new());
    for _ in 0..60_000 {
        let mut tuples = next(&mut batches, space.arity(), &mut stream);
        tuples.sort();
        *counts.entry(tuples).or_insert(0) += 1;
    }
    counts
}

#[test]
fn every_sampler_treats_all_tuples_alike() {
    use Sampler::*;
    for_all_shapes(|shape, seed| {
        let (space, mut stream) = (shape.space(), Stream::new(seed));
        let batch = (space.count() as usize)
            .div_ceil(3)
            .max(3)
            .min(space.count() as usize);
        [Incomplete, Complete, WithoutReplacement, Bernoulli]
            .into_iter()
            .all(|sampler| {
                let mut batches = Batches::new(&space, sampler, batch).unwrap();
                let mut counts =
                    BTreeMap::from_iter(all_tuples(&space).into_iter().map(|t| (t, 0)));
                // One tuple from each batch, so that the counts are multinomial.
                for _ in 0..30 * counts.len() {
                    let tuples = next(&mut batches, space.arity(), &mut stream);
                    assert!(sampler == Bernoulli || tuples.len() as f64 == batches.divisor());
                    assert!(
                        sampler == Incomplete || BTreeSet::from_iter(&tuples).len() == tuples.len()
                    );
                    if let Some(tuple) = tuples.get(stream.below(tuples.len() as u64) as usize) {
                        *counts.get_mut(tuple).unwrap() += 1;
                    }
                }
                is_uniform(&Vec::from_iter(counts.into_values()))
            })
    });
}

#[test]
fn incomplete_batches_are_independent_draws() {
    let law = law(&pairs(2, 2), Sampler::Incomplete, 2);
    let orders: Vec<f64> = law
        .keys()
        .map(|b| if b[0] == b[1] { 1.0 } else { 2.0 })
        .collect();
    assert_eq!(law.len(), 10);
    assert!(follows(&Vec::from_iter(law.into_values()), &orders));
}

#[test]
fn batches_without_replacement_are_uniform_sets() {
    let law = law(&pairs(2, 3), Sampler::WithoutReplacement, 3);
    assert_eq!(law.len(), 20);
    assert!(is_uniform(&Vec::from_iter(law.into_values())));
}

#[test]
fn bernoulli_batches_take_each_tuple_independently() {
    let law = law(&pairs(2, 3), Sampler::Bernoulli, 2);
    let odds: Vec<f64> = law
        .keys()
        .map(|batch| 0.5f64.powi(batch.len() as i32))
        .collect();
    assert_eq!(law.len(), 64);
    assert!(follows(&Vec::from_iter(law.into_values()), &odds));
    assert_eq!(
        Vec::from_iter(self::law(&pairs(2, 3), Sampler::Bernoulli, 6).keys())[0].len(),
        6
    );
}

#[test]
fn bernoulli_sizes_are_poisson_on_a_vast_space() {
    let space = Product::new([Sample::new(0..1_000_000, 5)]).unwrap();
    let mut batches = Batches::new(&space, Sampler::Bernoulli, 1).unwrap();
    let (mut stream, mut counts) = (Stream::new(0), [0; 4]);
    (0..5_000).for_each(|_| counts[next(&mut batches, 5, &mut stream).len().min(3)] += 1);
    assert!(follows(
        &counts,
        &[1.0, 1.0, 0.5, std::f64::consts::E - 2.5]
    ));
}

#[test]
fn complete_batches_are_uniform_subsamples() {
    let space = Product::new([Sample::new(0..4, 2), Sample::new(4..9, 1)]).unwrap();
    let law = law(&space, Sampler::Complete, 10);
    assert_eq!(law.len(), 4 * 10);
    assert!(law.keys().all(|batch| batch.len() == 9));
    assert!(is_uniform(&Vec::from_iter(law.into_values())));
}

#[test]
fn the_complete_sampler_takes_the_largest_subsample_within_the_batch() {
    let (pairs, triplets) = (
        pairs(30, 40),
        Product::new([Sample::new(0..99, 3)]).unwrap(),
    );
    for (space, batch, size, tuples) in [
        (&pairs, 1, 1, 1.0),
        (&pairs, 24, 4, 16.0),
        (&pairs, 25, 5, 25.0),
        (&pairs, 5_000, 30, 900.0),
        (&triplets, 1, 3, 1.0),
        (&triplets, 120, 10, 120.0),
        (&triplets, 455, 15, 455.0),
    ] {
        let batches = Batches::new(space, Sampler::Complete, batch).unwrap();
        assert_eq!(
            (batches.subsample_size(), batches.divisor()),
            (Some(size), tuples)
        );
    }
}

#[test]
fn impossible_batches_are_refused() {
    let error = |space: &dyn TupleSpace, sampler, b| Batches::new(space, sampler, b).unwrap_err();
    for batch in [0, MAX_BATCH + 1] {
        assert!(matches!(
            error(&pairs(2, 3), Sampler::Incomplete, batch),
            Error::OutOfRange { .. }
        ));
    }
    for sampler in [Sampler::WithoutReplacement, Sampler::Bernoulli] {
        assert_eq!(
            error(&pairs(2, 3), sampler, 7),
            Error::BatchTooLarge {
                batch: 7,
                tuples: 6
            }
        );
    }
    let uneven = |first| Product::new([Sample::new(0..first, 1), Sample::new(0..9, 3)]).unwrap();
    let least = 3.0;
    assert_eq!(
        error(&uneven(9), Sampler::Complete, 2),
        Error::BatchTooSmall { batch: 2, least }
    );
    for space in [&uneven(2) as &dyn TupleSpace, &Minimal(pairs(2, 3))] {
        assert!(matches!(
            error(space, Sampler::Complete, 4),
            Error::NoSubsampling { .. }
        ));
    }
}

#[test]
fn every_kind_of_draw_reads_the_same_bits() {
    use rand::Rng;
    let (stream, mut bytes) = (|| Stream::numbered(3, 5), [0; 8]);
    let bits = stream().next_u64();
    stream().fill_bytes(&mut bytes);
    assert_eq!(
        (bytes, stream().next_u32()),
        (bits.to_le_bytes(), (bits >> 32) as u32)
    );
    // The least value is 2^−53, so a logarithm is finite.
    assert_eq!(stream().unit() * 2f64.powi(53), (bits >> 11) as f64 + 1.0);
}
