//! Reporting a panic. The builder links each function in place of one of `core`'s, whose parameters
//! and message it has. Only the first uses `core`'s formatting.

use core::fmt::{Arguments, Write};
use core::panic::{Location, PanicInfo};

use crate::intrinsics::system;
use crate::print::Text;

const DIGITS: &str = "0123456789";

#[unsafe(no_mangle)]
fn warpwise_panic(info: &PanicInfo<'_>) -> ! {
    let mut message = Text::new();
    // A long message is cut short.
    _ = write!(message, "{}", info.message());
    fail(&message, info.location().unwrap_or(Location::caller()))
}

#[unsafe(no_mangle)]
fn warpwise_panic_literal(message: Arguments<'_>, at: &Location<'_>) -> ! {
    warpwise_expect_failed(message.as_str().unwrap_or_default(), at)
}

#[unsafe(no_mangle)]
fn warpwise_bad_clamp(_: Arguments<'_>, at: &Location<'_>) -> ! {
    warpwise_expect_failed("min > max, or either was NaN", at)
}

#[unsafe(no_mangle)]
fn warpwise_expect_failed(text: &str, at: &Location<'_>) -> ! {
    let mut message = Text::new();
    message.push(text);
    fail(&message, at)
}

#[unsafe(no_mangle)]
fn warpwise_panic_bounds_check(index: usize, len: usize, at: &Location<'_>) -> ! {
    fail_with(&[("index out of bounds: the len is ", len), (" but the index is ", index)], "", at)
}

#[unsafe(no_mangle)]
fn warpwise_slice_index_fail(start: usize, end: usize, len: usize, at: &Location<'_>) -> ! {
    let length = (" out of range for slice of length ", len);
    let parts = if start > len {
        [("range start index ", start), length]
    } else if start > end && end <= len {
        [("slice index starts at ", start), (" but ends at ", end)]
    } else {
        [("range end index ", end), length]
    };
    fail_with(&parts, "", at)
}

#[unsafe(no_mangle)]
fn warpwise_len_mismatch_fail(target: usize, source: usize, at: &Location<'_>) -> ! {
    let source = ("copy_from_slice: source slice length (", source);
    fail_with(&[source, (") does not match destination slice length (", target)], ")", at)
}

/// The message is each text with its number, and then `end`.
#[inline(never)]
fn fail_with(parts: &[(&str, usize)], end: &str, at: &Location<'_>) -> ! {
    let mut message = Text::new();
    for &(text, number) in parts {
        message.push(text);
        let mut place = 10_usize.pow(number.checked_ilog10().unwrap_or(0));
        while let Some(leading) = number.checked_div(place) {
            message.push(DIGITS.get(leading % 10..leading % 10 + 1).unwrap_or_default());
            place /= 10;
        }
    }
    message.push(end);
    fail(&message, at)
}

#[inline(always)]
fn fail(message: &Text, at: &Location<'_>) -> ! {
    // SAFETY: a `Text` that was never emptied ends in a NUL.
    unsafe { system::fail(message.as_ptr(), at.file_as_c_str(), at.line()) }
}
