//! Holds this commit to the first release: its model files, its flags and JSON keys, and its Rust
//! interface. The folder `0.1` is what that release did, as `record` wrote it down.
//!
//! A failure here is a broken promise. Mend the product, and leave the recording alone.

mod commands;
mod models;
mod recording;
mod rust_interface;
