//! Several files as one table, and one table as several parts.

use std::{fs, path::Path};

use tuplewise_io::{Error, ReadOptions, Table};

use crate::content;

/// The table in a folder of these files.
fn folder(files: &[(&str, &str)]) -> Result<Table, Error> {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    Table::read(folder.path(), &ReadOptions::default())
}

#[test]
fn a_folder_is_its_files_in_order_with_columns_matched_by_name() {
    let table = folder(&[
        ("part-10.csv", "code,x\n007,3\n"),
        ("part-2.csv", "x,code\n1,042\n2,5\n"),
        ("part-3.csv", "x,code\n"),
        ("part-4.csv", ""),
        ("_SUCCESS", "done"),
        (".part-2.csv.crc", "\0"),
    ])
    .unwrap();
    assert_eq!(content(&table), ["x|code", "1|42", "2|5", "3|7"]);
    assert!(table.texts(1).eq(["042", "5", "007"]));
    assert!(table.place(2).ends_with("part-10.csv, line 2"));
    assert!(table.notes()[0].ends_with("part-4.csv is empty"));
}

#[test]
fn a_partitions_folder_gives_its_rows_a_column() {
    let table = folder(&[
        ("city=New%20York/month=01/a.csv", "x,y\n1,a\n"),
        (
            "city=__HIVE_DEFAULT_PARTITION__/month=02/a.csv",
            "y,x\nb,2\n",
        ),
    ])
    .unwrap();
    assert_eq!(
        content(&table),
        ["x|y|city|month", "1|a|New York|1", "2|b||2"]
    );
    assert!(table.texts(3).eq(["01", "02"]));
    assert_eq!(
        table.notes(),
        ["a folder such as `city=New York` gives its rows a column"]
    );

    let sparse = folder(&[("site=a/rows", "1 2:1\n0 9:1\n")]).unwrap();
    assert!(sparse.notes()[0].contains("`site=a` gives no column"));
}

#[test]
fn sparse_files_share_their_base_and_their_last_index() {
    let table = folder(&[("a", "1 2:1\n0 9:1\n"), ("b", "1 0:1\n")]).unwrap();
    assert_eq!((table.rows(), table.indices()), (3, Some(0..10)));
}

#[test]
fn files_that_are_not_one_table_are_refused_by_name() {
    let first = ("a.csv", "x,y\n1,2\n");
    for (second, fault) in [
        (("b.csv", "x,z\n1,2\n"), "it has no column `y`"),
        (("b.csv", "x,y,z\n1,2,3\n"), "that has no column `z`"),
        (("b.csv", "3,4\n5,6\n"), "it has no column `x`"),
        (("b.csv", "1 1:2\n"), "their formats differ"),
        (("b.csv", "x,y\n1,2\n1,2,3\n"), "b.csv, line 3"),
    ] {
        let message = folder(&[first, second]).unwrap_err().to_string();
        assert!(
            message.contains("b.csv") && message.contains(fault),
            "{message}"
        );
    }
    let delta = folder(&[first, ("_delta_log/0.json", "{}")]).unwrap_err();
    assert!(delta.to_string().contains("Delta table"));
    assert!(folder(&[]).unwrap_err().to_string().contains("empty"));
    let twice = Table::read_all(["Cargo.toml", "./Cargo.toml"], &ReadOptions::default());
    assert!(twice.unwrap_err().to_string().contains("named twice"));
}

#[test]
fn the_files_of_one_table_have_one_decimal_mark() {
    let commas = "x;y\n1.200,5;0\n";
    let whole_numbers = "x;y\n3;0\n";
    for files in [
        ["x\ty\n1.200\t0\n", "x\ty\n1.200,5\t0\n"],
        ["x,y\n0.5,0\n", commas],
        ["x;y\n0.5;0\n", commas],
        ["x,y\n0.5,0\n", whole_numbers],
    ] {
        for [a, b] in [files, [files[1], files[0]]] {
            let message = folder(&[("a", a), ("b", b)]).unwrap_err().to_string();
            assert!(message.contains("mark"), "{message}");
        }
    }

    let agreed = folder(&[("a", whole_numbers), ("b", commas)]).unwrap();
    assert_eq!(content(&agreed), ["x|y", "3|0", "1200.5|0"]);
    let without_rows = folder(&[("a", "x;y\n"), ("b", "x;y\n0.5;0\n")]).unwrap();
    assert!(!agreed.doubts_points() && !without_rows.doubts_points());
    assert!(folder(&[("a", whole_numbers)]).unwrap().doubts_points());
}

/// Asserts that there are several parts, and that together they are the whole.
fn assert_parts_are_the_whole(path: &Path) {
    let options = ReadOptions::default();
    let whole = Table::read(path, &options).unwrap();
    let parts: Vec<Table> = Table::read_parts([path], &options)
        .unwrap()
        .map(Result::unwrap)
        .collect();
    assert!(parts.len() > 2);
    let rows = parts.iter().flat_map(|part| content(part).split_off(1));
    assert!(rows.eq(content(&whole).split_off(1)));
    assert!(parts.iter().flat_map(Table::notes).eq(whole.notes()));
    assert!(parts.iter().all(|part| part.indices() == whole.indices()));
    let last = &parts[parts.len() - 1];
    assert_eq!(last.place(last.rows() - 1), whole.place(whole.rows() - 1));
}

#[test]
fn the_parts_of_a_long_file_have_its_rows_places_notes_and_base() {
    const ROWS: usize = 70_000;
    let padding = " ".repeat(200);
    let lines = |line: &dyn Fn(usize) -> String| String::from_iter((0..ROWS).map(line));
    let csv = lines(&|row| match row % 30_000 {
        0 => "x,name\n".into(),
        9 => ",\n".into(),
        _ => format!("{row},n{row}{padding}\n"),
    });
    // Only the last row shows that the indices count from 0.
    let sparse = lines(&|row| format!("1 {}:1{padding}\n", 1 + row % 5)) + "0 0:1 8:1\n";
    let wide = (0..400).map(|column| {
        let values = arrow_array::Int32Array::from_iter_values(column..column + 4_000);
        (format!("c{column}"), std::sync::Arc::new(values) as _)
    });
    let parquet = crate::columnar::parquet(&arrow_array::RecordBatch::try_from_iter(wide).unwrap());

    let folder = tempfile::tempdir().unwrap();
    for bytes in [csv.as_bytes(), sparse.as_bytes(), &parquet] {
        let path = folder.path().join("table");
        fs::write(&path, bytes).unwrap();
        assert_parts_are_the_whole(&path);
    }
}
