//! NumPy's `.npy` format.

use std::io::{self, Write};

use anyhow::{Context, Result, bail, ensure};
use bytemuck::{Pod, Zeroable};
use npyz::{DType, Endianness, NpyHeader, Order, TypeChar};
use rayon::prelude::*;
use warpwise::f16;

use super::binary::{self, ByteOrder};
use super::input::{Bytes, Input};
use super::memory::TOO_LARGE;
use crate::message::tell;
use crate::values::{Array, Dtype, Number, Values, with_items};

pub const MAGIC: &[u8] = b"\x93NUMPY";
/// The header's parser takes time exponential in their nesting, and a plain array has one.
const MAX_BRACKETS: usize = 8;
/// NumPy starts the data at a multiple of this.
const DATA_ALIGN: usize = 64;

/// NumPy's `bool`, of which every byte but 0 is true.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
struct Bool(u8);

impl From<Bool> for i32 {
    fn from(Bool(byte): Bool) -> Self {
        (byte != 0).into()
    }
}

/// Which arrays a command takes.
#[derive(Clone, Copy, PartialEq)]
pub enum Dimensions {
    /// It takes one, and has no way to take more.
    One,
    /// It takes more with `--axis`, which was not given.
    OneWithoutAxis,
    Any,
}

/// Reads an array, as `dtype` if one is given. One with no dimensions becomes one value long.
pub fn read(input: Input, dtype: Option<Dtype>, dimensions: Dimensions) -> Result<Array> {
    let mut data = &input.head[..];
    let header = read_header(&mut data)?;
    let data_start = (input.head.len() - data.len()) as u64;
    let DType::Plain(item) = header.dtype() else {
        bail!("the array has a structured type; save one field of it");
    };
    let shape: Vec<usize> = match (header.shape(), dimensions) {
        ([], _) => vec![1],
        (shape @ [_], _) | (shape, Dimensions::Any) => {
            shape.iter().map(|&extent| extent as usize).collect()
        }
        (shape, Dimensions::One) => {
            bail!("the array has shape {shape:?}, and must be one-dimensional; save array.ravel()")
        }
        (shape, Dimensions::OneWithoutAxis) => {
            bail!(
                "the array has shape {shape:?}, and is not one-dimensional; pass --axis N, or save array.ravel()"
            )
        }
    };
    let len = shape.iter().fold(1, |len: u64, &extent| len.saturating_mul(extent as u64));

    let order =
        if item.endianness() == Endianness::Big { ByteOrder::Big } else { ByteOrder::Little };
    let read: fn(Bytes, ByteOrder) -> Result<Values> = match (item.type_char(), item.size_field()) {
        (TypeChar::Bool, 1) => widen::<Bool, i32>,
        (TypeChar::Int, 1) => widen::<i8, i32>,
        (TypeChar::Int, 2) => widen::<i16, i32>,
        (TypeChar::Uint, 1) => widen::<u8, u32>,
        (TypeChar::Uint, 2) => widen::<u16, u32>,
        (TypeChar::Int, 4) => exact::<i32>,
        (TypeChar::Int, 8) => exact::<i64>,
        (TypeChar::Uint, 4) => exact::<u32>,
        (TypeChar::Uint, 8) => exact::<u64>,
        (TypeChar::Float, 2) => exact::<f16>,
        (TypeChar::Float, 4) => exact::<f32>,
        (TypeChar::Float, 8) => exact::<f64>,
        _ => bail!(
            "the array's type, {item}, is not supported; save it as integers, or as floats of up to 64 bits"
        ),
    };
    let claimed = len.saturating_mul(item.size_field());
    let bytes = input.into_bytes(data_start, claimed.saturating_add(1))?;
    ensure!(
        bytes.len >= claimed,
        "the file is truncated: its header claims {len} values, and it holds {}",
        bytes.len / item.size_field()
    );
    ensure!(
        bytes.len == claimed,
        "more data follows the array's {len} values; save one array to a file"
    );
    let mut values = read(bytes, order)?;
    if header.order() == Order::Fortran && shape.len() > 1 {
        with_items!(&mut values, |items| *items = in_c_order(items, &shape)?);
    }
    if let Some(dtype) = dtype {
        values = with_items!(values, |items| convert(items, dtype))?;
    }
    Ok(Array { values, shape })
}

