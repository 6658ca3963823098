//! Signals and standard output, on Linux.

use super::*;

#[test]
fn a_model_never_replaces_the_file_behind_standard_output() {
    let folder = Folder::new();
    folder.write("log", "earlier\n");
    for name in ["/dev/stdout", "/dev/fd/1", "/proc/self/fd/1"] {
        let run = folder.shell(&format!("$T fit {CANCER} --model {name} >> log"));
        assert!(run.stderr.contains("already open"), "{}", run.stderr);
        assert_eq!(folder.read("log"), "earlier\n");
    }
    let piped = folder.shell(&format!("$T fit {CANCER} --model /dev/stdout | cat"));
    assert!(piped.stdout.contains("tuplewise-model"));
}

#[test]
fn a_model_is_written_through_a_link_to_a_file_that_is_not_there_yet() {
    let folder = Folder::new();
    folder.shell("mkdir models; ln -s v2.json models/latest; ln -s models/latest m.json");
    let clash = folder.shell(&format!(
        "$T fit {CANCER} --model m.json --report models/../models/v2.json"
    ));
    assert!(clash.stderr.contains("would overwrite"), "{}", clash.stderr);

    folder.text(&format!("fit {CANCER} --model m.json"));
    assert!(folder.read("models/v2.json").contains("tuplewise-model"));
    assert_eq!(
        folder.shell("readlink m.json models/latest").stdout,
        "models/latest\nv2.json\n"
    );

    folder.shell("ln -s one other; ln -s other one; ln -s nowhere/m.json lost");
    for (link, cause) in [("one", "circle"), ("lost", "folder does not exist")] {
        let run = folder.shell(&format!("$T fit {CANCER} --model {link}; test -L {link}"));
        assert!(
            run.code == Some(0) && run.stderr.contains(cause),
            "{}",
            run.stderr
        );
    }
}

#[test]
fn a_number_that_is_out_of_range_is_repeated_with_an_exponent() {
    let folder = Folder::new();
    for (flag, value) in [
        ("l2", "1e308"),
        ("tolerance", "-1e-300"),
        ("radius", "-2.5"),
    ] {
        let run = folder.shell(&format!("$T fit {CANCER} --{flag}={value}"));
        assert!(
            run.stderr.ends_with(&format!("but is {value}\n")),
            "{}",
            run.stderr
        );
    }
}

#[test]
fn ctrl_c_while_the_penalty_is_chosen_leaves_the_old_model() {
    let folder = Folder::new();
    folder.write("m.json", "old");
    let wait = "until grep -qs ctrl-c /proc/$$/task/*/comm; do sleep 0.05; done; kill -INT $$";
    let fit = format!("fit {CANCER} --l2 auto --steps 1e15 --model m.json");
    let run = folder.shell(&format!("({wait}) & exec $T {fit}"));
    assert_eq!(
        (run.code, folder.read("m.json").as_str()),
        (Some(130), "old")
    );
    assert!(run.stderr.starts_with("note: stopping"), "{}", run.stderr);
}

/// The signal is sent again and again, from before the fit until after it.
#[test]
fn a_signal_that_was_ignored_stays_ignored() {
    let pester = "while kill -INT $$ 2> /dev/null; do sleep 0.01; done";
    let fit = format!("fit {CANCER} --steps 5e5 --json");
    let run = Folder::new().shell(&format!(
        "trap '' INT; ({pester}) > /dev/null 2>&1 & exec $T {fit}"
    ));
    assert!(run.stdout.contains("\"steps\": 500000"), "{}", run.stderr);
}
