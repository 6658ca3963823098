//! Wrong flags, refused files and interruptions.

use crate::{CANCER, Folder};

#[test]
fn a_wrong_flag_is_named_before_any_file_is_read() {
    let folder = Folder::new();
    let fit = "--l2 -1|--l2 nan|--l2 much|--radius 0|--batch 0|--batch 1e9|--steps 0|--steps -5|--step-size inf|--decay 1.5|--offset -1|\
               --tolerance 0|--delta 1|--max-tuples 0|--holdout 1|--holdout NaN|--threads 0|--components 0|--folds 3|--folds 1 --l2 auto|\
               --holdout 0.2 --test b|--steps 5 --schedule auto|--max-tuples 5 --steps 5|--time t --task rank|--positive 1 --task metric|\
               --group g --task metric|--loss hinge|--delimiter 5|--model absent.csv";
    let bound = "--kernel-convexity 2|--risk-smoothness 3|--variance nan|--decay 2|--batch 0|--delta 0|--noise-bound -1";
    let cases = fit.split('|').map(|flags| ("fit absent.csv", flags));
    let cases = cases.chain(bound.split('|').map(|flags| {
        (
            "bound --strong-convexity 1 --smoothness 2 --step-size 1",
            flags,
        )
    }));
    for (command, flags) in cases.chain([
        ("verify", "--steps 5"),
        ("verify", "--claim nothing"),
        ("verify --problem auc", "--runs 1"),
        ("plan absent.csv", "--tolerance -1"),
    ]) {
        let run = folder.run(&format!("{command} {flags}"));
        assert_eq!(
            (run.code, run.stdout.as_str()),
            (Some(2), ""),
            "{flags}: {}",
            run.stderr
        );
        assert!(
            run.stderr.contains(flags.split(' ').next().unwrap()),
            "{flags}: {}",
            run.stderr
        );
    }
}

#[test]
fn a_flag_that_would_change_nothing_is_refused_or_pointed_out() {
    let folder = Folder::new();
    folder.text(&format!("fit {CANCER} --model auc.json"));
    folder.text("fit wine.csv --label cultivar --task metric --model metric.json");
    for (command, flag) in [
        ("eval auc.json cancer.csv", "--time 1"),
        ("eval auc.json cancer.csv", "--event 1"),
        ("eval auc.json cancer.csv", "--cutoff 3"),
        ("eval metric.json wine.csv", "--positive 1"),
        ("eval metric.json wine.csv", "--group 1"),
        ("predict auc.json cancer.csv", "--missing drop"),
        (&format!("fit {CANCER}"), "--cutoff 3"),
    ] {
        let run = folder.run(&format!("{command} {flag}"));
        let name = flag.split(' ').next().unwrap();
        assert!(
            run.code == Some(2) && run.stderr.contains(name),
            "{flag}: {}",
            run.stderr
        );
    }
    folder.write("letor", "1 qid:1 1:1\n1 qid:1 1:2\n0 qid:2 1:4\n");
    let notes = folder.run("fit letor --task metric --header yes").stderr;
    assert!(
        notes.contains("`qid:` is ignored") && notes.contains("--header"),
        "{notes}"
    );
}

#[test]
fn an_unwritable_path_is_found_before_training() {
    let folder = Folder::new();
    for flags in [
        "--model nowhere/m.json",
        "--model .",
        "--report nowhere/r.html",
    ] {
        let run = folder.run(&format!("fit absent.csv {flags}"));
        assert!(
            run.code == Some(1) && run.stderr.starts_with("error: cannot write"),
            "{}",
            run.stderr
        );
    }
}

#[test]
fn a_failed_fit_leaves_the_old_model_alone() {
    let folder = Folder::new();
    folder.write("m.json", "old");
    folder.write("bad", "1 1:2\n0 1:x\n");
    for (arguments, cause) in [
        (&format!("{CANCER} --step-size 1e9 --steps 100")[..], "step"),
        ("bad", "bad, line 2"),
        ("absent", "absent: "),
    ] {
        let run = folder.run(&format!("fit {arguments} --model m.json"));
        assert!(
            run.code == Some(1) && run.stderr.contains(cause),
            "{}",
            run.stderr
        );
        assert_eq!(folder.read("m.json"), "old");
    }
}

#[test]
fn a_missed_tolerance_is_a_warning() {
    let run = Folder::new().run(&format!("fit {CANCER} --max-tuples 1000 --quiet"));
    assert!(
        run.code == Some(0)
            && run.stderr.starts_with("warning: the tolerance")
            && run.stdout.contains("NOT reached")
    );
}

