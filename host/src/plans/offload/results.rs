//! Results whose number is known only after the last piece.

use bytemuck::Pod;

use crate::error::Result;
use crate::memory::zeroed_vec;

/// A `Vec` would write what it grows by, on one thread, and take longer than the copy that fills it.
pub struct Results<T> {
    room: Vec<T>,
    len: usize,
    most: usize,
}

impl<T: Pod> Results<T> {
    /// For up to one for each item of the `input`. At first, it reserves no more bytes than that has.
    pub fn of<I>(input: &[I]) -> Result<Self> {
        let room = zeroed_vec(input.len().min(size_of_val(input) / size_of::<T>().max(1)))?;
        Ok(Self { room, len: 0, most: input.len() })
    }

    pub fn last_mut(&mut self) -> Option<&mut T> {
        self.room[..self.len].last_mut()
    }

    /// Adds so many, which the caller writes.
    pub fn extend(&mut self, count: usize) -> Result<&mut [T]> {
        let (start, end) = (self.len, self.len + count);
        if end > self.room.len() {
            let mut room = zeroed_vec(self.most.min(2 * end))?;
            room[..start].copy_from_slice(&self.room[..start]);
            self.room = room;
        }
        self.len = end;
        Ok(&mut self.room[start..end])
    }

    pub fn into_vec(mut self) -> Vec<T> {
        self.room.truncate(self.len);
        self.room.shrink_to_fit();
        self.room
    }
}
