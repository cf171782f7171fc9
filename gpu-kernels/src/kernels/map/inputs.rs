//! The buffers that a map reads side by side.

use bytemuck::Pod;

use crate::intrinsics::memory::Global;
use crate::kernels::shape::register_bytes;
use crate::unrolled;
use crate::warp::tile::{self, Tile};

/// The most inputs of a map.
pub const MAX_INPUTS: usize = 3;

/// Where each input starts. Those that a map lacks are unused.
pub type Pointers = [Global<()>; MAX_INPUTS];

/// One item of each input of a [`Map`](super::Map): a tuple of one, two or three `Pod` types.
pub trait MapInput: Copy + Sealed {
    /// The size of each input's items.
    #[doc(hidden)]
    const BYTES: &'static [usize];

    /// # Safety
    /// As for [`tile::load`], of each input.
    #[doc(hidden)]
    unsafe fn load<const ROWS: usize, const RUN: usize>(
        pointers: Pointers,
        available: u64,
    ) -> Tile<Self, ROWS, RUN>;
}

/// Not exported, which seals [`MapInput`].
pub trait Sealed {}

macro_rules! tuples {
    ($(($($type:ident $index:tt),+))+) => {$(
        impl<$($type: Pod),+> Sealed for ($($type,)+) {}

        impl<$($type: Pod),+> MapInput for ($($type,)+) {
            const BYTES: &'static [usize] = &[$(size_of::<$type>()),+];

            #[inline(always)]
            unsafe fn load<const ROWS: usize, const RUN: usize>(
                pointers: Pointers,
                available: u64,
            ) -> Tile<Self, ROWS, RUN> {
                let inputs = ($(pointers[$index].cast::<$type>(),)+);
                // One branch for all inputs, so that all their loads are in flight together.
                let tiles = if $(tile::is_whole::<_, ROWS, RUN>(inputs.$index, available))&+ {
                    ($(tile::load_whole::<_, ROWS, RUN>(inputs.$index),)+)
                } else {
                    ($(tile::load(inputs.$index, available, $type::zeroed()),)+)
                };
                unrolled::array(|row| unrolled::array(|item| ($(tiles.$index[row][item],)+)))
            }
        }
    )+};
}

tuples!((A 0) (A 0, B 1) (A 0, B 1, C 2));

/// What tuning needs to know of a map's inputs, in bytes.
#[derive(Clone, Copy)]
pub struct Sizes {
    /// An item of each, in memory.
    pub total: usize,
    /// The same in registers.
    pub registers: usize,
    /// The widest of them.
    pub widest: usize,
    /// The narrowest.
    pub narrowest: usize,
}

impl Sizes {
    /// Those of the inputs `I`.
    pub const fn of<I: MapInput>() -> Self {
        let mut sizes = Self { total: 0, registers: 0, widest: 0, narrowest: usize::MAX };
        let mut rest = I::BYTES;
        while let &[bytes, ref later @ ..] = rest {
            sizes.total += bytes;
            sizes.registers += register_bytes(bytes);
            sizes.widest = if bytes > sizes.widest { bytes } else { sizes.widest };
            sizes.narrowest = if bytes < sizes.narrowest { bytes } else { sizes.narrowest };
            rest = later;
        }
        sizes
    }
}