#[test]
fn a_fit_says_why_it_ended_and_words_the_remedy_in_flags() {
    let folder = Folder::new();
    for (flags, ending, remedy) in [
        ("--seed 0", "certified", None),
        ("--l2 0", "settled", Some("the model overfits")),
        ("--steps 2", "steps", Some("raise --steps")),
        ("--max-tuples 1000", "budget", Some("raise --max-tuples")),
        ("--tolerance 1e-30", "stalled", Some("raise --tolerance")),
    ] {
        let run = folder.run(&format!("fit {CANCER} {flags} --quiet --json"));
        let json: serde_json::Value = serde_json::from_str(&run.stdout).unwrap();
        assert_eq!(json["ending"], ending);
        assert_eq!(run.stderr.lines().count(), usize::from(remedy.is_some()));
        assert!(run.stderr.contains(remedy.unwrap_or("")), "{}", run.stderr);
    }
}

#[cfg(unix)]
mod unix {
    use super::*;

    /// A limit on file size fails a write as a full disk does or, by its signal, kills the writer.
    #[test]
    fn a_full_disk_or_a_kill_while_saving_leaves_the_old_model() {
        for (trap, failed) in [("trap '' XFSZ;", true), ("", false)] {
            let folder = Folder::new();
            folder.write("m.json", "old");
            let run = folder.shell(&format!(
                "{trap} ulimit -c 0; ulimit -f 1; exec $T fit {CANCER} --model m.json"
            ));
            assert_eq!(
                (run.code, run.stderr.contains("cannot write")),
                (failed.then_some(1), failed)
            );
            assert_eq!(folder.read("m.json"), "old");
        }
    }

    #[test]
    fn standard_input_is_read_and_a_closed_pipe_ends_quietly() {
        let folder = Folder::new();
        folder.write("long", "1 1:2\n0 1:1\n".repeat(50_000));
        let run = folder.shell("$T fit - -q --model m.json < long > /dev/null && { $T predict m.json long; echo $? >&2; } | head -n 1");
        assert_eq!(
            (run.stdout.as_str(), run.stderr.as_str()),
            ("score,probability\n", "0\n")
        );
    }

    #[cfg(target_os = "linux")]
    #[test]
    fn ctrl_c_keeps_the_model_so_far() {
        let folder = Folder::new();
        // The handler's thread is the sign that the fit has begun.
        let wait = "until grep -qs ctrl-c /proc/$$/task/*/comm; do sleep 0.05; done; kill -INT $$";
        let run = folder.shell(&format!(
            "({wait}) & exec $T fit {CANCER} --steps 1e15 --model m.json"
        ));
        assert!(
            run.code == Some(0) && run.stderr.contains("interrupted"),
            "{}",
            run.stderr
        );
        assert_eq!(
            folder.json("eval m.json cancer.csv")["certificate"]["reached"],
            false
        );
    }

    #[cfg(target_os = "linux")]
    #[test]
    fn input_past_a_limit_is_refused_under_a_memory_cap() {
        let folder = Folder::new();
        folder.write("index", "1 1:1\n0 4000000000:1\n");
        folder.write("wide", "1 1:1\n1 2:1\n0 5000:1\n");
        folder.write("square", "1 1:1\n1 2:1\n0 4000:1\n0 3:1\n");
        let tall_and_wide = (0..3_200).map(|row| format!("{} {}:1", row % 2, 1 + row % 2_900));
        let common: String = (2_901..3_100).map(|index| format!(" {index}:1")).collect();
        folder.write(
            "dense",
            String::from_iter(tall_and_wide.map(|row| row + &common + "\n")),
        );
        folder.write(
            "levels",
            (0..40_000).fold("a,y\n".to_owned(), |text, k| {
                text + &format!("v{},{}\n", k % 4_000, k % 3)
            }),
        );
        for (command, cause) in [
            ("$T fit index", "passes the limit"),
            ("$T fit wide --task metric", "up to 4096 features"),
            (
                "$T fit levels --label y --task metric",
                "does not fit in memory",
            ),
            (
                "$T fit square --task metric",
                "a metric on 4000 features does not fit",
            ),
            ("$T fit dense", "the Hessian of 3099 features does not fit"),
            ("yes 1 | tr -d '\\n' | $T fit -", "longer than the limit"),
            (
                "yes '1 1:1 2:1 3:1 4:1 5:1 6:1 7:1 8:1 9:1' | $T fit -",
                "does not fit in memory",
            ),
        ] {
            let run = folder.shell(&format!("ulimit -v 1000000; {command} --threads 2"));
            assert!(
                run.code == Some(1) && run.stderr.contains(cause),
                "{command}: {}",
                run.stderr
            );
        }
    }
}
