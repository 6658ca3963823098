//! Numbers for people, and text that is safe in a page or a spreadsheet.

use std::borrow::Cow;

/// A number to four significant digits, in exponent form when very large or small.
pub fn number(value: f64) -> String {
    match value.abs() {
        0.0 => "0".into(),
        1e-3..1e6 => {
            let text = format!(
                "{value:.*}",
                (3.0 - value.abs().log10().floor()).max(0.0) as usize
            );
            if text.contains('.') {
                text.trim_end_matches('0').trim_end_matches('.').into()
            } else {
                text
            }
        }
        _ => {
            let text = format!("{value:.3e}");
            let trim = |(digits, exponent): (&str, &str)| {
                format!(
                    "{}e{exponent}",
                    digits.trim_end_matches('0').trim_end_matches('.')
                )
            };
            text.split_once('e').map_or(text.clone(), trim)
        }
    }
}

/// The text of a CSV cell, with an apostrophe in front if a spreadsheet would run it as a formula.
pub fn spreadsheet_text(text: &str) -> Cow<'_, str> {
    let is_number = || {
        text.replace(',', ".")
            .parse::<f64>()
            .is_ok_and(f64::is_finite)
    };
    if text.trim_start().starts_with(['=', '+', '-', '@']) && !is_number() {
        format!("'{text}").into()
    } else {
        text.into()
    }
}

pub(crate) fn escape(text: &str) -> String {
    minijinja::HtmlEscape(&text.replace(char::is_control, " ")).to_string()
}
