//! Typed pointers into global and shared memory.
//!
//! Rust's own pointers carry no state space and no access width. These name both, so that each
//! access is the instruction that was meant.

use core::marker::PhantomData;

use bytemuck::{Pod, Zeroable};

use super::bits::{set_word, word};

/// Bytes in the widest access.
pub const VECTOR_BYTES: usize = 16;
/// Bytes in a cache line.
pub const LINE_BYTES: u32 = 128;

/// The widest access that divides `bytes`.
pub const fn access_bytes(bytes: usize) -> usize {
    1 << (bytes | VECTOR_BYTES).trailing_zeros()
}

macro_rules! pointer {
    ($(#[$doc:meta])* $name:ident, $space:literal, $address:ty, $register:ident) => {
        $(#[$doc])*
        #[repr(transparent)]
        pub struct $name<T> {
            address: $address,
            target: PhantomData<T>,
        }

        impl<T> Clone for $name<T> {
            fn clone(&self) -> Self {
                *self
            }
        }
        impl<T> Copy for $name<T> {}

        impl<T> $name<T> {
            /// The pointer with this address.
            #[inline(always)]
            pub const fn new(address: $address) -> Self {
                Self { address, target: PhantomData }
            }

            /// The address, in bytes.
            #[inline(always)]
            pub const fn address(self) -> $address {
                self.address
            }

            /// The pointer `count` items further on. It wraps.
            #[inline(always)]
            pub const fn at(self, count: $address) -> Self {
                Self::new(self.address.wrapping_add(count.wrapping_mul(size_of::<T>() as $address)))
            }

            /// The same address, as a pointer to `U`.
            #[inline(always)]
            pub const fn cast<U>(self) -> $name<U> {
                $name::new(self.address)
            }

            /// The field at `offset` bytes, whose type `_select` gives. Use it through `field!`.
            #[inline(always)]
            pub fn project<F>(self, offset: usize, _select: fn(&T) -> &F) -> $name<F> {
                $name::new(self.address + offset as $address)
            }
        }

        impl<T, const N: usize> $name<[T; N]> {
            /// The array's element at `index`.
            #[inline(always)]
            pub const fn item(self, index: $address) -> $name<T> {
                self.cast::<T>().at(index)
            }
        }

        #[allow(dead_code, reason = "each space gets every access")]
        impl<T: Pod> $name<T> {
            /// Loads the item.
            ///
            /// # Safety
            /// The item is in bounds, aligned, initialised, and not being written.
            #[inline(always)]
            pub unsafe fn read(self) -> T {
                self.load(access_bytes(align_of::<T>()))
            }

            /// Stores the item.
            ///
            /// # Safety
            /// The item is in bounds, aligned, and not being read or written.
            #[inline(always)]
            pub unsafe fn write(self, value: T) {
                self.store(value, access_bytes(align_of::<T>()));
            }

            /// Loads the item with the widest accesses that divide its size.
            ///
            /// # Safety
            /// As for `read`, and the address is a multiple of that width.
            #[inline(always)]
            pub unsafe fn read_vector(self) -> T {
                self.load(access_bytes(size_of::<T>()))
            }

            /// Stores the item with the widest accesses that divide its size.
            ///
            /// # Safety
            /// As for `write`, and the address is a multiple of that width.
            #[inline(always)]
            pub unsafe fn write_vector(self, value: T) {
                self.store(value, access_bytes(size_of::<T>()));
            }

            /// # Safety
            /// As for `read`, and the address is a multiple of `width` bytes.
            #[inline(always)]
            unsafe fn load(self, width: usize) -> T {
                let mut value = T::zeroed();
                for access in 0..size_of::<T>() / width {
                    let offset = access * width;
                    let address = self.cast::<u8>().at(offset as $address).address;
                    let mut words = [0; 4];
                    match width {
                        1 => ptx!(
                            concat!("ld", $space, ".u8 {}, [{}];"),
                            out(reg32) words[0], in($register) address
                        ),
                        2 => ptx!(
                            concat!("ld", $space, ".u16 {}, [{}];"),
                            out(reg32) words[0], in($register) address
                        ),
                        4 => ptx!(
                            concat!("ld", $space, ".b32 {}, [{}];"),
                            out(reg32) words[0], in($register) address
                        ),
                        8 => {
                            let pair: u64;
                            ptx!(
                                concat!("ld", $space, ".b64 {}, [{}];"),
                                out(reg64) pair, in($register) address
                            );
                            words = [pair as u32, (pair >> 32) as u32, 0, 0];
                        }
                        _ => ptx!(
                            concat!("ld", $space, ".v4.b32 {{{}, {}, {}, {}}}, [{}];"),
                            out(reg32) words[0], out(reg32) words[1],
                            out(reg32) words[2], out(reg32) words[3], in($register) address
                        ),
                    }
                    if offset % 4 != 0 {
                        words[0] = words[0] << (offset % 4 * 8) | word(&value, offset / 4);
                    }
                    for index in 0..width.div_ceil(4) {
                        set_word(&mut value, offset / 4 + index, words[index]);
                    }
                }
                value
            }

            /// # Safety
            /// As for `write`, and the address is a multiple of `width` bytes.
            #[inline(always)]
            unsafe fn store(self, value: T, width: usize) {
                for access in 0..size_of::<T>() / width {
                    let offset = access * width;
                    let address = self.cast::<u8>().at(offset as $address).address;
                    let word = |index: usize| word(&value, offset / 4 + index) >> (offset % 4 * 8);
                    match width {
                        1 => ptx!(
                            concat!("st", $space, ".u8 [{}], {};"),
                            in($register) address, in(reg32) word(0)
                        ),
                        2 => ptx!(
                            concat!("st", $space, ".u16 [{}], {};"),
                            in($register) address, in(reg32) word(0)
                        ),
                        4 => ptx!(
                            concat!("st", $space, ".b32 [{}], {};"),
                            in($register) address, in(reg32) word(0)
                        ),
                        8 => ptx!(
                            concat!("st", $space, ".b64 [{}], {};"),
                            in($register) address, in(reg64) u64::from(word(1)) << 32 | u64::from(word(0))
                        ),
                        _ => ptx!(
                            concat!("st", $space, ".v4.b32 [{}], {{{}, {}, {}, {}}};"),
                            in($register) address, in(reg32) word(0), in(reg32) word(1),
                            in(reg32) word(2), in(reg32) word(3)
                        ),
                    }
                }
            }
        }
    };
}

pointer!(
    /// A pointer into global memory.
    Global, ".global", u64, reg64
);
pointer!(
    /// A pointer into this block's shared memory.
    Shared, ".shared", u32, reg32
);

// SAFETY: a transparent `u64`.
unsafe impl<T> Zeroable for Global<T> {}
// SAFETY: a transparent `u64`.
unsafe impl<T: 'static> Pod for Global<T> {}

impl<T> Global<T> {
    /// What parameters use for "none".
    pub const NULL: Self = Self::new(0);

    /// Whether this is [`Self::NULL`].
    #[inline(always)]
    pub const fn is_null(self) -> bool {
        self.address == 0
    }

    /// Whether `read_vector` and `write_vector` may be used at this address.
    #[inline(always)]
    pub const fn is_vector_aligned(self) -> bool {
        self.address & (access_bytes(size_of::<T>()) as u64 - 1) == 0
    }

    /// The same pointer, hidden from LLVM's rewriting.
    #[inline(always)]
    pub fn opaque(mut self) -> Self {
        // SAFETY: emits a comment.
        unsafe { ptx!("// opaque {}", inout(reg64) self.address) };
        self
    }

    /// Starts moving the cache line at this address into L2.
    ///
    /// # Safety
    /// The address is in bounds.
    #[inline(always)]
    pub unsafe fn prefetch(self) {
        ptx!("prefetch.global.L2 [{}];", in(reg64) self.address);
    }
}

/// A pointer to one field of a struct: `field!(pointer, Struct, name)`.
macro_rules! field {
    ($pointer:expr, $struct:ty, $field:tt) => {
        $pointer.project(core::mem::offset_of!($struct, $field), |whole: &$struct| &whole.$field)
    };
}
pub(crate) use field;

/// The start of the shared memory that the launch asked for, aligned to 16 bytes.
///
/// The PTX builder declares the symbol: a `global_asm!` here would not reach other crates.
#[inline(always)]
pub fn dynamic_shared_mem<T>() -> Shared<T> {
    let address: u32;
    // SAFETY: takes an address without using it.
    unsafe { ptx!("mov.u32 {}, dynamic_shared;", out(reg32) address) };
    Shared::new(address)
}

/// The size of the shared memory that the launch asked for.
#[inline(always)]
pub fn dynamic_shared_bytes() -> u32 {
    let bytes;
    // SAFETY: reads a special register.
    unsafe { ptx!("mov.u32 {}, %dynamic_smem_size;", out(reg32) bytes) };
    bytes
}

/// A [`Shared`] pointer to a variable of the block, which the PTX builder declares: one for each
/// place in the source, size and alignment.
#[doc(hidden)]
#[macro_export]
#[cfg_attr(target_arch = "nvptx64", allow_internal_unstable(asm_experimental_arch))]
macro_rules! __static_shared {
    ($name:ident: $type:ty) => {{
        let address: u32;
        #[cfg(target_arch = "nvptx64")]
        #[allow(unused_unsafe)]
        // SAFETY: takes an address without using it.
        unsafe {
            ::core::arch::asm!(
                concat!(
                    "mov.u32 {}, __shared(", module_path!(), ", ", stringify!($name), ", ",
                    line!(), ":", column!(), ", {}, {});"
                ),
                out(reg32) address, const align_of::<$type>(), const size_of::<$type>(),
                options(pure, nomem, nostack),
            )
        };
        #[cfg(not(target_arch = "nvptx64"))]
        {
            address = 0;
        }
        $crate::__private::Shared::<$type>::new(address)
    }};
}
