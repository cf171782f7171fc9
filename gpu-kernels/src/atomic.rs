//! Atomic access to one item.

use core::marker::PhantomData;
use core::sync::atomic::Ordering;

use bytemuck::cast;

use crate::intrinsics::atomic::{Place, Update, Word};

/// An item of a slice, for atomic access. The methods are those of `core`'s atomics.
///
/// In shared memory it has block scope, and in global memory device scope. The atomics of `core`
/// itself lose their ordering on this target.
pub struct Atomic<T> {
    pub(crate) place: Place,
    item: PhantomData<T>,
}

impl<T> Clone for Atomic<T> {
    fn clone(&self) -> Self {
        *self
    }
}
impl<T> Copy for Atomic<T> {}

impl<T> Atomic<T> {
    /// # Safety
    /// A `T` at `place` is in bounds and aligned.
    #[inline(always)]
    pub(crate) unsafe fn new(place: Place) -> Self {
        Self { place, item: PhantomData }
    }
}

macro_rules! updates {
    ($item:ty, $word:ty: $($doc:literal $name:ident = $update:ident;)*) => {
        impl Atomic<$item> {$(
            #[doc = $doc]
            #[doc = "Returns what was there."]
            #[inline(always)]
            pub fn $name(self, value: $item, order: Ordering) -> $item {
                // SAFETY: `new` was given a place in bounds.
                cast(unsafe { <$word>::update(cast(value), Update::$update, self.place, order) })
            }
        )*}
    };
}

macro_rules! number {
    ($item:ty, $word:ty, $add:ident) => {
        impl Atomic<$item> {
            /// Reads the item. A releasing `order` panics.
            #[inline(always)]
            pub fn load(self, order: Ordering) -> $item {
                // SAFETY: `new` was given a place in bounds.
                cast(unsafe { <$word>::load(self.place, order) })
            }

            /// Writes the item. An acquiring `order` panics.
            #[inline(always)]
            pub fn store(self, value: $item, order: Ordering) {
                // SAFETY: `new` was given a place in bounds.
                unsafe { <$word>::store(cast(value), self.place, order) }
            }

            /// Writes `new` if the item has the bits of `current`. Returns what was there.
            #[inline(always)]
            pub fn compare_and_swap(self, current: $item, new: $item, order: Ordering) -> $item {
                // SAFETY: `new` was given a place in bounds.
                cast(unsafe { <$word>::swap_if(cast(new), cast(current), self.place, order) })
            }
        }

        updates! { $item, $word:
            "Writes `value`." swap = Swap;
            "Adds `value`. Integers wrap." fetch_add = $add;
        }
    };
}

macro_rules! integer {
    ($item:ty, $word:ty, $min:ident, $max:ident) => {
        number!($item, $word, Add);
        updates! { $item, $word:
            "Keeps the lesser." fetch_min = $min;
            "Keeps the greater." fetch_max = $max;
            "Clears the bits that `value` lacks." fetch_and = And;
            "Sets the bits of `value`." fetch_or = Or;
            "Flips the bits of `value`." fetch_xor = Xor;
        }
    };
}

integer!(u32, u32, MinUnsigned, MaxUnsigned);
integer!(i32, u32, MinSigned, MaxSigned);
integer!(u64, u64, MinUnsigned, MaxUnsigned);
integer!(i64, u64, MinSigned, MaxSigned);
number!(f32, u32, AddFloat);
number!(f64, u64, AddFloat);
