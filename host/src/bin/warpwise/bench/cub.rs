//! The baseline: CUB, as a shared library in this process, on our buffers and our stream.

use std::ffi::c_void;
use std::path::Path;
use std::process::Command;
use std::{fs, io};

use anyhow::{Context, Result, bail, ensure};
use libloading::Library;
use warpwise::{Buffer, DeviceInfo, Stream};

use crate::message::tell;

const SOURCE: &str = include_str!("cub.cu");
/// CUB is given 32-bit counts.
pub const MAX_LEN: u32 = i32::MAX as u32;

/// The device addresses of a call's items, as far as it has them.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Operands {
    pub input: u64,
    pub output: u64,
    pub second_input: u64,
    pub second_output: u64,
    pub flags: u64,
    pub count: u64,
    /// The number of bins or of segments.
    pub extent: u64,
}

/// A timed function of `cub.cu`.
pub struct Function {
    pub name: String,
    /// How many low bits of a key count, for the sorts that are told.
    pub end_bit: Option<u32>,
}

impl Function {
    /// CUB's other way to do the same, if it has one.
    pub fn alternative(&self) -> Self {
        Self { name: format!("{}_alternative", self.name), end_bit: self.end_bit }
    }
}

/// As in `cub.cu`.
#[repr(C)]
struct Call {
    scratch: u64,
    scratch_bytes: usize,
    operands: Operands,
    stream: *mut c_void,
    len: i32,
    end_bit: i32,
}

pub struct Cub {
    library: Library,
    pub version: String,
}

impl Cub {
    /// Compiles the baseline against the toolkit's CUB. `None` if there is no nvcc.
    pub fn compile(gpu: &DeviceInfo) -> Result<Option<Self>> {
        let folder = tempfile::tempdir()?;
        let (source, library) = (folder.path().join("cub.cu"), folder.path().join("cub.so"));
        fs::write(&source, SOURCE)?;
        let (major, minor) = gpu.compute_capability;
        let mut nvcc = Command::new("nvcc");
        nvcc.args(["-O3", &format!("-arch=sm_{major}{minor}"), "-shared", "-Xcompiler", "-fPIC"]);
        tell("compiling the CUB baseline with nvcc");
        let output = match nvcc.arg(source).arg("-o").arg(&library).output() {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            output => output.context("could not run nvcc")?,
        };
        ensure!(
            output.status.success(),
            "nvcc failed:\n{}",
            String::from_utf8_lossy(&output.stderr)
        );
        Self::load(&library).map(Some)
    }

    /// Loads a build of `cub.cu`, which must have the `needed` functions.
    pub fn load_with(path: &Path, needed: &[String]) -> Result<Self> {
        let cub = Self::load(path)?;
        if let Some(function) = needed.iter().find(|function| !cub.has(function)) {
            let path = path.display();
            bail!("{path} has no function {function}; build it again from this release's cub.cu");
        }
        Ok(cub)
    }

    fn load(path: &Path) -> Result<Self> {
        let load = || -> Result<Self> {
            // SAFETY: the user vouches that this is a build of `cub.cu`.
            let library = unsafe { Library::new(std::path::absolute(path)?) }?;
            // SAFETY: this is its signature there.
            let number = unsafe { library.get::<unsafe extern "C" fn() -> i32>("cub_version")?() };
            let version = format!("{}.{}.{}", number / 100_000, number / 100 % 1000, number % 100);
            Ok(Self { library, version })
        };
        load().with_context(|| format!("could not load {} as a build of cub.cu", path.display()))
    }

    pub fn has(&self, function: &str) -> bool {
        // SAFETY: the symbol is not used.
        unsafe { self.library.get::<*const ()>(function) }.is_ok()
    }

    /// Allocates scratch, and returns a closure that queues the function.
    ///
    /// # Safety
    /// The operands hold `len` items of that function's types for as long as the closure is used.
    pub unsafe fn plan(
        &self,
        Function { name, end_bit }: &Function,
        stream: &Stream,
        operands: Operands,
        len: usize,
    ) -> Result<impl FnMut() -> Result<()>> {
        // SAFETY: every timed function of `cub.cu` has this signature.
        let function =
            unsafe { self.library.get::<unsafe extern "C" fn(&mut Call) -> i32>(name.as_str()) }?;
        let run = move |call: &mut Call| {
            // SAFETY: the caller vouches for the operands, and the scratch is null or as asked for.
            let status = unsafe { function(call) };
            ensure!(status == 0, "CUB failed with CUDA error {status}");
            Ok(())
        };
        let raw_stream = stream.as_raw().context("CUB needs a GPU")?;
        let mut call = Call {
            scratch: 0,
            scratch_bytes: 0,
            operands,
            stream: raw_stream,
            len: len.try_into()?,
            end_bit: end_bit.unwrap_or_default().try_into()?,
        };
        run(&mut call)?;
        let scratch = Buffer::<u8>::zeroed(stream, call.scratch_bytes)?;
        Ok(move || {
            call.scratch = scratch.as_slice().address();
            run(&mut call)
        })
    }
}
