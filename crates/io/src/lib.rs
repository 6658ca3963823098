//! Reads CSV, TSV, Parquet, Arrow, LIBSVM, LETOR and `.npy` files into a [`Table`].
//!
//! The format is told from the content, and gzip, bzip2, xz and zstd are undone on the way. A
//! table keeps each cell as it was found, a number, a text or missing. What a column means is
//! decided later, by `tuplewise`. Values that are already in memory become a table by
//! [`Table::from_columns`], [`Table::from_array`], [`Table::from_rows`] or [`Table::from_sparse`].
//!
//! ```
//! use tuplewise_io::{ReadOptions, Table, Value};
//!
//! let text = "dose;outcome\n1,5;yes\n2,25;no\n";
//! let table = Table::from_reader("trial.csv", text.as_bytes(), &ReadOptions::default())?;
//! let dose: Vec<Value> = table.column(table.find("dose")?).collect();
//! assert_eq!(dose, [Value::Number(1.5), Value::Number(2.25)]);
//! # Ok::<(), tuplewise_io::Error>(())
//! ```

mod block;
mod cell;
mod chunks;
mod column;
mod columnar;
mod compression;
mod decimal;
mod delimited;
mod dialect;
mod error;
mod files;
mod format;
mod header;
mod lexicon;
mod libsvm;
mod memory;
mod npy;
mod options;
mod parts;
mod read;
mod reader;
mod remarks;
mod separator;
mod sequence;
mod table;

pub use block::Row;
pub use cell::{Value, fold, is_code};
pub use column::Column;
pub use error::{Error, Fault};
pub use lexicon::spelled_number;
pub use ndarray;
pub use options::{DateOrder, Decimal, ReadOptions};
pub use parts::Parts;
pub use table::{Doubt, Table};

/// The longest line, 64 MiB.
pub const MAX_LINE: usize = 64 << 20;
/// Feature indices stay below this, 2^26.
pub const MAX_INDEX: usize = 1 << 26;
/// The most columns in a CSV or `.npy` file, 2^20.
pub const MAX_COLUMNS: usize = 1 << 20;
