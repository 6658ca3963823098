//! `tuplewise-prepare WASM FOLDER` writes what the manual's pages take from the code: the running
//! example's numbers, each live figure's still picture, and the bindings of the WebAssembly module.

mod numbers;

use std::{collections::BTreeMap, fs, path::PathBuf};

use anyhow::{Result, bail};
use tuplewise_live::FIGURES;
use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<()> {
    let paths: Vec<PathBuf> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    let [module, folder] = paths.as_slice() else {
        bail!("usage: tuplewise-prepare WASM FOLDER");
    };
    fs::write(folder.join("numbers.json"), numbers::all()?.to_string())?;

    let mut stills = BTreeMap::new();
    for figure in FIGURES {
        stills.insert(figure.name, figure.still()?);
    }
    fs::write(folder.join("stills.json"), serde_json::to_string(&stills)?)?;

    // A plain script, and no ES module, since a page opened from a file cannot import one.
    Bindgen::new()
        .input_path(module)
        .no_modules(true)?
        .remove_name_section(true)
        .generate(folder)
}
