//! Room on the device for the pieces of one input or output.

use bytemuck::Pod;

use super::belt::Piece;
use crate::device::Stream;
use crate::error::Result;
use crate::memory::{Batch, Buffer, Slice, SliceMut, Span};

/// Pieces take the two by turns, so that one is copied while kernels use the other.
pub struct Trays<T>([Buffer<T>; 2]);

impl<T: Pod> Trays<T> {
    pub fn new(stream: &Stream, len: usize) -> Result<Self> {
        Ok(Self([Buffer::uninitialized(stream, len)?, Buffer::uninitialized(stream, len)?]))
    }

    /// The first `len` items of the piece's tray.
    pub fn front(&self, piece: Piece, len: usize) -> Result<Span<'_, T>> {
        self.0[piece.index % self.0.len()].span().part(..len)
    }

    pub fn get(&self, piece: Piece) -> Result<Slice<'_, T>> {
        self.front(piece, piece.len).map(Slice::new)
    }

    /// The turn's batch borrows the other tray meanwhile.
    pub fn get_mut(&self, piece: Piece) -> Result<SliceMut<'_, T>> {
        self.front(piece, piece.len).map(SliceMut::new)
    }

    /// Has the batch bring in any such piece of the `items`.
    pub fn upload<'a>(
        &'a self,
        piece: Option<Piece>,
        items: &'a [T],
        batch: &mut Batch<'a>,
    ) -> Result<()> {
        let Some(piece) = piece else { return Ok(()) };
        batch.upload([&items[piece.range()]], self.front(piece, piece.len)?)
    }

    /// Has the batch fill `target` from the front of the piece's tray.
    pub fn download<'a>(
        &'a self,
        piece: Piece,
        target: &'a mut [T],
        batch: &mut Batch<'a>,
    ) -> Result<()> {
        batch.download(self.front(piece, target.len())?, target)
    }
}
