//! Moving items of any size by their indices.

pub mod entry;
pub mod transpose;
pub mod tuning;

use bytemuck::{Pod, Zeroable};

use self::tuning::{ROWS, THREADS};
use super::count::Count;
use super::fault::{self, Fault};
use super::indices::Indices;
use crate::intrinsics::memory::{Global, VECTOR_BYTES};
use crate::intrinsics::thread::{block_idx_x, launch_bounds, thread_idx_x};
use crate::unrolled;

/// An item, as the widest accesses that move it.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Pieces {
    /// The size of each: a power of two up to 16.
    pub bytes: u64,
    /// How many there are.
    pub count: u64,
}

impl Pieces {
    /// For items of this size, in arrays at these addresses.
    pub fn new(item_bytes: usize, addresses: impl IntoIterator<Item = u64>) -> Self {
        let all =
            addresses.into_iter().fold((item_bytes | VECTOR_BYTES) as u64, |all, it| all | it);
        Self { bytes: 1 << all.trailing_zeros(), count: item_bytes as u64 >> all.trailing_zeros() }
    }

    /// The item that a piece belongs to, and its number there.
    #[inline(always)]
    pub(super) fn locate(self, piece: u64) -> (u64, u64) {
        if self.count > 1 { (piece / self.count, piece % self.count) } else { (piece, 0) }
    }
}

/// Calls a function that is generic over the type of a piece.
macro_rules! with_piece {
    ($pieces:expr, $function:ident $(::<$($more:ty),+>)? ($($argument:expr),*)) => {
        match $pieces.bytes {
            1 => $function::<u8 $($(, $more)+)?>($($argument),*),
            2 => $function::<u16 $($(, $more)+)?>($($argument),*),
            4 => $function::<u32 $($(, $more)+)?>($($argument),*),
            8 => $function::<u64 $($(, $more)+)?>($($argument),*),
            _ => $function::<u128 $($(, $more)+)?>($($argument),*),
        }
    };
}
pub(super) use with_piece;

/// The arguments of [`gather`] and [`scatter`].
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Params {
    /// What is read. A scatter only lays claims if it is null.
    pub input: Global<()>,
    /// What is written.
    pub output: Global<()>,
    /// `len` indices: into the input of a gather, or the output of a scatter.
    pub indices: Indices,
    /// The number of indices.
    pub len: u64,
    /// How many of them count.
    pub count: Count,
    /// The items that they may name.
    pub limit: u64,
    /// Those of an item.
    pub pieces: Pieces,
    /// For a scatter of items that no one store moves: the index that claims each of the output.
    pub claims: Global<u64>,
    /// Where an index past the limit is reported.
    pub fault: Global<u64>,
}

/// A piece to move: that of the item at `position`, whose index is `index`.
#[derive(Clone, Copy)]
struct Move {
    is_due: bool,
    position: u64,
    index: u64,
    piece: u64,
}

impl Params {
    /// This thread's moves.
    ///
    /// # Safety
    /// The indices may be read.
    #[inline(always)]
    unsafe fn moves(&self) -> [Move; ROWS] {
        let first = u64::from(block_idx_x()) * u64::from(THREADS) * ROWS as u64;
        let len = self.count.of(self.len);
        let mut moves: [Move; ROWS] = unrolled::array(|row| {
            let (position, piece) =
                self.pieces.locate(first + u64::from(row as u32 * THREADS + thread_idx_x()));
            Move { is_due: position < len, position, index: 0, piece }
        });
        let mut read = |bytes: u64| {
            for step in &mut moves {
                if step.is_due {
                    step.index = Indices { bytes, ..self.indices }.read(step.position);
                }
            }
        };
        // With the width chosen outside, all the loads are in flight together.
        if self.indices.bytes == 4 {
            read(4)
        } else {
            read(8)
        }
        for step in &mut moves {
            if step.is_due && step.index >= self.limit {
                fault::report(self.fault, Fault::IndexPastEnd, step.position);
            }
            step.is_due &= step.index < self.limit && self.pieces.count > 0;
        }
        moves
    }

    /// # Safety
    /// The pieces that are due may be read.
    #[inline(always)]
    unsafe fn load<P: Pod>(&self, moves: [Move; ROWS], item: impl Fn(Move) -> u64) -> [P; ROWS] {
        unrolled::map(moves, |step| match step.is_due {
            true => self.input.cast().at(item(step) * self.pieces.count + step.piece).read(),
            false => P::zeroed(),
        })
    }
}

/// Makes `output[i]` the item `input[indices[i]]`.
///
/// # Safety
/// Blocks of `THREADS` cover the pieces. The output is apart from all else, and nothing else uses
/// the memory meanwhile.
#[inline(always)]
pub unsafe fn gather(params: Params) {
    /// # Safety
    /// As for the kernel, whose pieces are of this size.
    #[inline(always)]
    unsafe fn copy<P: Pod>(params: &Params, moves: [Move; ROWS]) {
        let pieces = params.load::<P>(moves, |step| step.index);
        for row in 0..ROWS {
            let (step, piece) = (moves[row], pieces[row]);
            if step.is_due {
                params
                    .output
                    .cast()
                    .at(step.position * params.pieces.count + step.piece)
                    .write(piece);
            }
        }
    }
    launch_bounds::<THREADS, 1>();
    let moves = params.moves();
    with_piece!(params.pieces, copy(&params, moves));
}

/// Makes `output[indices[i]]` the item `input[i]`.
///
/// # Safety
/// As for [`gather`]. With no claims, an item is one piece of at most 8 bytes. Otherwise a launch
/// with no input, and with one piece to an item, comes first.
#[inline(always)]
pub unsafe fn scatter(params: Params) {
    /// # Safety
    /// As for the kernel, whose pieces are of this size.
    #[inline(always)]
    unsafe fn copy<P: Pod>(params: &Params, moves: [Move; ROWS]) {
        let pieces = params.load::<P>(moves, |step| step.position);
        for row in 0..ROWS {
            let (step, piece) = (moves[row], pieces[row]);
            let target = params.output.cast().at(step.index * params.pieces.count + step.piece);
            if step.is_due && params.claims.is_null() && size_of::<P>() <= size_of::<u64>() {
                target.store_whole(piece);
            } else if step.is_due {
                target.write(piece);
            }
        }
    }
    launch_bounds::<THREADS, 1>();
    let mut moves = params.moves();
    for step in &mut moves {
        match params.input.is_null() {
            _ if !step.is_due || params.claims.is_null() => {}
            true => params.claims.at(step.index).store_whole(step.position),
            false => step.is_due = params.claims.at(step.index).read() == step.position,
        }
    }
    if !params.input.is_null() {
        with_piece!(params.pieces, copy(&params, moves));
    }
}
