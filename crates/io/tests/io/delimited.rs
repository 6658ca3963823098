//! CSV as people save it.

use proptest::prelude::*;
use tuplewise_io::{Decimal, ReadOptions, Table, Value};

use crate::{content, read, refusal, seeded};

const CLEAN: &str = "dose,weight,cured\n1.5,-70.25,yes\n2,1200.5,no\n0.25,81,no\n3.75,64.5,yes\n";

#[test]
fn ordinary_variants_read_as_the_clean_file() {
    let european = CLEAN.replace(',', ";").replace('.', ",");
    let utf16 = |bytes: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{CLEAN}")
            .encode_utf16()
            .flat_map(bytes)
            .collect::<Vec<u8>>()
    };
    let texts = [
        CLEAN.replace(',', ";"),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', "|"),
        CLEAN.replace(',', "   "),
        CLEAN.replace(',', " , "),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', "\n\n"),
        CLEAN.replace('\n', ",\n"),
        CLEAN.replace('-', "−").replace("1.5", "+15E-1"),
        CLEAN.trim_end().into(),
        CLEAN
            .lines()
            .map(|line| format!("\"{}\"\r\n", line.replace(',', "\",\"")))
            .collect(),
        format!("\u{feff}{CLEAN}"),
        format!("# {CLEAN}"),
        format!("# {}", CLEAN.replace(',', " ")),
        format!("# Saved in May, by the lab, with all of its doses\n{CLEAN}"),
        CLEAN.replace("1200.5", "\"1,200.5\""),
        CLEAN.replace(',', "\t").replace("1200", "1,200"),
        format!("{CLEAN},,\n  \n,,\n"),
        format!("Trial of 2021\n\n{CLEAN}"),
        format!("Trial of 2021,,\n,,\n{CLEAN}"),
        format!("Exported by,someone\n{CLEAN}"),
        format!("sep=;\n{european}"),
        european.replace("1200", "1.200"),
        european.replace(';', "\t"),
        european
            .replace(';', "\",\"")
            .lines()
            .map(|line| format!("\"{line}\"\n"))
            .collect(),
        european,
    ];
    let expected = content(&read(CLEAN).unwrap());
    assert_eq!(expected[..2], ["dose|weight|cured", "1.5|-70.25|yes"]);
    for bytes in texts
        .into_iter()
        .map(String::into_bytes)
        .chain([utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)])
    {
        let found = read(&bytes)
            .map(|table| content(&table))
            .map_err(|error| error.to_string());
        assert_eq!(
            found.as_ref(),
            Ok(&expected),
            "{}",
            String::from_utf8_lossy(&bytes)
        );
    }
}

#[test]
fn the_first_row_is_a_header_unless_it_looks_like_the_others() {
    let years: String = (0..30)
        .map(|row| format!("{row},4,1,{}\n", ["a", "b"][row % 2]))
        .collect();
    for (text, header) in [
        ("1,2,0\n3,4,1\n", false),
        ("1,2,yes\n3,4,no\n5,6,no\n", false),
        ("1,12.3x,0\n3,4,1\n5,6,0\n", false),
        ("7,Neoplasms,1\n3,NA,1\n5,NA,0\n", false),
        ("red,yes\nblue,no\nred,yes\n", false),
        ("colour,ripe\nblue,no\nred,yes\n", true),
        ("0,1,2\n3,4,1\n5,6,0\n", true),
        ("0,1,label\n3,4,1\n5,6,0\n", true),
        (&format!("2019,2020,2021,class\n{years}"), true),
    ] {
        let table = read(text).unwrap();
        assert_eq!(
            (table.has_header(), table.rows() + usize::from(header)),
            (header, text.lines().count()),
            "{text}"
        );
    }
}

#[test]
fn what_is_ambiguous_or_broken_is_refused_with_its_line() {
    for (bytes, expected) in [
        (
            &b"a;b\n1,234;5\n2,500;6\n"[..],
            "file, line 2: `1,234` may hold a decimal mark or a thousands mark",
        ),
        (b"a;b\n1.234;5\n2.500;6\n", "file, line 2: `1.234` may hold"),
        (
            b"a,b\n1,2\n\n3\n4,5\n",
            "file, line 4: the table has 2 columns separated by ',', but this row has 1: `3`",
        ),
        (
            b"a,b\n1,2\n3,4,5\n4,5\n",
            "file, line 3: the table has 2 columns",
        ),
        (
            b"a,b\n1,2\n3,\"4\n5,6\n",
            "file, line 3: a quote is never closed",
        ),
        (
            b"a,b\n1,caf\xe9\n",
            "file, line 2: the text is not UTF-8; name its encoding",
        ),
        (b"a,b,c\n", "file: the file is empty"),
        (b"", "file: the file is empty"),
        (b"a\0,\0b\0\n\0", "file: this is not plain text"),
        (
            b"PK\x03\x04....",
            "file: this is a zip archive, such as an .xlsx or .npz file; save the sheet as CSV",
        ),
        (b"PAR1\x15\x04...", "file: the file is cut off or damaged"),
    ] {
        assert!(refusal(bytes).starts_with(expected), "{}", refusal(bytes));
    }
    assert!(
        refusal(format!("a,b\n1,{}", "7".repeat(66 << 20)))
            .starts_with("file, line 2: the line is longer than")
    );
}

