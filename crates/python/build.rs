//! Gathers the licences of the crates that a wheel is built from, and puts them in the package.

use std::{
    collections::{BTreeMap, BTreeSet},
    env,
    error::Error,
    fmt::Write,
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use serde_json::Value;

type Fallible<T> = Result<T, Box<dyn Error>>;

/// The oldest maturin that is supported packs no file from `OUT_DIR`, so it goes among the sources.
const NOTICES: &str = "python/tuplewise/THIRD-PARTY-LICENSES.txt";
/// maturin sets this, and no other build needs the file.
const FOR_A_WHEEL: &str = "PYO3_BUILD_EXTENSION_MODULE";
/// How the names of the files that hold a licence begin.
const PREFIXES: [&str; 5] = ["LICENSE", "LICENCE", "COPYING", "COPYRIGHT", "NOTICE"];
/// The C library that a crate bundles has its licence one folder down.
const DEPTH: usize = 1;
const HEADING: &str = "The native part of tuplewise is built from these crates. Every licence text that \
    they ship follows,\nincluding those of choices that are not taken and of files that are not compiled.\n\n";
const RULE: &str = "------------------------------------------------------------------------";

fn main() -> Fallible<()> {
    println!("cargo::rerun-if-env-changed={FOR_A_WHEEL}");
    if env::var_os(FOR_A_WHEEL).is_none() {
        return Ok(());
    }
    println!("cargo::rerun-if-changed=../../Cargo.lock");
    println!("cargo::rerun-if-changed={NOTICES}");
    let notices = notices(&dependencies(&metadata()?))?;
    // Writing it again would have cargo run this again.
    if fs::read_to_string(NOTICES).ok().as_ref() != Some(&notices) {
        fs::write(NOTICES, notices)?;
    }
    Ok(())
}

fn metadata() -> Fallible<Value> {
    let output = Command::new(env::var("CARGO")?)
        .args(["metadata", "--format-version=1", "--filter-platform"])
        .arg(env::var("TARGET")?)
        .output()?;
    if !output.status.success() {
        return Err(String::from_utf8_lossy(&output.stderr).into());
    }
    Ok(serde_json::from_slice(&output.stdout)?)
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

/// The packages from a registry on which this one depends, other than for tests and build scripts.
fn dependencies(metadata: &Value) -> Vec<&Value> {
    let graph = &metadata["resolve"];
    let is_linked = |edge: &&Value| items(&edge["dep_kinds"]).any(|way| way["kind"].is_null());
    let mut reached = BTreeSet::new();
    let mut waiting = vec![&graph["root"]];
    while let Some(id) = waiting.pop() {
        if reached.insert(id.as_str()) {
            let nodes = items(&graph["nodes"]).filter(|node| node["id"] == *id);
            let edges = nodes.flat_map(|node| items(&node["deps"]));
            waiting.extend(edges.filter(is_linked).map(|edge| &edge["pkg"]));
        }
    }
    let is_wanted = |package: &&Value| {
        reached.contains(&package["id"].as_str()) && !package["source"].is_null()
    };
    items(&metadata["packages"]).filter(is_wanted).collect()
}

/// A line for each package, and then each text once, under the packages that have it.
fn notices(packages: &[&Value]) -> Fallible<String> {
    let mut notices = HEADING.to_owned();
    let mut users_of_text = BTreeMap::<String, BTreeSet<&str>>::new();
    for package in packages {
        let field = |key: &str| package[key].as_str().unwrap_or_default();
        let [name, version, licence, home] =
            ["name", "version", "license", "repository"].map(field);
        let authors = Vec::from_iter(items(&package["authors"]).filter_map(Value::as_str));
        writeln!(
            notices,
            "{name} {version}; {licence}; {home}; {}",
            authors.join(", ")
        )?;

        let folder = Path::new(field("manifest_path")).with_file_name("");
        for file in licence_files(&folder, DEPTH)? {
            let text = String::from_utf8_lossy(&fs::read(file)?).into_owned();
            users_of_text.entry(text).or_default().insert(name);
        }
    }
    for (text, users) in users_of_text {
        let users = Vec::from_iter(users).join(", ");
        write!(notices, "\n{RULE}\n{users}\n{RULE}\n{text}")?;
    }
    Ok(notices)
}

fn licence_files(folder: &Path, depth: usize) -> Fallible<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().to_uppercase();
        let is_folder = entry.path().is_dir();
        if is_folder && depth > 0 {
            files.extend(licence_files(&entry.path(), depth - 1)?);
        } else if !is_folder && PREFIXES.iter().any(|prefix| name.starts_with(prefix)) {
            files.push(entry.path());
        }
    }
    Ok(files)
}
