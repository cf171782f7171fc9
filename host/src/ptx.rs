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

macro_rules! kernels {
    ($operator:literal) => {
        Kernels { scan: kernel!("scan_", $operator), reduce: kernel!("reduce_", $operator) }
    };
}

// Statics, so that each text has one address: loaded modules are found by it.
pub static SUM_U32: Kernels = kernels!("sum_u32");
pub static SUM_U64: Kernels = kernels!("sum_u64");
pub static SUM_F32: Kernels = kernels!("sum_f32");
pub static SUM_F64: Kernels = kernels!("sum_f64");
pub static SUM_WIDENING: Kernels = kernels!("sum_widening");
pub static MAX_U32: Kernels = kernels!("max_u32");
pub static MAX_U64: Kernels = kernels!("max_u64");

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

pub static SORT_U32: SortKernels = sort_kernels!("u32");
pub static SORT_U64: SortKernels = sort_kernels!("u64");
