//! Programs written against the released crates. They must compile and pass as they are, so they
//! keep the released idioms, such as assigning to the fields of `FitOptions::default()`.
//!
//! `.ci/semver` finds any public item that is gone. These add what it cannot see: the types in
//! signatures, and what the calls do.

mod errors;
mod fitting;
mod kernels;
mod theory;

use tuplewise::{ReadOptions, Table};

fn table(name: &str) -> Table {
    let path = crate::recording::FORMAT_1.path(&format!("data/{name}"));
    Table::read(path, &ReadOptions::default()).unwrap()
}
