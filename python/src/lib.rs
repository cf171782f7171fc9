//! `warpwise._native`: arrays on a device, with the library's plans as their methods. The package
//! around it gives those NumPy's arguments and meanings. `_native.pyi` describes what is here.
#![cfg(feature = "extension")]

// Each module uses only those before it.
mod error;

mod dtype;

mod device;

mod array;

mod moves;

mod count;
mod fold;
mod order;
mod transfer;

mod pieces;

/// The module.
#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::array::Array;
    #[pymodule_export]
    use crate::count::{count_between, count_integers, flag_indices, run_lengths};
    #[pymodule_export]
    use crate::device::{Device, Queue};
    #[pymodule_export]
    use crate::error::NoGpuError;
    #[pymodule_export]
    use crate::fold::{arg_reduce, reduce, scan, segment_reduce, segment_scan};
    #[pymodule_export]
    use crate::moves::{assign, cast, copy, empty, gather, iota, reshape, scatter};
    #[pymodule_export]
    use crate::order::{blend, kth, search, segment_sort, segment_top_k, sort, top_k};
    #[pymodule_export]
    use crate::pieces::{HostBytes, HostLine};
    #[pymodule_export]
    use crate::transfer::{borrow, download, release, upload};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
