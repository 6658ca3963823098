//! Messages as bytes.

use serde::{Serialize, de::DeserializeOwned};

use crate::error::Error;

/// Every message begins with it, since two versions need not sum alike.
const VERSION: &str = concat!("tuplewise ", env!("CARGO_PKG_VERSION"), "\n");

pub(super) fn to_bytes(message: &impl Serialize) -> Vec<u8> {
    let mut bytes = VERSION.as_bytes().to_vec();
    rmp_serde::encode::write_named(&mut bytes, message).expect("a vector takes any message");
    bytes
}

pub(super) fn from_bytes<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Error> {
    let Some(content) = bytes.strip_prefix(VERSION.as_bytes()) else {
        return Err(fault(format!(
            "a message is not from {}, which the driver and every worker must have",
            VERSION.trim()
        )));
    };
    rmp_serde::from_slice(content).map_err(|cause| fault(format!("a message is damaged: {cause}")))
}

/// A message that is sound, but is not the one that was due.
pub(super) fn out_of_turn() -> Error {
    fault("the engine has passed on a message out of turn")
}

pub(super) fn fault(problem: impl Into<String>) -> Error {
    Error::Engine(problem.into().into())
}
