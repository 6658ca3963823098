//! Each fault still comes as the variant that a released program matches, with the same fields.

use std::panic::{RefUnwindSafe, UnwindSafe};

use tuplewise::{
    DataOptions, Dataset, Error, Fit, FitOptions, Labels, Model, Objective, ObjectiveOptions,
    Penalty, Polynomial, ReadOptions, Table, fit, io::Fault,
};

use super::table;

fn refusal(text: &str, options: &DataOptions) -> Error {
    let table = Table::from_reader("file", text.as_bytes(), &ReadOptions::default()).unwrap();
    Dataset::new(table, options).unwrap_err()
}

#[test]
fn a_fault_in_the_data_has_its_place() {
    let labelled = DataOptions::labelled("y");
    for text in [
        "x,y\n1,0\nNA,1\n",
        "x,y\n1,0\n2x,1\n",
        "x,y\n1,0\n1e200,1\n",
    ] {
        let Error::Cell {
            place,
            column,
            problem,
        } = refusal(text, &labelled)
        else {
            panic!("{text} has no faulty cell");
        };
        assert_eq!((place.as_str(), column.as_str()), ("file, line 3", "x"));
        let _: String = problem;
    }
    for (text, options) in [
        ("x,y\n1,a\n2,b\n3,c\n", &labelled),
        ("x,y\n1,0\n2,1\n", &DataOptions::default()),
    ] {
        let error = refusal(text, options);
        assert!(matches!(error, Error::Columns { file, problem: _ } if file == "file"));
    }
    let error = refusal("x,y\n1,a\n2,a\n", &labelled);
    assert!(matches!(error, Error::NoTuples { file, problem: _ } if file == "file"));
    let error = refusal("x,z\n1,0\n2,1\n", &labelled);
    assert!(matches!(error, Error::Read(read) if matches!(read.fault, Fault::NoColumn { .. })));
}

#[test]
fn a_fault_in_the_options_or_the_run_has_its_kind() {
    let data = || Dataset::new(table("named.csv"), &DataOptions::labelled("y")).unwrap();
    let mut options = FitOptions::default();
    options.max_tuples = Some(0);
    let error = options.check().unwrap_err();
    assert!(matches!(
        error,
        Error::Option {
            option: "max-tuples",
            problem: _
        }
    ));

    let mut polynomial = Polynomial::default();
    polynomial.steps = Some(100);
    polynomial.step_size = Some(1e4);
    options.max_tuples = None;
    options.polynomial = Some(polynomial);
    let error = fit(data(), &options).unwrap_err();
    assert!(
        matches!(error, Error::StepTooLarge { step: 100, step_size: 1e4, start, end } if end > start)
    );

    let mut unpenalised = ObjectiveOptions::default();
    unpenalised.l2 = Penalty::Fixed(0.0);
    let objective = Objective::new(data(), &unpenalised).unwrap();
    assert!(matches!(objective.value(&[1e15; 3]), Err(Error::Limit(_))));
    assert!(matches!(objective.value(&[0.0]), Err(Error::Sgd(_))));
}

#[test]
fn a_fault_in_a_model_file_has_its_kind() {
    let open = |text: &str| Model::from_json("m.json", text.as_bytes());
    assert!(matches!(
        open("[]"),
        Err(Error::DamagedModel {
            file: _,
            problem: _
        })
    ));
    let newer = open(r#"{"format": "tuplewise-model", "version": 999}"#);
    assert!(matches!(
        newer,
        Err(Error::NewerModel {
            file: _,
            found: 999,
            known: 1..
        })
    ));
    let absent = Model::load("no-such-model.json");
    assert!(matches!(
        absent,
        Err(Error::File {
            action: "read",
            file: _,
            source: _
        })
    ));
}

/// This one fails by not compiling.
const _: () = {
    const fn crosses_threads<T: Send + Sync + 'static>() {}
    const fn is_plain_data<T: Clone + Send + Sync + UnwindSafe + RefUnwindSafe>() {}
    crosses_threads::<Error>();
    crosses_threads::<Fit>();
    crosses_threads::<Objective>();
    is_plain_data::<Dataset>();
    is_plain_data::<FitOptions>();
    is_plain_data::<Labels>();
    is_plain_data::<Model>();
    is_plain_data::<Table>();
};
