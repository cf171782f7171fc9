//! What the tests share.

use std::fmt::{Debug, Display};
use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

use bytemuck::{Pod, bytes_of};
use rand::SeedableRng;
use rand::rngs::SmallRng;
use warpwise::{Buffer, Device, Stream};

/// Defines a module of GPU tests that call the generic function of this name with each type.
macro_rules! for_each_type {
    ($test:ident) => {
        mod $test {
            $crate::support::for_each_type!($test: u32 i32 f32 u64 i64 f64);
        }
    };
    ($test:ident: $($type:ident)*) => {$(
        #[test]
        #[ignore = "needs a GPU"]
        fn $type() {
            super::$test::<$type>();
        }
    )*};
}
pub(crate) use for_each_type;

pub fn stream() -> Stream {
    static DEVICE: LazyLock<Device> = LazyLock::new(|| Device::auto().unwrap());
    DEVICE.stream().unwrap()
}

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

/// The `warpwise` binary: the one that `WARPWISE_BIN` names, or else a fresh build.
pub fn warpwise() -> Command {
    static PATH: LazyLock<PathBuf> = LazyLock::new(|| {
        std::env::var_os("WARPWISE_BIN").map(PathBuf::from).unwrap_or_else(|| {
            let build = Command::new(env!("CARGO"))
                .args(["build", "--package=warpwise", "--bin=warpwise", "--message-format=json"])
                .output()
                .unwrap();
            assert!(build.status.success(), "{}", String::from_utf8_lossy(&build.stderr));
            serde_json::Deserializer::from_slice(&build.stdout)
                .into_iter::<serde_json::Value>()
                .find_map(|message| message.unwrap()["executable"].as_str().map(PathBuf::from))
                .unwrap()
        })
    });
    Command::new(&*PATH)
}

/// What a command did.
#[derive(Debug, PartialEq)]
pub struct Outcome {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

pub fn run(command: &mut Command, stdin: &str) -> Outcome {
    use std::io::{Seek, Write};

    let mut input = tempfile::tempfile().unwrap();
    input.write_all(stdin.as_bytes()).unwrap();
    input.rewind().unwrap();
    let output = command.stdin(input).output().unwrap();
    let text = |bytes: Vec<u8>| String::from_utf8(bytes).unwrap();
    Outcome {
        status: output.status.code().unwrap(),
        stdout: text(output.stdout),
        stderr: text(output.stderr),
    }
}

impl Outcome {
    pub fn success(stdout: &str) -> Self {
        Self { status: 0, stdout: stdout.to_owned(), stderr: String::new() }
    }

    pub fn failure(message: &str) -> Self {
        Self { status: 1, stdout: String::new(), stderr: format!("warpwise: {message}\n") }
    }
}
