//! Memory that many threads use at once, with checked bounds.

use core::ops::Range;

use bytemuck::Pod;

use crate::intrinsics::atomic::Place;
use crate::intrinsics::memory::{Global, Shared};
use crate::{Atomic, Block};

/// Indexing it checks bounds as any slice does, with the same messages.
const NOTHINGS: &[()] = &[(); usize::MAX];

macro_rules! slice {
    ($(#[$doc:meta])* $name:ident, $pointer:ident, $address:ty) => {
        $(#[$doc])*
        ///
        /// Items are copied in and out, since no reference to them could be exclusive. An index
        /// out of bounds panics, which stops the launch.
        #[repr(C)]
        pub struct $name<T> {
            start: $pointer<T>,
            len: $address,
        }

        impl<T> Clone for $name<T> {
            fn clone(&self) -> Self {
                *self
            }
        }
        impl<T> Copy for $name<T> {}

        impl<T> $name<T> {
            /// # Safety
            /// `len` aligned items lie at `start`, and are used as the [`Block`] contract says.
            #[doc(hidden)]
            #[inline(always)]
            pub unsafe fn from_raw_parts(_: Block, start: $pointer<T>, len: usize) -> Self {
                Self { start, len: len as $address }
            }

            /// The number of items.
            #[inline(always)]
            pub fn len(self) -> usize {
                self.len as usize
            }

            /// Whether there are no items.
            #[inline(always)]
            pub fn is_empty(self) -> bool {
                self.len == 0
            }

            /// The items in `range`.
            #[inline(always)]
            #[track_caller]
            pub fn slice(self, range: Range<usize>) -> Self {
                _ = &NOTHINGS[..self.len()][range.clone()];
                Self { start: self.start.at(range.start as $address), len: range.len() as $address }
            }

            /// The item at `index`, for atomic access.
            #[inline(always)]
            #[track_caller]
            pub fn atomic(self, index: usize) -> Atomic<T> {
                // SAFETY: the item is in bounds.
                unsafe { self.pointer(index).atomic() }
            }

            #[inline(always)]
            #[track_caller]
            pub(crate) fn pointer(self, index: usize) -> $pointer<T> {
                _ = &NOTHINGS[..self.len()][index];
                self.start.at(index as $address)
            }
        }

        impl<T: Pod> $name<T> {
            /// The item at `index`.
            #[inline(always)]
            #[track_caller]
            pub fn read(self, index: usize) -> T {
                // SAFETY: the item is in bounds, and the kernel's contract rules out races.
                unsafe { self.pointer(index).read() }
            }

            /// The item at `index`, or `None` past the end.
            #[inline(always)]
            pub fn get(self, index: usize) -> Option<T> {
                if index < self.len() { Some(self.read(index)) } else { None }
            }

            /// Replaces the item at `index`.
            #[inline(always)]
            #[track_caller]
            pub fn write(self, index: usize, value: T) {
                // SAFETY: the item is in bounds, and the kernel's contract rules out races.
                unsafe { self.pointer(index).write(value) }
            }
        }

        impl<T> $pointer<T> {
            /// The item, for atomic access.
            ///
            /// # Safety
            /// It is in bounds and aligned.
            #[inline(always)]
            pub(crate) unsafe fn atomic(self) -> Atomic<T> {
                Atomic::new(Place::$pointer(self.address().into()))
            }
        }
    };
}

slice!(
    /// Items in global memory. As a kernel's parameter, it takes a buffer or a slice of one.
    GlobalSlice, Global, u64
);
slice!(
    /// Items in a block's shared memory, from [`shared!`](crate::shared) or
    /// [`Block::dynamic_shared`]. They start out unwritten.
    SharedSlice, Shared, u32
);

impl<T> SharedSlice<T> {
    /// Its start and its length.
    #[inline(always)]
    pub(crate) fn raw_parts(self) -> (Shared<T>, u32) {
        (self.start, self.len)
    }
}

/// Declares arrays in shared memory, each as a [`SharedSlice`] of that name.
///
/// All threads of a block get the same array from one declaration, however often they pass it.
///
/// ```
/// use warpwise_kernels::{Block, shared};
///
/// fn reverse(block: Block, item: f32) -> f32 {
///     shared!(block, items: [f32; 256]);
///     items.write(block.thread(), item);
///     block.sync();
///     items.read(block.threads() - 1 - block.thread())
/// }
/// ```
#[macro_export]
macro_rules! shared {
    ($block:expr, $($name:ident: [$item:ty; $len:expr]),+ $(,)?) => {$(
        let $name = {
            let (block, len) = ($block, const { $len });
            let start = $crate::__static_shared!($name: [$item; $len]).cast();
            // SAFETY: the variable was just declared with this type.
            unsafe { $crate::SharedSlice::<$item>::from_raw_parts(block, start, len) }
        };
    )+};
}
