//! What the tests share.

use std::fmt::{Debug, Display};

use bytemuck::{Pod, bytes_of};
use rand::SeedableRng;
use rand::rngs::SmallRng;
use sha2::{Digest, Sha256};
use warpwise::{Axis, Buffer, Stream};

/// 0, 1, either side of a warp, of a warp's share of a tile and of a tile, and many tiles.
pub fn lengths(tile: usize, threads: u32, many: usize) -> Vec<usize> {
    let edges = [1, 32, tile / threads as usize * 32, tile];
    let mut lengths: Vec<usize> =
        edges.iter().flat_map(|edge| [edge - 1, *edge, edge + 1]).collect();
    lengths.push(many * tile + 77);
    lengths
}

/// `len` items, the same on every run.
pub fn random<T>(len: usize, mut draw: impl FnMut(&mut SmallRng) -> T) -> Vec<T> {
    let mut rng = SmallRng::seed_from_u64(len as u64);
    (0..len).map(|_| draw(&mut rng)).collect()
}

pub fn upload<T: Pod>(stream: &Stream, items: &[T]) -> Buffer<T> {
    Buffer::from_slice(stream, items).unwrap()
}

/// A value that no kernel should leave, or touch outside its output.
pub fn poison<T: Pod>() -> T {
    bytemuck::pod_read_unaligned(&vec![0xa5; size_of::<T>()])
}

/// `items`, with `before` poisoned items in front and three behind.
pub fn padded<T: Pod>(before: usize, items: &[T]) -> Vec<T> {
    [&vec![poison(); before], items, &[poison(); 3]].concat()
}

/// Compares bits, and reports the first difference only.
#[track_caller]
pub fn assert_same<T: Pod + Debug>(found: &[T], expected: &[T], case: impl Display) {
    assert_eq!(found.len(), expected.len(), "{case}");
    if let Some(at) = (0..found.len()).find(|&at| bytes_of(&found[at]) != bytes_of(&expected[at])) {
        panic!("{case}: item {at} of {} is {:?}, not {:?}", found.len(), found[at], expected[at]);
    }
}

/// SHA-256, in hexadecimal.
pub fn digest(bytes: &[u8]) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}

/// A buffer that no kernel has written.
pub fn poisoned<T: Pod>(stream: &Stream, len: usize) -> Buffer<T> {
    upload(stream, &vec![poison(); len])
}

/// Asserts that `found` has the `expected` items, and poison behind them.
#[track_caller]
pub fn assert_front<T: Pod + Debug>(found: &Buffer<T>, expected: &[T], case: impl Display) {
    let rest = vec![poison(); found.len() - expected.len()];
    assert_same(&found.to_vec().unwrap(), &[expected, &rest].concat(), case);
}

pub fn narrowed(indices: &[usize]) -> Vec<u32> {
    indices.iter().map(|&index| index as u32).collect()
}

pub fn axis(shape: [usize; 3]) -> Axis {
    Axis::new(&shape, 1).unwrap()
}

/// Writes what a GPU gave to the folder that `WARPWISE_RECORD` names, if it names one.
pub fn record(file: &str, lines: &[String]) {
    if let Some(folder) = std::env::var_os("WARPWISE_RECORD") {
        std::fs::write(std::path::Path::new(&folder).join(file), lines.join("\n") + "\n").unwrap();
    }
}
