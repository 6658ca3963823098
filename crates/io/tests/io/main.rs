//! The readers, through the public interface.

mod columnar;
mod containers;
mod delimited;
mod libsvm;
mod memory;
mod misreads;
mod several;

use proptest::test_runner::{Config, RngSeed};
use tuplewise_io::{Error, ReadOptions, Table};

fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(0),
        failure_persistence: None,
        ..Config::default()
    }
}

fn read(bytes: impl AsRef<[u8]>) -> Result<Table, Error> {
    Table::from_reader("file", bytes.as_ref(), &ReadOptions::default())
}

fn refusal(bytes: impl AsRef<[u8]>) -> String {
    read(bytes).unwrap_err().to_string()
}

/// The names, then each row's cells and entries, as one line of text each.
fn content(table: &Table) -> Vec<String> {
    let line = |row: tuplewise_io::Row<'_>| {
        let cells = (0..table.names().len()).map(|column| row.value(column).to_string());
        let entries = row
            .entries()
            .0
            .iter()
            .zip(row.entries().1)
            .map(|(k, x)| format!("{k}:{x}"));
        cells.chain(entries).collect::<Vec<_>>().join("|")
    };
    [table.names().join("|")]
        .into_iter()
        .chain(table.iter(0..table.rows()).map(line))
        .collect()
}
