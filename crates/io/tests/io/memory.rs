//! Tables from columns and matrices.

use tuplewise_io::{
    Column, Table, Value,
    ndarray::{Array2, array, s},
};

use crate::{content, read};

#[test]
fn columns_give_the_table_that_a_file_of_them_gives() {
    let table = Table::from_columns([
        Column::numbers("dose", [0.1 + 0.2, f64::NAN, -3.0]),
        Column::numbers("cured", [true, false, true]),
        Column::texts("site", [" north", "NA", "12.0"]),
    ])
    .unwrap();
    let file = read("dose,cured,site\n0.30000000000000004,1, north\n,0,NA\n-3,1,12.0\n").unwrap();
    assert_eq!(content(&table), content(&file));
    assert!(table.has_header() && table.is_numeric(1) && !table.is_numeric(0));
    assert_eq!(table.place(2), "the columns, row 3");
}

#[test]
fn keys_stay_as_they_were_typed() {
    let keys = ["007", "7", "9007199254740993", "9007199254740992"];
    let table = Table::from_columns([Column::texts("id", keys)]).unwrap();
    assert!(table.texts(0).eq(keys));
}

#[test]
fn no_bits_of_a_nan_turn_it_into_text() {
    let like_a_text = f64::from_bits(0x7FFC_7E57 << 32);
    let columns = [
        Column::texts("a", ["x"]),
        Column::numbers("b", [like_a_text]),
    ];
    let table = Table::from_columns(columns).unwrap();
    assert!(table.column(1).eq([Value::Missing]));
}

#[test]
fn columns_that_make_no_table_are_named() {
    let refusal = |columns: Vec<Column>| Table::from_columns(columns).unwrap_err().to_string();
    let column = |name: &str, rows: usize| Column::numbers(name, vec![1.0; rows]);
    assert!(
        refusal(vec![column("a", 2), column("b", 3)]).contains("`b` has 3 rows, but `a` has 2")
    );
    assert!(refusal(vec![column("a", 2), column("a", 2)]).contains("two are named `a`"));
    assert!(refusal(vec![column("a", 0)]).contains("0 rows"));
    assert!(refusal(Vec::new()).contains("0 columns"));
}

#[test]
fn a_view_of_any_layout_gives_its_rows() {
    let matrix = array![[1.0f32, 2.0, 3.0], [4.0, 5.0, 6.0]];
    let rows = |view| content(&Table::from_array(view, None).unwrap());
    assert_eq!(rows(matrix.view()), ["1|2|3", "1|2|3", "4|5|6"]);
    assert_eq!(rows(matrix.t()), ["1|2", "1|4", "2|5", "3|6"]);
    assert_eq!(rows(matrix.slice(s![..;-1, ..;2])), ["1|2", "4|6", "1|3"]);
    assert!(Table::from_array(matrix.view(), Some(vec!["a".into()])).is_err());
    assert!(Table::from_array(matrix.slice(s![..0, ..]), None).is_err());
}

/// A block holds 2^20 cells.
#[test]
fn rows_keep_their_order_and_their_places_across_blocks() {
    const ROWS: usize = 600_000;
    let matrix = Array2::from_shape_fn((ROWS, 2), |(row, column)| (row + column) as u32);
    let parity = (0..ROWS).map(|row| ["even", "odd"][row % 2]);
    let columns = [
        Column::numbers("row", matrix.column(0).iter().copied()),
        Column::texts("parity", parity.clone()),
    ];
    let from_columns = Table::from_columns(columns).unwrap();
    assert!(from_columns.texts(1).eq(parity));
    for table in [
        from_columns,
        Table::from_array(matrix.view(), None).unwrap(),
    ] {
        let numbers = (0..ROWS).map(|row| Value::Number(row as f64));
        assert!(table.column(0).eq(numbers));
        assert!(table.place(ROWS - 1).ends_with("row 600000"));
    }
}
