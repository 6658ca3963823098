//! The library, through its public interface.

mod error_bars;
mod fitting;
mod inputs;
mod metrics;
mod model_files;

use proptest::test_runner::{Config, RngSeed};
use rand::RngExt;
use rand_distr::StandardNormal;
use tuplewise::{
    DataOptions, Dataset, Error, Fit, FitOptions, Labels, ReadOptions, Table, sgd::Stream,
};

fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(0),
        failure_persistence: None,
        ..Config::default()
    }
}

fn table(text: &str) -> Table {
    Table::from_reader("file", text.as_bytes(), &ReadOptions::default()).unwrap()
}

/// Default options, changed.
fn with<T: Default>(change: impl FnOnce(&mut T)) -> T {
    let mut options = T::default();
    change(&mut options);
    options
}

fn train(text: &str, options: &DataOptions) -> Result<Fit, Error> {
    tuplewise::fit(Dataset::new(table(text), options)?, &FitOptions::default())
}

fn example(name: &str) -> String {
    std::fs::read_to_string(format!(
        "{}/../../docs/data/{name}",
        env!("CARGO_MANIFEST_DIR")
    ))
    .unwrap()
}

/// Normal features, and labels from the first one plus noise.
fn simulated(
    rows: usize,
    features: usize,
    seed: u64,
    labels: impl Fn(Vec<f64>) -> Labels,
) -> Dataset {
    let mut stream = Stream::new(seed);
    let values: Vec<f64> = (0..rows * features)
        .map(|_| stream.sample(StandardNormal))
        .collect();
    let signal = values
        .chunks(features)
        .map(|x| x[0] + stream.sample::<f64, _>(StandardNormal))
        .collect();
    Dataset::with_labels(
        Table::from_rows(&values, features, None).unwrap(),
        labels(signal),
        &DataOptions::default(),
    )
    .unwrap()
}

fn binary(signal: Vec<f64>) -> Labels {
    Labels::binary(signal.iter().map(|&s| s > 0.0))
}
