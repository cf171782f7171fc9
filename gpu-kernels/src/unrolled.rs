//! Arrays that stay in registers. `core`'s own `from_fn` and `map` are left as loops over local
//! memory once their closure is long.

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
