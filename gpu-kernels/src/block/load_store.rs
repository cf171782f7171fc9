//! Moving a block's tile between memory and registers.

use bytemuck::Pod;

use self::sealed::Source;
use crate::intrinsics::bits::{map_words, opaque};
use crate::intrinsics::memory::{Global, access_bytes};
use crate::{Block, GlobalSlice};

/// What a [tile](Block#tiles) is loaded from: a [`GlobalSlice<T>`] or a `&[T]`. It is sealed.
pub trait TileSource<T>: Source<T> {}

impl<T: Pod> TileSource<T> for GlobalSlice<T> {}
impl<T: Pod> TileSource<T> for &[T] {}

impl Block {
    /// Loads the blocked [tile](Self#tiles) that begins at `source[start]`. Places past the end of
    /// `source` get `padding`, and all may be.
    ///
    /// A thread loads its items in the widest vectors that divide `[T; N]`, of up to 16 bytes. That
    /// takes a `source[start]` that is aligned for them, and a `T` of 1, 2 or a multiple of 4 bytes.
    /// Otherwise it loads them one by one, and [`Self::load_striped`] coalesces better.
    ///
    /// Any thread may call this. It has no barrier and no scratch.
    #[inline(always)]
    pub fn load_blocked<T: Pod, const N: usize>(
        self,
        source: impl TileSource<T>,
        start: usize,
        padding: T,
    ) -> [T; N] {
        let own = source.skip(start).skip(self.thread() * N);
        if gains_from_vectors::<T, N>()
            && let Some(run) = own.first_vector()
        {
            return run;
        }
        load_each(own, 1, padding)
    }

    /// [`Self::load_blocked`], of a striped tile. It is coalesced at any address.
    #[inline(always)]
    pub fn load_striped<T: Pod, const N: usize>(
        self,
        source: impl TileSource<T>,
        start: usize,
        padding: T,
    ) -> [T; N] {
        load_each(source.skip(start).skip(self.thread()), self.threads(), padding)
    }

    /// Stores a blocked [tile](Self#tiles) from `target[start]` on, and leaves out the places past
    /// the end of `target`. It uses vectors where [`Self::load_blocked`] would.
    ///
    /// Any thread may call this. It has no barrier and no scratch.
    #[inline(always)]
    pub fn store_blocked<T: Pod, const N: usize>(
        self,
        target: GlobalSlice<T>,
        start: usize,
        items: [T; N],
    ) {
        let own = target.skip(start).skip(self.thread() * N);
        if gains_from_vectors::<T, N>()
            && let Some(run) = vector_pointer(own)
        {
            // SAFETY: the run is in bounds and aligned, and the kernel's contract rules out races.
            return unsafe { run.write_vector(items) };
        }
        store_each(own, 1, items);
    }

    /// [`Self::store_blocked`], of a striped tile. It is coalesced at any address.
    #[inline(always)]
    pub fn store_striped<T: Pod, const N: usize>(
        self,
        target: GlobalSlice<T>,
        start: usize,
        items: [T; N],
    ) {
        store_each(target.skip(start).skip(self.thread()), self.threads(), items);
    }
}

/// The first `N` items that lie `stride` apart, or `padding` for those past the end.
#[inline(always)]
fn load_each<T: Pod, const N: usize>(source: impl Source<T>, stride: usize, padding: T) -> [T; N] {
    // Else LLVM would choose between addresses, and put `padding` in local memory.
    let mut items = [map_words(padding, opaque); N];
    for index in 0..N {
        if index * stride < source.item_count() {
            items[index] = source.item_at(index * stride);
        }
    }
    items
}

/// Stores `items` `stride` apart, as far as `target` goes.
#[inline(always)]
fn store_each<T: Pod, const N: usize>(target: GlobalSlice<T>, stride: usize, items: [T; N]) {
    for index in 0..N {
        if index * stride < target.len() {
            target.write(index * stride, items[index]);
        }
    }
}

/// Whether a run can take wider accesses than the alignment of its items promises.
#[inline(always)]
const fn gains_from_vectors<T, const N: usize>() -> bool {
    const { assert!(N > 0, "a thread holds at least one item") };
    access_bytes(size_of::<[T; N]>()) > align_of::<T>() && !straddles_words::<T>()
}

/// Whether a `T` of an array can share one word and go on into the next. Moving such an array in
/// vectors makes LLVM put it in local memory.
#[inline(always)]
pub(super) const fn straddles_words<T>() -> bool {
    size_of::<T>() > 2 && !size_of::<T>().is_multiple_of(4)
}

/// The first `N` items, if there are that many and they are aligned for vectors.
#[inline(always)]
fn vector_pointer<T, const N: usize>(slice: GlobalSlice<T>) -> Option<Global<[T; N]>> {
    (slice.len() >= N).then(|| slice.pointer(0).cast()).filter(|run| run.is_vector_aligned())
}

mod sealed {
    use super::*;

    pub trait Source<T>: Copy {
        fn item_count(self) -> usize;
        fn item_at(self, index: usize) -> T;
        /// The items behind the first `count`, if any. A thread's indices into them are constants,
        /// which take no registers.
        fn skip(self, count: usize) -> Self;
        /// The first `N` items, if there are that many and they are aligned for vectors.
        fn first_vector<const N: usize>(self) -> Option<[T; N]>;
    }

    impl<T: Pod> Source<T> for GlobalSlice<T> {
        #[inline(always)]
        fn item_count(self) -> usize {
            self.len()
        }

        #[inline(always)]
        fn item_at(self, index: usize) -> T {
            self.read(index)
        }

        #[inline(always)]
        fn skip(self, count: usize) -> Self {
            self.slice(count.min(self.len())..self.len())
        }

        #[inline(always)]
        fn first_vector<const N: usize>(self) -> Option<[T; N]> {
            // SAFETY: the run is in bounds and aligned, and the kernel's contract rules out races.
            vector_pointer(self).map(|run| unsafe { run.read_vector() })
        }
    }

    /// A reference may point into any state space, so the compiler chooses these loads.
    impl<T: Pod> Source<T> for &[T] {
        #[inline(always)]
        fn item_count(self) -> usize {
            self.len()
        }

        #[inline(always)]
        fn item_at(self, index: usize) -> T {
            self[index]
        }

        #[inline(always)]
        fn skip(self, count: usize) -> Self {
            &self[count.min(self.len())..]
        }

        #[inline(always)]
        fn first_vector<const N: usize>(self) -> Option<[T; N]> {
            let run: &[T; N] = self.first_chunk()?;
            match access_bytes(size_of::<[T; N]>()) {
                1 => Some(*run),
                2 => copy_in::<u16, _>(run),
                4 => copy_in::<u32, _>(run),
                8 => copy_in::<u64, _>(run),
                _ => copy_in::<u128, _>(run),
            }
        }
    }

    /// Copies `run` a `Vector` at a time, if it is aligned for that.
    #[inline(always)]
    fn copy_in<Vector: Pod, Run: Pod>(run: &Run) -> Option<Run> {
        let vectors: &[Vector] = bytemuck::try_cast_slice(core::slice::from_ref(run)).ok()?;
        let mut copy = Run::zeroed();
        for index in 0..size_of::<Run>() / size_of::<Vector>() {
            // SAFETY: the bytes are inside `copy`, and any bits make a valid `Pod`.
            unsafe { (&raw mut copy).cast::<Vector>().add(index).write_unaligned(vectors[index]) }
        }
        Some(copy)
    }
}
