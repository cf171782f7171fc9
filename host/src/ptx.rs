//! The shipped kernels. `cargo xtask build-ptx` writes one module for each.

/// An entry point, and the module that holds it.
#[derive(Clone, Copy, Debug)]
pub struct Kernel<'a> {
    pub name: &'a str,
    pub ptx: &'a str,
}

/// The two kernels of an operator.
#[derive(Clone, Copy, Debug)]
pub struct Kernels {
    pub scan: Kernel<'static>,
    pub reduce: Kernel<'static>,
}

macro_rules! kernel {
    ($($part:literal),+) => {
        Kernel { name: concat!($($part),+), ptx: include_str!(concat!("../ptx/", $($part),+, ".ptx")) }
    };
}

/// The kernels of an operator for segments.
#[derive(Clone, Copy, Debug)]
pub struct SegmentKernels {
    pub scan: Kernel<'static>,
    pub reduce: Kernel<'static>,
    /// For keys of 4 bytes and of 8.
    pub by_key: [Kernel<'static>; 2],
}

/// All kernels of a built-in operator.
#[derive(Debug)]
pub struct Builtin {
    pub whole: Kernels,
    pub segments: SegmentKernels,
}

macro_rules! builtin {
    ($operator:literal) => {
        Builtin {
            whole: Kernels {
                scan: kernel!("scan_", $operator),
                reduce: kernel!("reduce_", $operator),
            },
            segments: SegmentKernels {
                scan: kernel!("segmented_scan_", $operator),
                reduce: kernel!("segmented_reduce_", $operator),
                by_key: [kernel!("by_u32_", $operator), kernel!("by_u64_", $operator)],
            },
        }
    };
}

// Statics, so that each text has one address: loaded modules are found by it.
pub static SUM_U32: Builtin = builtin!("sum_u32");
pub static SUM_U64: Builtin = builtin!("sum_u64");
pub static SUM_F32: Builtin = builtin!("sum_f32");
pub static SUM_F64: Builtin = builtin!("sum_f64");
pub static SUM_WIDENING: Builtin = builtin!("sum_widening");
pub static MAX_U32: Builtin = builtin!("max_u32");
pub static MAX_U64: Builtin = builtin!("max_u64");
pub static SPLIT_SEGMENTS: Kernel<'static> = kernel!("split_segments");
pub static CELL_OFFSETS: Kernel<'static> = kernel!("cell_offsets");

/// The kernels that serve all types of one width.
#[derive(Debug)]
pub struct WidthKernels {
    pub select_flagged: Kernel<'static>,
    pub select_interval: Kernel<'static>,
    pub select_unique: Kernel<'static>,
    pub histogram: Kernel<'static>,
    pub sort: SortKernels,
}

/// The kernels that sort keys of one width.
#[derive(Debug)]
pub struct SortKernels {
    pub histogram: Kernel<'static>,
    /// For no values, 4-byte values and 8-byte values.
    pub by_value_bytes: [ItemKernels; 3],
}

/// The kernels that move keys and values of given widths.
#[derive(Debug)]
pub struct ItemKernels {
    pub tiny: Kernel<'static>,
    pub short: Kernel<'static>,
    pub long: Kernel<'static>,
    pub finish: Kernel<'static>,
}

macro_rules! sort_kernels {
    ($key:literal) => {
        SortKernels {
            histogram: kernel!("sort_histogram_", $key),
            by_value_bytes: [
                sort_kernels!($key, ""),
                sort_kernels!($key, "_u32"),
                sort_kernels!($key, "_u64"),
            ],
        }
    };
    ($key:literal, $value:literal) => {
        ItemKernels {
            tiny: kernel!("sort_tiny_", $key, $value),
            short: kernel!("sort_short_", $key, $value),
            long: kernel!("sort_long_", $key, $value),
            finish: kernel!("sort_finish_", $key, $value),
        }
    };
}

macro_rules! width_kernels {
    ($key:literal) => {
        WidthKernels {
            select_flagged: kernel!("select_flagged_", $key),
            select_interval: kernel!("select_interval_", $key),
            select_unique: kernel!("select_unique_", $key),
            histogram: kernel!("histogram_", $key),
            sort: sort_kernels!($key),
        }
    };
}

pub static U32: WidthKernels = width_kernels!("u32");
pub static U64: WidthKernels = width_kernels!("u64");
