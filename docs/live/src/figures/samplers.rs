//! Which of the example's pairs each sampler draws.

use serde::Serialize;
use tuplewise_core::{Batches, Sampler, Stream};
use tuplewise_report::number;

use crate::{
    Error, Example, Figure,
    control::{Control, Slider, Values},
    example::CLASS_SIZE,
    figure::fill,
};

pub(super) const FIGURE: Figure = Figure {
    name: "samplers",
    controls: || Ok([BATCH, DRAW].map(Control::Slider).into()),
    draw,
};

/// Squares, which the complete sampler can meet exactly.
const BATCH: Slider = Slider::new("batch", "batch B", &[1.0, 4.0, 9.0, 16.0, 25.0, 36.0], 9.0);
const DRAW: Slider = Slider::new(
    "draw",
    "draw",
    &[1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0, 10.0],
    1.0,
);

const SAMPLERS: [(&str, Sampler); 4] = [
    ("incomplete", Sampler::Incomplete),
    ("without replacement", Sampler::WithoutReplacement),
    ("Bernoulli", Sampler::Bernoulli),
    ("complete", Sampler::Complete),
];

/// How often a batch holds each pair: a line for each positive row, and a place for each negative.
type Counts = [[usize; CLASS_SIZE]; CLASS_SIZE];

#[derive(Serialize)]
struct Panel {
    sampler: &'static str,
    counts: Counts,
    pairs: usize,
    rows: usize,
    variance: String,
}

#[derive(Serialize)]
struct Picture {
    panels: Vec<Panel>,
}

fn draw(values: &Values) -> Result<String, Error> {
    let example = Example::new()?;
    let batch = BATCH.read(values)? as usize;
    let seed = DRAW.read(values)? as u64;
    let mut panels = Vec::new();
    for (index, (name, sampler)) in (0..).zip(SAMPLERS) {
        let counts = counts(&example, sampler, batch, Stream::numbered(seed, index))?;
        panels.push(Panel {
            sampler: name,
            counts,
            pairs: counts.as_flattened().iter().sum(),
            rows: rows_touched(&counts),
            variance: number(example.noise(sampler, batch)?.trace()),
        });
    }
    fill(include_str!("samplers.html"), Picture { panels })
}

fn counts(
    example: &Example,
    sampler: Sampler,
    batch: usize,
    mut stream: Stream,
) -> Result<Counts, Error> {
    let mut rows = Vec::new();
    Batches::new(&example.pairs, sampler, batch)?.append(&mut stream, &mut rows);
    let mut counts = Counts::default();
    for &[positive, negative] in rows.as_chunks().0 {
        counts[positive][negative - CLASS_SIZE] += 1;
    }
    Ok(counts)
}

fn rows_touched(counts: &Counts) -> usize {
    let is_used = |&count: &usize| count > 0;
    let positives = counts.iter().filter(|line| line.iter().any(is_used));
    let negatives = (0..CLASS_SIZE).filter(|&place| counts.iter().any(|line| line[place] > 0));
    positives.count() + negatives.count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_complete_sampler_fills_the_square_of_its_rows() {
        let example = Example::new().unwrap();
        let counts = counts(&example, Sampler::Complete, 9, Stream::new(0)).unwrap();
        assert_eq!(
            counts
                .as_flattened()
                .iter()
                .filter(|&&count| count == 1)
                .count(),
            9
        );
        assert_eq!(rows_touched(&counts), 6);
    }
}
