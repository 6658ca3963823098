//! The released flags are still accepted, and the released JSON keys still printed.

use std::mem::discriminant;

use serde_json::{Value, json};

use crate::recording::{RELEASES, Workspace};

/// The paths in `released` at which `found` has nothing, or a value of another type.
///
/// A released `null` promises only the key. Items of a list are alike, so the first stands for all.
fn lost_keys(released: &Value, found: Option<&Value>, path: &str) -> Vec<String> {
    let Some(found) = found else {
        return vec![path.to_owned()];
    };
    match released {
        Value::Null => Vec::new(),
        _ if discriminant(released) != discriminant(found) => vec![path.to_owned()],
        Value::Object(fields) => fields
            .iter()
            .flat_map(|(key, value)| lost_keys(value, found.get(key), &format!("{path}/{key}")))
            .collect(),
        Value::Array(items) if !items.is_empty() => {
            lost_keys(&items[0], found.get(0), &format!("{path}/0"))
        }
        _ => Vec::new(),
    }
}

#[test]
fn a_key_that_is_gone_or_has_another_type_is_noticed() {
    let released = json!({"a": 1, "b": [{"c": "x", "d": null}], "e": true});
    let extended = json!({"a": 2.5, "b": [{"c": "y", "d": 3, "new": 0}], "e": false});
    let broken = json!({"a": null, "b": [{"c": 1}]});
    assert_eq!(lost_keys(&released, Some(&extended), ""), [""; 0]);
    assert_eq!(
        lost_keys(&released, Some(&broken), ""),
        ["/a", "/b/0/c", "/b/0/d", "/e"]
    );
}

#[test]
fn every_released_command_runs_and_prints_the_released_keys() {
    for release in RELEASES {
        let workspace = Workspace::new(release);
        for [name, arguments] in release.cases("commands.txt") {
            let released = release.json(&format!("outputs/{name}.json"));
            let found = workspace.json(&arguments);
            let mut lost = lost_keys(&released, Some(&found), "");
            // The release, too, gives `null` for the interval of a concordance of 1. A fit can come to
            // that where the release had merged two codes into one level.
            if found["train"]["concordance"] == 1.0 && found["train"].get("interval").is_some() {
                lost.retain(|key| key != "/train/interval");
            }
            assert!(lost.is_empty(), "{name} lost {lost:?}");
        }
    }
}

/// Arguments are parsed in order, so a final `--help` succeeds only if all before it are known.
/// A flag that takes a value which is not among its named ones is known if it asks for that value,
/// or takes `--help` for it and asks for the data.
#[test]
fn every_released_flag_and_each_of_its_values_is_accepted() {
    for release in RELEASES {
        let workspace = Workspace::new(release);
        for line in release.read("flags.txt").lines() {
            let [command, flag, values @ ..] = &line.split(' ').collect::<Vec<_>>()[..] else {
                panic!("`{line}` is not a command and a flag");
            };
            let alone = workspace.run(&format!("{command} {flag} --help"));
            let complaint = String::from_utf8_lossy(&alone.stderr);
            let asks_for_more = [&format!("for '{flag} "), "arguments were not provided"];
            let is_known = alone.status.success()
                || asks_for_more.iter().any(|words| complaint.contains(words));
            assert!(is_known, "{command} {flag}: {complaint}");
            for value in values {
                workspace.text(&format!("{command} {flag} {value} --help"));
            }
        }
        assert!(!workspace.run("fit --no-such-flag --help").status.success());
        assert!(
            !workspace
                .run("fit --loss no-such-loss --help")
                .status
                .success()
        );
        workspace.text("completions bash");
    }
}