/// The items of an array whose first index counts fastest.
fn in_c_order<T: Pod + Send + Sync>(items: &[T], shape: &[usize]) -> Result<Vec<T>> {
    let mut turned = bytemuck::allocation::try_zeroed_vec(items.len()).ok().context(TOO_LARGE)?;
    let Some((&row_len, outer)) = shape.split_last().filter(|_| !items.is_empty()) else {
        return Ok(turned);
    };
    let rows = items.len() / row_len;
    turned.par_chunks_mut(row_len).enumerate().for_each(|(mut row, target): (_, &mut [T])| {
        let first = outer.iter().rev().fold(0, |place, &extent| {
            let index = row % extent;
            row /= extent;
            place * extent + index
        });
        target
            .iter_mut()
            .zip(items[first..].iter().step_by(rows))
            .for_each(|(to, from)| *to = *from);
    });
    Ok(turned)
}

pub fn read_header(head: &mut &[u8]) -> Result<NpyHeader> {
    ensure!(head.starts_with(MAGIC), "this is not a .npy file: it does not start as one does");
    // The version says how many bytes give the length of the text.
    let text_start = if head.get(MAGIC.len()) == Some(&1) { 10 } else { 12 };
    let text = head.get(MAGIC.len() + 2..text_start).and_then(|length| {
        let length = length.iter().rfold(0, |sum, &byte| sum << 8 | usize::from(byte));
        head[text_start..].get(..length)
    });
    let text = text.context("the .npy header is truncated, or longer than 64 KB")?;
    let brackets = text.iter().filter(|byte| b"([{".contains(byte)).count();
    ensure!(brackets <= MAX_BRACKETS, "the array has a structured type; save one field of it");
    NpyHeader::from_reader(head).context("the .npy header is malformed")
}

fn exact<T: Number>(bytes: Bytes, order: ByteOrder) -> Result<Values> {
    binary::read_items(bytes, order).map(T::wrap)
}

fn widen<Narrow: Pod + Into<Wide>, Wide: Number>(bytes: Bytes, order: ByteOrder) -> Result<Values> {
    let (narrow, mut wide) = (binary::read_items::<Narrow>(bytes, order)?, Vec::new());
    wide.try_reserve_exact(narrow.len()).context(TOO_LARGE)?;
    wide.extend(narrow.into_iter().map(Into::<Wide>::into));
    Ok(Wide::wrap(wide))
}

fn convert<T: Number>(items: Vec<T>, dtype: Dtype) -> Result<Values> {
    if dtype == T::DTYPE {
        return Ok(T::wrap(items));
    }
    let (mut values, mut has_warned) = (Values::empty(dtype), false);
    with_items!(&mut values, |converted| {
        converted.try_reserve_exact(items.len()).context(TOO_LARGE)?;
        for (index, item) in items.into_iter().enumerate() {
            let value = || format!("the value at index {index}, {item:?}, does not fit {dtype}");
            converted.push(Number::from_scalar(item.to_scalar()).with_context(value)?);
            if dtype == Dtype::F64 && !has_warned && item.to_scalar().is_rounded_by_f64() {
                tell(format_args!("warning: {} exactly, and is rounded", value()));
                has_warned = true;
            }
        }
    });
    Ok(values)
}

/// Writes what precedes the bytes of `items`.
pub fn write_header(writer: &mut dyn Write, descr: &str, shape: &[usize]) -> io::Result<()> {
    let extents: Vec<String> = shape.iter().map(usize::to_string).collect();
    let shape = extents.join(", ") + if shape.len() == 1 { "," } else { "" };
    let text = format!("{{'descr': {descr}, 'fortran_order': False, 'shape': ({shape}), }}");
    let text_start = MAGIC.len() + 4;
    let width = (text_start + text.len() + 1).next_multiple_of(DATA_ALIGN) - text_start - 1;
    writer.write_all(&[MAGIC, &[1, 0], &(width as u16 + 1).to_le_bytes()].concat())?;
    writeln!(writer, "{text:width$}")
}