#[test]
fn a_short_header_is_never_taken_for_a_title() {
    for (text, expected) in [
        ("x,y\n1,5,\n2,6,\n", ["x|y", "1|5", "2|6"]),
        (
            "x,y\n1,0.5,7\n2,1.5,8\n",
            ["column 1|x|y", "1|0.5|7", "2|1.5|8"],
        ),
        (
            "\"x\" \"z\" \"y\"\n\"a\" 1 2 0\n\"b\" 3 4 1\n",
            ["column 1|x|z|y", "a|1|2|0", "b|3|4|1"],
        ),
        ("# x y\n1 5\n2 6\n", ["x|y", "1|5", "2|6"]),
        ("Trial\n1,5,0\n2,6,1\n", ["1|2|3", "1|5|0", "2|6|1"]),
    ] {
        assert_eq!(content(&read(text).unwrap()), expected, "{text}");
    }
    for text in [
        "x\n1,5\n2,5\n",
        "x,y\n1,5,2,5\n3,5,4,5\n",
        "x,y\n0.5,1,2\n1.5,3,4\n",
    ] {
        assert!(
            refusal(text).starts_with("file, line 2: the table has"),
            "{}",
            refusal(text)
        );
    }
}

#[test]
fn empty_rows_between_rows_of_data_are_pointed_out() {
    for (text, expected) in [
        ("a,b\n1,2\n,\n3,4\n,\n", "line 3 has only"),
        (
            "a,b\n,\n1,2\n\"\",\"\"\n3,4\n",
            "line 2 and 1 more have only",
        ),
        ("dose\n1\n\"\"\n3\n", "line 3 has only"),
    ] {
        let table = read(text).unwrap();
        assert!(
            table.rows() == 2 && table.notes()[0].starts_with(expected),
            "{:?}",
            table.notes()
        );
    }
    assert!(read("a,b\n\n1,2\n\n3,4\n,\n").unwrap().notes().is_empty());
}

#[test]
fn digits_are_grouped_only_where_the_decimal_mark_is_certain() {
    let text = format!("a;b\n{}1,200;7\n", "1;2\n".repeat(300));
    assert_eq!(
        read(&text).unwrap().column(0).last(),
        Some(Value::Text("1,200"))
    );
    for (decimal, expected) in [(Decimal::Point, 1200.0), (Decimal::Comma, 1.2)] {
        let mut options = ReadOptions::default();
        options.decimal = Some(decimal);
        let table = Table::from_reader("file", text.as_bytes(), &options).unwrap();
        assert_eq!(table.column(0).last(), Some(Value::Number(expected)));
    }
}

#[test]
fn options_settle_what_cannot_be_told() {
    let mut options = ReadOptions::default();
    (options.decimal, options.header, options.delimiter) =
        (Some(Decimal::Comma), Some(true), Some(b';'));
    (options.encoding, options.verbatim) = (Some("windows-1252".into()), vec!["1".into()]);
    let table = Table::from_reader(
        "file",
        &b"7;8;9\n007;1,234;caf\xe9\n010;n/a;x\n"[..],
        &options,
    )
    .unwrap();
    assert_eq!(content(&table), ["7|8|9", "7|1.234|café", "10||x"]);
    assert!(table.texts(0).eq(["007", "010"]));
}

#[test]
fn columns_are_found_by_name_in_any_case_or_by_number() {
    let table = read(",Age ,age,Body  Mass,Age\n0,1,2,3,4\n").unwrap();
    assert_eq!(
        table.names(),
        ["column 1", "Age", "age", "Body  Mass", "Age (column 5)"]
    );
    assert_eq!(
        ["age", "Age", "body mass", "5"].map(|name| table.find(name).unwrap()),
        [2, 1, 3, 4]
    );
    assert!(
        table.holds_row_names(0)
            && ["AGE", "0", "6"]
                .iter()
                .all(|name| table.find(name).is_err())
    );
}

fn cell() -> impl Strategy<Value = Result<f64, String>> {
    prop_oneof![4 => any::<f64>().prop_map(Ok), 1 => "w[a-z\",;\n é]{0,6}z".prop_map(Err)]
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn a_written_table_reads_back(
        rows in (2..6usize).prop_flat_map(|width| prop::collection::vec(prop::collection::vec(cell(), width), 1..30)),
        delimiter in prop::sample::select(&b",;\t"[..]),
    ) {
        let mut writer = csv::WriterBuilder::new().delimiter(delimiter).from_writer(Vec::new());
        writer.write_record((0..rows[0].len()).map(|k| format!("name {k}")))?;
        for row in &rows {
            writer.write_record(row.iter().map(|cell| cell.clone().map_or_else(|text| text, |x| format!("{x:?}"))))?;
        }
        let mut options = ReadOptions::default();
        (options.delimiter, options.header, options.decimal) = (Some(delimiter), Some(true), Some(Decimal::Point));
        let table = Table::from_reader("file", &writer.into_inner().unwrap()[..], &options)?;
        prop_assert_eq!(table.rows(), rows.len());
        for (found, written) in table.iter(0..rows.len()).zip(&rows) {
            for (column, cell) in written.iter().enumerate() {
                prop_assert_eq!(found.value(column), cell.as_ref().map_or_else(|text| Value::Text(text), |&x| Value::Number(x)));
            }
        }
        let (even, odd) = table.clone().partition(|row| row % 2 == 0)?;
        let whole = content(&table);
        prop_assert!(whole[1..].iter().step_by(2).eq(&content(&even)[1..]) && whole.iter().step_by(2).eq(&content(&odd)));
        prop_assert_eq!(even.place(even.rows() - 1), table.place((rows.len() - 1) / 2 * 2));
    }

    #[test]
    fn any_text_gives_a_table_whose_rows_exist_or_an_error(text in "([0-9]{1,3}|[a:.,;\"\t #-]|\n|\r|qid:|NA){0,60}") {
        match read(&text) {
            Ok(table) => prop_assert!(table.rows() > 0 && content(&table).len() == table.rows() + 1),
            Err(error) => prop_assert!(error.line.is_none_or(|line| (1..=text.len()).contains(&line))),
        }
    }
}
