//! The library, through its public interface.

mod fitting;
mod inputs;
mod metrics;
mod model_files;

use proptest::test_runner::{Config, RngSeed};
use tuplewise::{DataOptions, Dataset, Error, Fit, FitOptions, ReadOptions, Table};

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..Config::default() }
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
    std::fs::read_to_string(format!("{}/../../docs/data/{name}", env!("CARGO_MANIFEST_DIR")))
        .unwrap()
}
