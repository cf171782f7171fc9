//! The scan and the reduction of a 32-byte monoid, beside a sum of as many bytes.

use anyhow::{Result, ensure};
use rand::RngExt;
use warpwise::{Buffer, Custom, Reduce, Scan, Stream, Sum};
use warpwise_kernels::Monoid;
use warpwise_test_kernels::Moments;

use crate::support::{kernels_of, random, row};

/// Many times L2.
const ITEMS: usize = 1 << 24;
const TOLERANCE: f64 = 1e-9;

pub fn race(stream: &Stream) -> Result<()> {
    println!("| Work on {ITEMS} items | Moments, µs | Sum of `f64`, µs | Sum ÷ moments |");
    println!("|---|--:|--:|--:|");
    let items = random(ITEMS, |rng| Moments::of(rng.random()));
    let floats: &[f64] = bytemuck::cast_slice(&items);
    let (input, plain_input) =
        (Buffer::from_slice(stream, &items)?, Buffer::from_slice(stream, floats)?);
    // SAFETY: the text has the kernels of that name, and `build-ptx --check` keeps it current.
    let operator = unsafe { Custom::<Moments>::from_ptx(kernels_of("moments")) };

    let (mut wide, mut plain) =
        (Reduce::new(stream, operator, ITEMS)?, Reduce::new(stream, Sum, floats.len())?);
    let (mut total, mut sum) = (Buffer::zeroed(stream, 1)?, Buffer::zeroed(stream, 1)?);
    row(
        (stream, "reduce"),
        || wide.run_into(&input, &mut total),
        || plain.run_into(&plain_input, &mut sum),
    )?;
    let (mut wide, mut plain) =
        (Scan::new(stream, operator, ITEMS)?, Scan::new(stream, Sum, floats.len())?);
    let (mut totals, mut sums) =
        (Buffer::zeroed(stream, ITEMS)?, Buffer::zeroed(stream, floats.len())?);
    row(
        (stream, "scan"),
        || wide.inclusive(&input, &mut totals),
        || plain.inclusive(&plain_input, &mut sums),
    )?;

    let is_close = |found: f64, expected: f64| (found - expected).abs() <= TOLERANCE * expected;
    let agrees = |found: Moments, expected: Moments| {
        found.count == expected.count && is_close(found.mean, expected.mean)
    };
    let mut expected = Moments::IDENTITY;
    for (&item, found) in items.iter().zip(totals.to_vec()?) {
        expected = Moments::combine(expected, item);
        ensure!(agrees(found, expected), "the scan gave {found:?}, not {expected:?}");
    }
    ensure!(agrees(total.to_vec()?[0], expected), "the reduction gave a wrong result");
    let found = [sum.to_vec()?[0], sums.slice(floats.len() - 1..)?.to_vec()?[0]];
    ensure!(found.iter().all(|&it| is_close(it, floats.iter().sum())), "a sum is wrong");
    Ok(())
}
