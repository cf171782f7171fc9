//! `printf` and failed assertions.

use fish_printf::Arg;

use super::step::Step;
use crate::config::Event;
use crate::error::{Error, Result};
use crate::limits;
use crate::memory::value::read_prefix;

/// What a call costs on the clock, beyond one for each byte.
const PRINTING_TIME: u64 = 256;
/// CUDA's own limit.
const MOST_ARGUMENTS: u32 = 32;

/// The function that a Rust kernel names when it panics. The condition is then its message.
const RUST_PANIC: &str = "panic";

/// The packed arguments of a call.
struct Arguments {
    next: u64,
    taken: u32,
    lane: usize,
}

/// Returns the number of arguments taken, as CUDA's does.
pub fn printf(step: &mut Step<'_, '_>, arguments: &[impl AsRef<[u8]>], lane: usize) -> Result<u64> {
    let [format, next] =
        [0, 1].map(|at| arguments.get(at).map_or(0, |bytes| read_prefix(bytes.as_ref())));
    let mut arguments = Arguments { next, taken: 0, lane };
    let Some(text) =
        string(step, format, lane).and_then(|format| expand(step, &format, &mut arguments))
    else {
        let message = format!(
            "`printf` has a bad pointer or format, more than {MOST_ARGUMENTS} arguments, or a field of more than {} bytes",
            limits::PRINTED_BYTES
        );
        return Err(step.trap(1 << lane, &message, "prints"));
    };
    step.machine.clock += PRINTING_TIME + text.len() as u64;
    if !step.machine.is_replay {
        (step.machine.device.listener)(Event::Printed(&text));
    }
    Ok(arguments.taken.into())
}

pub fn fail_assertion(
    step: &mut Step<'_, '_>,
    arguments: &[impl AsRef<[u8]>],
    lane: usize,
) -> Error {
    let [condition, file, line, function] =
        [0, 1, 2, 3].map(|at| arguments.get(at).map_or(0, |bytes| read_prefix(bytes.as_ref())));
    let [condition, file, function] =
        [condition, file, function].map(|address| string(step, address, lane).unwrap_or_default());
    let place = format!("{file}:{}", line as u32);
    if function == RUST_PANIC {
        return step.trap(1 << lane, &format!("panicked at {place}: {condition}"), "panics");
    }
    step.trap(1 << lane, &format!("the assertion `{condition}` at {place} failed"), "fails it")
}

fn expand(step: &mut Step<'_, '_>, mut format: &str, arguments: &mut Arguments) -> Option<String> {
    let mut text = String::new();
    while let Some(start) = format.find('%') {
        let len =
            format[start + 1..].find(|letter: char| !"-+ #.*0123456789hlzjt".contains(letter))? + 2;
        text += &format[..start];
        convert(step, format.get(start..start + len)?, arguments, &mut text)?;
        format = &format[start + len..];
    }
    Some(text + format)
}

/// Appends one conversion, such as `%-8.3f`.
fn convert(
    step: &mut Step<'_, '_>,
    conversion: &str,
    arguments: &mut Arguments,
    text: &mut String,
) -> Option<()> {
    let mut values = Vec::new();
    let mut widths: Vec<u64> = conversion
        .split(|letter: char| !letter.is_ascii_digit())
        .filter(|digits| !digits.is_empty())
        .map(|digits| digits.parse().unwrap_or(u64::MAX))
        .collect();
    for _ in conversion.matches('*') {
        let width = argument(step, arguments, 4)? as i32;
        widths.push(width.unsigned_abs().into());
        values.push(Arg::SInt(width.into(), 32));
    }
    if widths.iter().any(|&width| width > limits::PRINTED_BYTES as u64) {
        return None;
    }
    let bits: u8 = match conversion {
        _ if conversion.contains(['l', 'z', 'j', 't']) => 64,
        _ => 32 >> conversion.matches('h').count().min(2),
    };
    let (bytes, unused) = (usize::from(bits.max(32) / 8), 64 - bits);
    values.extend(match conversion.chars().next_back()? {
        '%' => None,
        'd' | 'i' => {
            Some(Arg::SInt(((argument(step, arguments, bytes)? << unused) as i64) >> unused, bits))
        }
        'u' | 'o' | 'x' | 'X' => {
            Some(Arg::UInt(argument(step, arguments, bytes)? << unused >> unused))
        }
        'c' => Some(Arg::UInt(argument(step, arguments, 4)? % 256)),
        'p' => Some(Arg::UInt(argument(step, arguments, 8)?)),
        's' => Some(Arg::String(match argument(step, arguments, 8)? {
            0 => "(null)".to_owned(),
            address => string(step, address, arguments.lane)?,
        })),
        _ => Some(Arg::Float(f64::from_bits(argument(step, arguments, 8)?))),
    });
    fish_printf::printf_c_locale(text, conversion, &mut values).ok().map(drop)
}

fn argument(step: &mut Step<'_, '_>, arguments: &mut Arguments, bytes: usize) -> Option<u64> {
    let address = arguments
        .next
        .checked_next_multiple_of(bytes as u64)
        .filter(|_| arguments.taken < MOST_ARGUMENTS)?;
    let value = read_prefix(bytes_from(step, address, arguments.lane)?.get(..bytes)?);
    (arguments.next, arguments.taken) = (address + bytes as u64, arguments.taken + 1);
    Some(value)
}

fn string(step: &mut Step<'_, '_>, address: u64, lane: usize) -> Option<String> {
    let bytes = bytes_from(step, address, lane)?;
    let len = bytes.iter().take(limits::PRINTED_BYTES).position(|&byte| byte == 0)?;
    Some(String::from_utf8_lossy(&bytes[..len]).into_owned())
}

/// The bytes from a generic address to the end of its object.
fn bytes_from<'s>(step: &'s mut Step<'_, '_>, address: u64, lane: usize) -> Option<&'s [u8]> {
    let object = step.object_near(address, lane)?;
    let start = object.find(address, 0)?;
    Some(&step.region(object.region, lane)[start..object.start + object.len])
}
