//! Parquet and Arrow IPC. Each cell becomes what the same table's CSV would give.

mod blocks;
mod cells;
mod formats;

pub(crate) use formats::Format;
