//! Reading and writing the program's memory. A bad pointer is an invalid value, never a crash.

use std::fs::File;
use std::io;
use std::marker::PhantomData;
use std::ops::Range;
use std::os::unix::fs::FileExt;

use bytemuck::Pod;
use warpwise_emulator::__private::PAGE_BYTES;
use warpwise_emulator::limits::PTX_BYTES;

use crate::fault::{Result, valid};
use crate::status::Status;

/// The most items of an array that a call is given.
const MOST_ITEMS: u64 = 1 << 24;

/// The address of a `T` in the program.
#[derive(Clone, Copy)]
pub struct Pointer<T>(pub u64, PhantomData<T>);

impl<T> Pointer<T> {
    pub fn new(address: u64) -> Self {
        Self(address, PhantomData)
    }

    pub fn is_null(&self) -> bool {
        self.0 == 0
    }

    /// The field that lies so many bytes on.
    pub fn field<F>(&self, offset: usize) -> Pointer<F> {
        Pointer::new(self.0.wrapping_add(offset as u64))
    }
}

pub struct Memory(File);

impl Memory {
    pub fn open(pid: u32) -> io::Result<Self> {
        File::options().read(true).write(true).open(format!("/proc/{pid}/mem")).map(Self)
    }

    pub fn read(&self, address: u64, into: &mut [u8]) -> Result {
        valid(self.0.read_exact_at(into, address).is_ok())
    }

    pub fn write(&self, address: u64, bytes: &[u8]) -> Result {
        valid(self.0.write_all_at(bytes, address).is_ok())
    }

    /// Fails unless the first and the last byte of a range can be read.
    pub fn probe(&self, range: Range<u64>) -> Result {
        self.read(range.start, &mut [0]).and_then(|()| self.read(range.end - 1, &mut [0]))
    }

    pub fn bytes(&self, address: u64, len: usize) -> Result<Vec<u8>> {
        // The last byte first, so that a wild length takes no memory.
        if let Some(last) = len.checked_sub(1) {
            self.read(address.saturating_add(last as u64), &mut [0])?;
        }
        let mut bytes = Vec::new();
        bytes.try_reserve_exact(len).map_err(|_| Status::INVALID_VALUE)?;
        bytes.resize(len, 0);
        self.read(address, &mut bytes).map(|()| bytes)
    }

    pub fn get<T: Pod>(&self, from: Pointer<T>) -> Result<T> {
        let mut value = T::zeroed();
        self.read(from.0, bytemuck::bytes_of_mut(&mut value)).map(|()| value)
    }

    pub fn get_all<T: Pod>(&self, from: Pointer<T>, count: u64) -> Result<Vec<T>> {
        valid(count <= MOST_ITEMS)?;
        let mut values = vec![T::zeroed(); count as usize];
        self.read(from.0, bytemuck::cast_slice_mut(&mut values)).map(|()| values)
    }

    pub fn put<T: Pod>(&self, to: Pointer<T>, value: T) -> Result {
        self.put_all(to, &[value])
    }

    /// For a result that the caller may decline with a null pointer.
    pub fn offer<T: Pod>(&self, to: Pointer<T>, value: T) -> Result {
        if to.is_null() { Ok(()) } else { self.put(to, value) }
    }

    pub fn put_all<T: Pod>(&self, to: Pointer<T>, values: &[T]) -> Result {
        self.write(to.0, bytemuck::cast_slice(values))
    }

    /// A C string, or as much of it as is too long for PTX.
    pub fn text(&self, address: u64) -> Result<String> {
        let (mut bytes, mut page) = (Vec::new(), [0; PAGE_BYTES as usize]);
        while bytes.len() <= PTX_BYTES {
            let next = address.wrapping_add(bytes.len() as u64);
            let page = &mut page[(next % PAGE_BYTES) as usize..];
            self.read(next, page)?;
            let end = page.iter().position(|&byte| byte == 0);
            bytes.extend(&page[..end.unwrap_or(page.len())]);
            if end.is_some() {
                break;
            }
        }
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }

    /// Writes as much of a C string as fits in `room` bytes.
    pub fn put_text(&self, to: u64, room: i32, text: &str) -> Result {
        valid(room > 0)?;
        self.write(to, &[&text.as_bytes()[..text.len().min(room as usize - 1)], &[0]].concat())
    }
}
