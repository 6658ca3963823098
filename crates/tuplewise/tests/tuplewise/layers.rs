//! The rules of the architecture page, checked on the source.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::Path,
};

/// The code of one file, without its comments and its unit tests.
struct Source {
    /// The names of its module's folders and of the module itself.
    module: Vec<String>,
    code: String,
}

impl Source {
    fn layer(&self) -> &str {
        &self.module[0]
    }

    /// The names that follow `prefix`: the one in `prefix::name`, or each in `prefix::{a::x, b}`.
    fn names_after(&self, prefix: &str) -> BTreeSet<String> {
        let word = |text: &str| -> String {
            let is_part = |c: &char| c.is_alphanumeric() || *c == '_';
            text.trim_start().chars().take_while(is_part).collect()
        };
        let mut names = BTreeSet::new();
        for rest in self.code.split(&format!("{prefix}::")).skip(1) {
            let mut depth = 0;
            names.insert(word(rest));
            for (at, character) in rest.char_indices() {
                match character {
                    '{' => depth += 1,
                    '}' => depth -= 1,
                    _ => {}
                }
                if depth == 0 {
                    break;
                }
                if depth == 1 && matches!(character, '{' | ',') {
                    names.insert(word(&rest[at + 1..]));
                }
            }
        }
        names.remove("");
        names
    }
}

fn read_folder(folder: &Path, module: &[String], sources: &mut Vec<Source>) {
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        let name = path.file_stem().unwrap().to_str().unwrap().to_owned();
        let module = [module, &[name]].concat();
        if path.is_dir() {
            read_folder(&path, &module, sources);
        } else if !path.ends_with("tests.rs") && !path.ends_with("lib.rs") {
            let text = fs::read_to_string(&path).unwrap();
            let lines = text.lines().take_while(|&line| line != "mod tests {");
            let code = lines.filter(|line| !line.trim_start().starts_with("//"));
            let code = code.collect::<Vec<_>>().join("\n");
            sources.push(Source { module, code });
        }
    }
}

fn sources_of(library: &str) -> Vec<Source> {
    let crates = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let mut sources = Vec::new();
    read_folder(&crates.join(library).join("src"), &[], &mut sources);
    assert!(!sources.is_empty());
    sources
}

/// The layers in which some file's code has `text`.
fn layers_with(text: &str) -> Vec<String> {
    let sources = sources_of("tuplewise");
    let having = sources.iter().filter(|source| source.code.contains(text));
    let layers: BTreeSet<&str> = having.map(Source::layer).collect();
    layers.into_iter().map(String::from).collect()
}

#[test]
fn each_layer_imports_only_from_those_before_it() {
    let root = include_str!("../../src/lib.rs");
    let layers: Vec<&str> = root
        .lines()
        .map(|line| line.trim_start_matches("pub "))
        .filter_map(|line| line.strip_prefix("mod ")?.strip_suffix(';'))
        .collect();
    let mut imports = 0;
    for source in sources_of("tuplewise") {
        let own = layers.iter().position(|&layer| layer == source.layer());
        for name in source.names_after("crate") {
            let is_allowed = layers[..=own.unwrap()].contains(&name.as_str());
            assert!(is_allowed, "{:?} imports {name}", source.module);
            imports += 1;
        }
    }
    assert!(imports > layers.len());
}

#[test]
fn no_files_of_a_folder_import_each_other_in_a_circle() {
    for library in ["tuplewise", "cli"] {
        let mut imports: BTreeMap<Vec<String>, Vec<Vec<String>>> = BTreeMap::new();
        for source in sources_of(library) {
            let (_, folder) = source.module.split_last().unwrap();
            let siblings = source.names_after("super").into_iter();
            let siblings = siblings.map(|name| [folder, &[name]].concat()).collect();
            imports.insert(source.module.clone(), siblings);
        }
        assert!(imports.values().any(|siblings| !siblings.is_empty()));

        // Taking away the files that import none of those left must take them all.
        while let Some(leaf) = imports
            .iter()
            .find(|(_, siblings)| !siblings.iter().any(|sibling| imports.contains_key(sibling)))
            .map(|(module, _)| module.clone())
        {
            imports.remove(&leaf);
        }
        assert!(imports.is_empty(), "{:?}", imports.keys());
    }
}

#[test]
fn only_the_task_layer_names_a_task() {
    for library in ["tuplewise", "cli", "python"] {
        for source in sources_of(library) {
            let is_a_variant =
                |name: &String| name.starts_with(char::is_uppercase) && name != "ALL";
            let names_one = source.names_after("Task").iter().any(is_a_variant);
            assert!(
                !names_one || source.layer() == "task",
                "{:?}",
                source.module
            );
        }
    }
    assert!(layers_with("Task::").contains(&"task".into()));
}

#[test]
fn only_the_algebra_layer_names_its_libraries() {
    assert_eq!(layers_with("faer"), ["linalg"]);
    assert_eq!(layers_with("nalgebra"), ["linalg"]);
}

#[test]
fn no_library_names_a_flag() {
    let names_a_flag = |source: &Source| {
        let mut after_dashes = source.code.split("--").skip(1);
        after_dashes.any(|rest| rest.starts_with(char::is_lowercase))
    };
    for library in ["core", "io", "theory", "tuplewise"] {
        for source in sources_of(library) {
            assert!(!names_a_flag(&source), "{library}: {:?}", source.module);
        }
    }
    assert!(sources_of("cli").iter().any(names_a_flag));
}
