//! Arrays that stay in registers. `core`'s own `from_fn` and `map` are left as loops over local
//! memory once their closure is long.

use bytemuck::Pod;

use crate::intrinsics::bits::{map_words, opaque};

/// The array of `item(index)`. It is not empty.
#[inline(always)]
pub fn array<T: Copy, const N: usize>(mut item: impl FnMut(usize) -> T) -> [T; N] {
    let mut items = [item(0); N];
    for index in 1..N {
        items[index] = item(index);
    }
    items
}

/// Each of the `items`, converted.
#[inline(always)]
pub fn map<T: Copy, U: Copy, const N: usize>(items: [T; N], convert: impl Fn(T) -> U) -> [U; N] {
    array(|index| convert(items[index]))
}

/// The item at an `index` that is known only at run time. `N` is a power of two.
#[inline(always)]
pub fn select<T: Pod, const N: usize>(mut items: [T; N], index: u32) -> T {
    for bit in 0..N.ilog2() {
        for pair in 0..N / 2 {
            if pair < N >> (bit + 1) {
                // Else LLVM would index local memory.
                let [even, odd] = [items[2 * pair], items[2 * pair + 1]];
                items[pair] = map_words(if index >> bit & 1 == 0 { even } else { odd }, opaque);
            }
        }
    }
    items[0]
}

/// `items[index]`, or else the first. Indexing would copy the parameters to local memory.
#[inline(always)]
pub fn own_of<T: Copy, const N: usize>(items: &[T; N], index: u32) -> T {
    (1..N).fold(items[0], |own, at| if opaque(index) == at as u32 { items[at] } else { own })
}
