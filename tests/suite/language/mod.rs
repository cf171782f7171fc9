//! Ordinary Rust in a kernel gives what it gives on the host.

mod floats;
mod launches;
mod text;
mod values;

use std::fmt::Debug;

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use warpwise::{Buffer, Result, Stream};
use warpwise_test_language::launches::Affine;

use crate::support::upload;

include!("../../language/kernels.rs");

fn kernels(stream: &Stream) -> Kernels {
    Kernels::new(stream.device()).unwrap()
}

/// What a table's kernel gives for each of `inputs`.
fn launched<I: Pod, R: Pod>(
    stream: &Stream,
    inputs: &[I],
    launch: impl FnOnce(&Buffer<I>, &mut Buffer<R>) -> Result<()>,
) -> Vec<R> {
    let mut results = Buffer::uninitialized(stream, inputs.len()).unwrap();
    launch(&upload(stream, inputs), &mut results).unwrap();
    results.to_vec().unwrap()
}

/// Names each expression that differs from the host's, with the first input at which it does.
#[track_caller]
fn assert_as_on_host<I: Debug, const N: usize>(
    names: &[&str],
    inputs: &[I],
    found: &[[u64; N]],
    on_host: fn(&I, &mut [u64; N]),
) {
    let mut differences = std::collections::BTreeMap::new();
    for (input, found) in inputs.iter().zip(found) {
        let mut expected = Zeroable::zeroed();
        on_host(input, &mut expected);
        for at in (0..N).filter(|&at| found[at] != expected[at]) {
            let difference = || format!("{input:?}: {:#x}, not {:#x}", found[at], expected[at]);
            differences.entry(names[at]).or_insert_with(difference);
        }
    }
    assert!(differences.is_empty(), "{differences:#?}");
}

/// Runs the table of this name on the device and on the host, and compares every bit.
macro_rules! compare {
    ($stream:ident, $kernels:ident, $module:ident::$table:ident, $inputs:expr) => {{
        use warpwise_test_language::$module::$table;
        let inputs = $inputs;
        let found = $crate::language::launched($stream, &inputs, |inputs, results| {
            $kernels.$table($stream, inputs, results)
        });
        $crate::language::assert_as_on_host($table::NAMES, &inputs, &found, $table);
    }};
}
use compare;
