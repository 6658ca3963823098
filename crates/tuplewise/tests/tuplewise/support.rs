//! The data sets and the assertions that the tests share.

use proptest::test_runner::{Config, RngSeed};
use rand::RngExt;
use rand_distr::StandardNormal;
use tuplewise::{
    DataOptions, Dataset, Error, Fit, FitOptions, Labels, ReadOptions, Table, Task, sgd::Stream,
};

pub(crate) fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(0),
        failure_persistence: None,
        ..Config::default()
    }
}

pub(crate) fn table(text: &str) -> Table {
    Table::from_reader("file", text.as_bytes(), &ReadOptions::default()).unwrap()
}

pub(crate) fn train(text: &str, options: &DataOptions) -> Result<Fit, Error> {
    tuplewise::fit(Dataset::new(table(text), options)?, &FitOptions::default())
}

/// The weights of the score that the default fit gives.
pub(crate) fn weights(text: &str, options: &DataOptions) -> Vec<f64> {
    train(text, options).unwrap().model.weights()[0].clone()
}

/// The result is an error whose message has each of `parts`, and names no flag.
#[track_caller]
pub(crate) fn refused<T: std::fmt::Debug>(result: Result<T, Error>, parts: &[&str]) {
    let message = result.unwrap_err().to_string();
    assert!(parts.iter().all(|part| message.contains(part)), "{message}");
    assert!(!message.contains("--"), "{message}");
}

pub(crate) fn example(name: &str) -> Table {
    let path = format!("{}/../../docs/data/{name}", env!("CARGO_MANIFEST_DIR"));
    table(&std::fs::read_to_string(path).unwrap())
}

/// The least objective on [`cancer`], by brute force over its 75,684 pairs in a separate program.
pub(crate) const CANCER_MINIMUM: f64 = 0.0058492653;

pub(crate) fn cancer() -> Dataset {
    let options = DataOptions::labelled("diagnosis");
    Dataset::new(example("breast-cancer.csv"), &options).unwrap()
}

pub(crate) fn wine(task: Task) -> Dataset {
    let options = DataOptions::labelled("cultivar").with_task(task);
    Dataset::new(example("wine.csv"), &options).unwrap()
}

pub(crate) fn normal(stream: &mut Stream) -> f64 {
    stream.sample(StandardNormal)
}

/// Normal features, and labels from the first one plus noise.
pub(crate) fn simulated(
    rows: usize,
    features: usize,
    seed: u64,
    labels: impl Fn(Vec<f64>) -> Labels,
) -> Dataset {
    let mut stream = Stream::new(seed);
    let values: Vec<f64> = (0..rows * features).map(|_| normal(&mut stream)).collect();
    let signal = values
        .chunks(features)
        .map(|row| row[0] + normal(&mut stream))
        .collect();
    Dataset::from_rows(&values, features, labels(signal)).unwrap()
}

pub(crate) fn binary(signal: Vec<f64>) -> Labels {
    Labels::binary(signal.iter().map(|&s| s > 0.0))
}

pub(crate) fn two_classes(signal: Vec<f64>) -> Labels {
    Labels::classes(signal.iter().map(|&s| s > 0.0))
}

const X: [f64; 8] = [0.5, 1.0, 2.0, 1.5, 3.0, 2.5, 0.2, 4.0];
const Z: [f64; 8] = [3.0, 1.0, 4.0, 1.0, 5.0, 9.0, 2.0, 6.0];
const CLASS: [usize; 8] = [0, 0, 0, 1, 1, 0, 0, 1];

/// Eight rows under `header`, each from its number, x, z and class.
pub(crate) fn rows(header: &str, row: impl Fn(usize, f64, f64, usize) -> String) -> String {
    (0..8).fold(header.to_owned(), |text, k| {
        text + &row(k, X[k], Z[k], CLASS[k]) + "\n"
    })
}

/// Those eight rows with nothing odd about them.
pub(crate) fn clean() -> String {
    rows("x,z,y\n", |_, x, z, y| format!("{x},{z},{y}"))
}

/// The label is the column `y`.
pub(crate) fn y() -> DataOptions {
    DataOptions::labelled("y")
}
