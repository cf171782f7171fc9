//! Calling a build of `peers.cu` in this process.

use std::ffi::c_void;
use std::path::Path;
use std::ptr;

use anyhow::{Context, Result, ensure};
use glam::Vec3;
use libloading::Library;
use warpwise::{Buffer, Stream};
use warpwise_example_kernels::n_body::Body;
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

pub struct Peers {
    library: Library,
    pub cub_version: String,
}

impl Peers {
    /// # Safety
    /// The file is a build of `peers.cu`.
    pub unsafe fn load(path: &Path) -> Result<Self> {
        // SAFETY: the caller vouches for the file.
        let library = unsafe { Library::new(std::path::absolute(path)?) }?;
        // SAFETY: this is its signature there.
        let number = unsafe { library.get::<unsafe extern "C" fn() -> i32>("cub_version")?() };
        let cub_version = format!("{}.{}.{}", number / 100_000, number / 100 % 1000, number % 100);
        Ok(Self { library, cub_version })
    }

    /// Allocates scratch, and returns a closure that queues a sort of up to `capacity` items.
    ///
    /// # Safety
    /// The function `name` takes the items and the parameters of `C`.
    pub unsafe fn plan_sort<C: Comparator>(
        &self,
        stream: &Stream,
        (name, comparator): (&str, C),
        capacity: usize,
    ) -> Result<impl FnMut(&mut Buffer<C::Item>) -> Result<()>> {
        // SAFETY: every sort of `peers.cu` has this signature.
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

    /// Queues a step of the bodies.
    pub fn step(
        &self,
        stream: &Stream,
        time_step: f32,
        all: &Buffer<Body>,
        velocities: &mut Buffer<Vec3>,
        moved: &mut Buffer<Body>,
    ) -> Result<()> {
        type Step = unsafe extern "C" fn(*mut c_void, f32, u64, usize, u64, u64) -> i32;
        let (stream, len) = (stream.as_raw().context("CUDA C++ needs a GPU")?, all.len());
        ensure!(velocities.len() == len && moved.len() == len, "the lengths differ");
        let (all, velocities, moved) = (all.as_slice(), velocities.as_slice(), moved.as_slice());
        // SAFETY: this is its signature, and the buffers are apart and have that length.
        let status = unsafe {
            let step = self.library.get::<Step>("n_body_step")?;
            step(stream, time_step, all.address(), len, velocities.address(), moved.address())
        };
        ensure!(status == 0, "the step failed with CUDA error {status}");
        Ok(())
    }
}
