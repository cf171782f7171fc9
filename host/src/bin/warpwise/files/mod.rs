//! Reading and writing arrays, in the format that a file's content or name gives.

mod binary;
pub mod input;
mod memory;
mod name;
pub mod npy;
mod output;
mod save;
mod source;
mod text;

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, Result, bail};
use encoding_rs_io::DecodeReaderBytes;

pub use name::is_raw;
pub use npy::Dimensions;
pub use output::{write, write_array, write_counted, write_raw};
pub use save::save;
pub use source::Source;

use self::input::Input;
use self::name::{extension, is_dash};
use crate::message::tell;
use crate::values::{Array, Values};

/// Reads values of one dimension.
pub fn read(source: &Source) -> Result<Values> {
    Ok(read_array(source, Dimensions::One)?.values)
}

pub fn read_array(source: &Source, dimensions: Dimensions) -> Result<Array> {
    match source.input.as_deref().filter(|path| !is_dash(path)) {
        None => {
            decode(Input::stream(io::stdin()), None, source, dimensions).context("standard input")
        }
        Some(path) => decode(Input::open(path), extension(path).as_deref(), source, dimensions)
            .with_context(|| path.display().to_string()),
    }
}

/// Up to `most_bytes` of a text file.
pub fn read_text(path: &Path, most_bytes: u64) -> Result<String> {
    let mut bytes = Vec::new();
    DecodeReaderBytes::new(File::open(path)?).take(most_bytes).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

fn decode(
    input: io::Result<Input>,
    extension: Option<&str>,
    source: &Source,
    dimensions: Dimensions,
) -> Result<Array> {
    let (input, is_raw) = (input?, extension == Some("bin"));
    let is_npy = extension == Some("npy") || (!is_raw && input.head.starts_with(npy::MAGIC));
    if !is_raw && !is_npy {
        let (values, notes) = text::read(input, extension, source)?;
        notes.iter().for_each(tell);
        return Ok(values.into());
    }
    if let Some(flag) = source.text_flag() {
        bail!("{flag} is for text, and this file is binary");
    }
    if is_npy {
        return npy::read(input, source.dtype, dimensions);
    }
    let dtype = source.dtype.context("a .bin file does not record its type; pass --dtype")?;
    binary::read(input.into_bytes(0, u64::MAX)?, dtype, binary::ByteOrder::Little).map(Array::from)
}
