//! Holds this commit to each release: its model files, its flags and JSON keys, and the Rust
//! interface. A folder such as `0.1` is what that release did, as `record` wrote it down.
//!
//! A failure here is a broken promise. Mend the product, and leave the recording alone.

mod commands;
mod models;
mod recording;
mod rust_interface;
