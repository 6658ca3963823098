//! `predict` on files that are longer than one part.

use crate::Folder;

const ROWS: usize = 80_000;

/// A model of `x` and `site`, and the text of about 16 MB for it.
fn model_and_rows() -> (Folder, String) {
    let folder = Folder::new();
    folder.write("train.csv", "x,site,y\n1,a,0\n2,b,0\n3,a,1\n2,a,1\n4,b,1\n");
    folder.text("fit train.csv --label y --model m.json");
    let padding = " ".repeat(200);
    let line = |row: usize| {
        format!(
            "{row},{},{}{padding}\n",
            row % 5,
            ["a", "b", "new", "a"][row % 4]
        )
    };
    (
        folder,
        format!("id,x,site\n{}", (0..ROWS).map(line).collect::<String>()),
    )
}

#[test]
fn every_row_gets_its_line_and_a_note_counts_over_all_the_parts() {
    let (folder, text) = model_and_rows();
    folder.write("long.csv", text);
    let run = folder.run("predict m.json long.csv --keep id");
    let rows: Vec<_> = run
        .stdout
        .lines()
        .skip(1)
        .filter_map(|line| line.split_once(','))
        .collect();
    assert!(
        rows.iter()
            .map(|(id, _)| id.parse::<usize>().unwrap())
            .eq(0..ROWS)
    );
    // The rows repeat with a period of 20.
    assert!((0..ROWS).all(|row| rows[row].1 == rows[row % 20].1));
    assert_eq!(run.stderr.lines().count(), 1);
    assert!(
        run.stderr.contains("has 20000 rows with a level unseen"),
        "{}",
        run.stderr
    );
}

#[test]
fn a_fault_part_of_the_way_says_how_much_was_written() {
    let (folder, text) = model_and_rows();
    for last_line in ["0,oops,a\n", "0,1,a,b\n"] {
        folder.write("long.csv", text.clone() + last_line);
        let run = folder.run("predict m.json long.csv");
        let written = run.stdout.lines().count() - 1;
        let told = format!(
            "its last whole row is row {},{:03}",
            written / 1000,
            written % 1000
        );
        assert!(run.code == Some(1) && written > 0);
        assert!(
            run.stderr.contains("line 80002") && run.stderr.contains(&told),
            "{}",
            run.stderr
        );
    }
}

#[cfg(unix)]
#[test]
fn a_pipe_whose_base_shows_late_is_never_misread() {
    let folder = Folder::new();
    folder.write("train.csv", "1,5,0\n2,3,1\n3,4,1\n1,1,0\n");
    folder.text("fit train.csv --label 3 --model m.json");
    folder.write(
        "long.txt",
        format!("0 1:1{}\n", " ".repeat(200)).repeat(ROWS) + "0 0:1\n",
    );
    let of_file = folder.text("predict m.json long.txt");
    let piped = folder.shell("cat long.txt | $T predict m.json -");
    assert!(
        piped.code == Some(1) && piped.stderr.contains("--zero-based yes"),
        "{}",
        piped.stderr
    );
    assert_eq!(
        folder
            .shell("cat long.txt | $T predict m.json - --zero-based yes")
            .stdout,
        of_file
    );
}
