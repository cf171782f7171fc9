//! What the device says of itself. It is an H100, without what the emulator lacks.

use warpwise_emulator::limits;

pub const NAME: &str = "warpwise emulator";
pub const UUID: [u8; 16] = *b"warpwiseemulator";
pub const BUS_ID: &str = "0000:01:00.0";
pub const DRIVER_VERSION: i32 = 13_000;
pub const MULTIPROCESSORS: usize = limits::RESIDENT_MULTIPROCESSORS;
/// What a block may have without asking, and at most.
pub const SHARED_BYTES: usize = limits::STATIC_SHARED_BYTES;
pub const MOST_SHARED_BYTES: usize = limits::MULTIPROCESSOR_SHARED_BYTES - RESERVED_SHARED_BYTES;
pub const RESERVED_SHARED_BYTES: usize = 1 << 10;
pub const MULTIPROCESSOR_THREADS: usize = limits::RESIDENT_THREADS / MULTIPROCESSORS;
pub const PITCH_ALIGNMENT: usize = 512;
/// The emulator counts none, so every kernel has the most that leave it all its threads.
pub const REGISTERS: usize = 32;
pub const WARP: usize = 32;
/// The greatest priority of a stream. The least is 0.
pub const GREATEST_PRIORITY: i32 = -5;
const LAST_ATTRIBUTE: u32 = 147;

/// By the numbers of `CUdevice_attribute`, which are also `cudaDeviceAttr`'s.
pub fn attribute(number: u32) -> Option<i32> {
    let value = match number {
        1 => limits::BLOCK_THREADS as usize,
        2..=4 => limits::BLOCK[number as usize - 2] as usize,
        5..=7 => limits::GRID[number as usize - 5] as usize,
        8 => SHARED_BYTES,
        9 => 64 << 10, // Constant memory
        10 => WARP,
        11 => i32::MAX as usize, // Pitch
        12 | 82 => REGISTERS * MULTIPROCESSOR_THREADS,
        13 => 1_980_000, // Clock, in kHz
        14 | 30 => PITCH_ALIGNMENT,
        16 => MULTIPROCESSORS,
        36 => 2_619_000, // Memory clock, in kHz
        37 => 5120,      // Bits of the memory bus
        38 => 50 << 20,  // L2 cache
        39 => MULTIPROCESSOR_THREADS,
        40 => 3,  // Copy engines
        51 => 32, // Alignment of a texture's pitch
        75 => 9,  // Major compute capability
        81 => limits::MULTIPROCESSOR_SHARED_BYTES,
        87 => 2, // Speed of single against double precision
        97 => MOST_SHARED_BYTES,
        106 => limits::MULTIPROCESSOR_BLOCKS,
        108 => 30 << 20,  // Persisting L2 cache
        109 => 128 << 20, // Access policy window
        111 => RESERVED_SHARED_BYTES,
        // Overlap, mapped host memory, concurrent kernels, the PCI bus, unified addressing
        15 | 19 | 31 | 33 | 41 => 1,
        // Priorities, both L1 caches, managed memory and concurrent access to it, preemption
        78..=80 | 83 | 89 | 90 => 1,
        // Registered memory at its host address, cooperative launches, registering, pools
        91 | 95 | 99 | 115 => 1,
        // Clusters, one memory domain, tensor maps
        120 | 126 | 127 => 1,
        _ if (1..=LAST_ATTRIBUTE).contains(&number) => 0,
        _ => return None,
    };
    Some(value as i32)
}

/// A field of `cudaDeviceProp`, by the attribute that it holds.
enum Field {
    Int(u32),
    Size(u32),
    /// An `int` that CUDA 13 has dropped.
    Old(u32),
    /// So many `int`s of limits and features that are all 0.
    Zeros(usize),
}

/// From `sharedMemPerBlock` to `clusterLaunch`.
#[rustfmt::skip]
const FIELDS: &[Field] = {
    use Field::*;
    &[
        Size(8), Int(12), Int(10), Size(11), Int(1), Int(2), Int(3), Int(4), Int(5), Int(6), Int(7),
        Old(13), Size(9), Int(75), Int(76), Size(14), Size(51), Old(15), Int(16), Old(17), Int(18),
        Int(19), Old(20), Old(69), Zeros(39), Size(30), Int(31), Int(32), Int(33), Int(34), Int(50),
        Int(35), Int(40), Int(41), Old(36), Int(37), Int(38), Int(108), Int(39), Int(78), Int(79),
        Int(80), Size(81), Int(82), Int(83), Int(84), Int(85), Int(86), Old(87), Int(88), Int(89),
        Int(90), Int(91), Int(95), Old(96), Size(97), Int(100), Int(101), Int(106), Int(109),
        Size(111), Int(99), Zeros(3), Int(115), Zeros(6), Int(120),
    ]
};
const NAME_BYTES: usize = 256;
/// Where `totalGlobalMem` is.
const MEMORY_AT: usize = 288;

/// The `cudaDeviceProp` of CUDA 12 or of CUDA 13.
pub fn properties(is_cuda_12: bool, memory_bytes: usize) -> Vec<u8> {
    let mut bytes = NAME.as_bytes().to_vec();
    bytes.resize(NAME_BYTES, 0);
    bytes.extend(UUID);
    bytes.resize(MEMORY_AT, 0);
    bytes.extend(memory_bytes.to_le_bytes());
    let value = |number| attribute(number).expect("the fields name attributes");
    for field in FIELDS {
        match *field {
            Field::Old(_) if !is_cuda_12 => {}
            Field::Int(number) | Field::Old(number) => bytes.extend(value(number).to_le_bytes()),
            Field::Size(number) => {
                bytes.resize(bytes.len().next_multiple_of(size_of::<usize>()), 0);
                bytes.extend((value(number) as usize).to_le_bytes());
            }
            Field::Zeros(count) => bytes.resize(bytes.len() + count * size_of::<i32>(), 0),
        }
    }
    bytes.resize(if is_cuda_12 { 1032 } else { 1008 }, 0);
    bytes
}

/// The blocks of so many threads and bytes of shared memory that one multiprocessor holds.
pub fn occupancy(threads: usize, shared_bytes: usize) -> usize {
    let by_shared =
        limits::MULTIPROCESSOR_SHARED_BYTES / shared_bytes.saturating_add(RESERVED_SHARED_BYTES);
    let by_threads = MULTIPROCESSOR_THREADS / threads.max(1).next_multiple_of(WARP);
    by_threads.min(by_shared).min(limits::MULTIPROCESSOR_BLOCKS)
}
