//! What `check` and `run` share: the choice on harmless findings, and the form of their JSON.

use std::borrow::Cow;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde_json::{Value, json};
use warpwise::emulator::{Harmless, Line, printable};

/// Both commands keep 1 for findings.
pub const COULD_NOT_CHECK: u8 = 2;

pub fn harmless() -> impl TypedValueParser<Value = Harmless> {
    PossibleValuesParser::new(["fail", "warn", "hide"]).map(|choice| match choice.as_str() {
        "warn" => Harmless::Warn,
        "hide" => Harmless::Hide,
        _ => Harmless::Fail,
    })
}

pub fn line(line: &Line) -> Value {
    json!({ "file": line.file, "line": line.line, "column": line.column, "text": line.text })
}

/// JSON lets some control characters stand as they are.
pub fn to_text(report: &Value) -> String {
    let escape = |letter: char| match printable(letter.encode_utf8(&mut [0; 4])) {
        Cow::Borrowed(_) => letter.to_string(),
        Cow::Owned(_) => format!("\\u{:04x}", u32::from(letter)),
    };
    format!("{report:#}\n").chars().map(escape).collect()
}