/// NumPy's name for `T`, as a header has it.
pub fn descr<T: Number>() -> String {
    format!("'<{}{}'", &T::DTYPE.to_string()[..1], size_of::<T>())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn file(version: u8, descr: &str, shape: &str, data: &[u8]) -> Vec<u8> {
        let text = format!("{{'descr': {descr}, 'fortran_order': False, 'shape': {shape}, }}\n");
        let length = (text.len() as u32).to_le_bytes();
        [MAGIC, &[version, 0], &length[..if version == 1 { 2 } else { 4 }], text.as_bytes(), data]
            .concat()
    }

    fn parse(bytes: &[u8], dtype: Option<Dtype>) -> Result<Values, String> {
        read(Input::stream(io::Cursor::new(bytes.to_vec())).unwrap(), dtype, Dimensions::One)
            .map(|array| array.values)
            .map_err(|error| format!("{error:#}"))
    }

    #[test]
    fn reads_each_version_byte_order_and_narrow_type() {
        let cases = [
            (file(1, "'<u4'", "(2,)", &[1, 0, 0, 0, 0, 1, 0, 0]), Values::U32(vec![1, 256])),
            (file(2, "'>i8'", "(1,)", &(-2i64).to_be_bytes()), Values::I64(vec![-2])),
            (file(3, "'>f4'", "()", &1.5f32.to_be_bytes()), Values::F32(vec![1.5])),
            (file(1, "'>i2'", "(1,)", &[0xff, 0xfe]), Values::I32(vec![-2])),
            (file(1, "'|u1'", "(2,)", &[200, 3]), Values::U32(vec![200, 3])),
            (file(1, "'|b1'", "(4,)", &[1, 0, 2, 0xff]), Values::I32(vec![1, 0, 1, 1])),
            (file(1, "'>f2'", "(1,)", &[0xbc, 0]), Values::F16(vec![f16::NEG_ONE])),
            (file(1, "'<f8'", "(0,)", &[]), Values::F64(vec![])),
        ];
        for (bytes, expected) in cases {
            assert_eq!(parse(&bytes, None), Ok(expected));
        }
    }

    #[test]
    fn fortran_order_becomes_c_order() {
        let stored: Vec<[usize; 3]> = (0..24).map(|at| [at % 2, at / 2 % 3, at / 6]).collect();
        let mut expected = stored.clone();
        expected.sort_unstable();
        assert_eq!(in_c_order(&stored, &[2, 3, 4]).unwrap(), expected);
        assert_eq!(in_c_order::<u8>(&[], &[2, 0]).unwrap().len(), 0);
    }

    #[test]
    fn converts_only_values_that_fit() {
        let bytes = file(1, "'|i1'", "(2,)", &[5, 0xff]);
        assert_eq!(parse(&bytes, Some(Dtype::F64)), Ok(Values::F64(vec![5.0, -1.0])));
        assert_eq!(
            parse(&bytes, Some(Dtype::U32)).unwrap_err(),
            "the value at index 1, -1, does not fit u32"
        );
    }

    #[test]
    fn refusals_name_the_cause() {
        let nested = format!("{}1{}", "(".repeat(200), ",)".repeat(200));
        let cases = [
            (b"1 2 3".to_vec(), "not a .npy file"),
            (file(1, "'<u4'", "(2, 3)", &[0; 24]), "shape [2, 3]"),
            (file(1, "'<u4'", "(4294967296, 4294967296, 2)", &[]), "one-dimensional"),
            (file(1, "'<c8'", "(1,)", &[0; 8]), "<c8, is not supported"),
            (file(1, "'|O'", "(1,)", &[0; 8]), "is not supported"),
            (file(1, "[('a', '<u4')]", "(1,)", &[0; 4]), "structured"),
            (file(1, "'<u4'", &nested, &[]), "structured"),
            (file(1, "'<u4'", "(3,)", &[0; 8]), "claims 3 values, and it holds 2"),
            (file(1, "'<u4'", "(3,)", &[0; 9]), "truncated"),
            (file(1, "'<u8'", "(9223372036854775807,)", &[0; 8]), "and it holds 1"),
            (file(1, "'<u4'", "(1,)", &[0; 8]), "more data follows"),
            (file(1, "'<u4'", "(-1,)", &[]), "malformed"),
        ];
        for (bytes, expected) in cases {
            let message = parse(&bytes, None).unwrap_err();
            assert!(message.contains(expected), "{message:?} lacks {expected:?}");
        }
    }

    #[test]
    fn every_truncation_is_refused() {
        let bytes = file(2, "'<u4'", "(2,)", &[7; 8]);
        assert!((0..bytes.len()).all(|len| parse(&bytes[..len], None).is_err()));
    }

    #[test]
    fn writes_the_header_that_numpy_does() {
        let mut header = Vec::new();
        write_header(&mut header, &descr::<i64>(), &[3]).unwrap();
        let text = "{'descr': '<i8', 'fortran_order': False, 'shape': (3,), }";
        assert_eq!(header, [b"\x93NUMPY\x01\0v\0", format!("{text:117}\n").as_bytes()].concat());
    }
}
