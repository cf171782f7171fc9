//! The stamp by which the host tells PTX that it cannot launch. PTX with none is of version 1.

#[doc(hidden)]
#[macro_export]
macro_rules! __interface_version {
    () => {
        2
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __stamp_prefix {
    () => {
        "warpwise_interface_"
    };
}

/// The version of all that a user's PTX and the host must agree on: the names, parameters, tiles and
/// scratch of the [exported](super::export) kernels, and how `#[kernel]` takes its arguments.
///
/// A change to any of those needs a new version, and a host that still launches the older ones.
///
/// Version 2 gives scans, reductions, selections and reductions by key a [`Count`] as their last
/// argument, and lets a segmented scan do without its split. Its scans and reductions of items over
/// 8 bytes have other blocks and tiles, and it adds the kernels of maps and comparators.
///
/// [`Count`]: super::count::Count
pub const INTERFACE_VERSION: u32 = __interface_version!();

/// The stamp of a kernel is a variable whose name is this, the version, `_` and the kernel's name.
pub const STAMP_PREFIX: &str = __stamp_prefix!();

/// Stamps the kernel `$name`. Unlike a comment, a variable survives any builder.
#[doc(hidden)]
#[macro_export]
macro_rules! __stamp {
    ($name:expr) => {
        #[cfg(target_arch = "nvptx64")]
        const _: () = {
            #[unsafe(export_name = concat!($crate::__stamp_prefix!(), $crate::__interface_version!(), "_", $name))]
            static STAMP: u8 = 0;
        };
    };
}
