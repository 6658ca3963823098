//! The command's words for the library's options and remedies.

use tuplewise::{Error, Remedy, Wording, io::Fault};

/// An option is a flag of the same name.
pub(crate) struct Flags;

impl Wording for Flags {
    fn option(&self, name: &str, value: Option<&str>) -> String {
        match value {
            Some(value) => format!("--{name} {value}"),
            None => format!("--{name}"),
        }
    }

    fn remedy(&self, remedy: Remedy) -> Option<String> {
        let words = match remedy {
            Remedy::RespellPositive => {
                "if this file spells the classes otherwise, name its positive one with \
                 --test-positive, or in `eval` with --positive"
            }
            // The command keeps the spelling of every column that may need it, if it is text.
            Remedy::RestoreSpelling => "give the table as CSV",
            _ => return None,
        };
        Some(words.into())
    }
}

/// An error's message, with the flags that may settle a reader's fault.
pub(super) fn message(error: &Error) -> String {
    let Error::Read(reading) = error else {
        return error.to_string();
    };
    if let Fault::Nested { name, .. } = &reading.fault {
        return format!("{error} with {}", Flags.option("ignore", Some(name)));
    }
    let Some((option, values)) = reading.fault.option_to_try() else {
        return error.to_string();
    };
    let flag = |value: &&str| Flags.option(option, Some(value));
    let flags: Vec<String> = values.iter().map(flag).collect();
    format!("{error}, as in {}", flags.join(" or "))
}
