//! Calling a build of `merge_sort.cu` in this process.

use std::ffi::c_void;
use std::path::Path;
use std::ptr;

use anyhow::{Context, Result, ensure};
use libloading::Library;
use warpwise::{Buffer, Stream};
use warpwise_kernels::Comparator;

#[repr(C)]
struct Call {
    scratch: u64,
    scratch_bytes: usize,
    items: u64,
    stream: *mut c_void,
    comparator: *const c_void,
    len: i32,
}

pub struct Cub {
    library: Library,
    pub version: String,
}

impl Cub {
    /// # Safety
    /// The file is a build of `merge_sort.cu`.
    pub unsafe fn load(path: &Path) -> Result<Self> {
        // SAFETY: the caller vouches for the file.
        let library = unsafe { Library::new(std::path::absolute(path)?) }?;
        // SAFETY: this is its signature there.
        let number = unsafe { library.get::<unsafe extern "C" fn() -> i32>("cub_version")?() };
        let version = format!("{}.{}.{}", number / 100_000, number / 100 % 1000, number % 100);
        Ok(Self { library, version })
    }

    /// Allocates scratch, and returns a closure that queues a sort of up to `capacity` items.
    ///
    /// # Safety
    /// The function `name` takes the items and the parameters of `C`.
    pub unsafe fn plan<C: Comparator>(
        &self,
        stream: &Stream,
        (name, comparator): (&str, C),
        capacity: usize,
    ) -> Result<impl FnMut(&mut Buffer<C::Item>) -> Result<()>> {
        // SAFETY: every sort of `merge_sort.cu` has this signature.
        let sort = unsafe { self.library.get::<unsafe extern "C" fn(&mut Call) -> i32>(name) }?;
        let raw_stream = stream.as_raw().context("CUB needs a GPU")?;
        let run = move |(scratch, scratch_bytes), items, len: usize| {
            let (comparator, len) = (ptr::from_ref(&comparator).cast(), len.try_into()?);
            let mut call =
                Call { scratch, scratch_bytes, items, stream: raw_stream, comparator, len };
            // SAFETY: the scratch is null, or it and the items are buffers of these lengths.
            let status = unsafe { sort(&mut call) };
            ensure!(status == 0, "CUB failed with CUDA error {status}");
            Ok(call.scratch_bytes)
        };
        let scratch = Buffer::<u8>::zeroed(stream, run((0, 0), 0, capacity)?)?;
        Ok(move |items: &mut Buffer<C::Item>| {
            let scratch = (scratch.as_slice().address(), scratch.len());
            run(scratch, items.as_slice().address(), items.len()).map(drop)
        })
    }
}
