//! A decoded kernel, and what a launch of it must satisfy.

use std::sync::Arc;

use crate::lanes::WARP;
use crate::module::{Loaded, lay_out_parameters};
use crate::program::Program;
use crate::{ArgumentType, Error, Result, Signature, decode, limits};

/// The shape of a launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Launch {
    /// Blocks along x, y and z.
    pub grid: [u32; 3],
    /// A block's threads along x, y and z.
    pub block: [u32; 3],
    /// A block's dynamic shared memory.
    pub shared_bytes: usize,
}

impl Launch {
    /// A launch with no dynamic shared memory.
    pub fn new(grid: [u32; 3], block: [u32; 3]) -> Self {
        Self { grid, block, shared_bytes: 0 }
    }

    /// A launch along x alone, with no dynamic shared memory.
    pub fn linear(blocks: u32, threads: u32) -> Self {
        Self::new([blocks, 1, 1], [threads, 1, 1])
    }

    /// Gives each block this much dynamic shared memory.
    pub fn with_shared_bytes(self, shared_bytes: usize) -> Self {
        Self { shared_bytes, ..self }
    }

    pub(crate) fn blocks(&self) -> usize {
        self.grid.iter().map(|&extent| extent as usize).product()
    }

    pub(crate) fn block_threads(&self) -> usize {
        self.block.iter().map(|&extent| extent as usize).product()
    }

    pub(crate) fn block_warps(&self) -> usize {
        self.block_threads().div_ceil(WARP)
    }
}

/// The position of item number `index` in a grid or a block.
pub fn coordinates(index: u32, [x, y, _]: [u32; 3]) -> [u32; 3] {
    [index % x, index / x % y, index / x / y]
}

/// A kernel that is ready to launch.
#[derive(Clone)]
pub struct Kernel {
    pub(crate) module: Arc<Loaded>,
    pub(crate) program: Arc<Program>,
    signature: Signature,
}

impl Kernel {
    pub(crate) fn decode(module: Arc<Loaded>, signature: Signature) -> Result<Self> {
        let function = signature.function;
        let declared = &module.outline.functions[function];
        if let Some(directive) = &declared.cluster_directive {
            return Err(Error::unsupported(declared.line, format!("clusters ({directive})")));
        }
        let end = lay_out_parameters(&declared.parameters)
            .last()
            .map_or(0, |(last, offset)| offset + last.bytes);
        if end > limits::PARAMETER_BYTES {
            return Err(Error::over_limit("bytes of parameters", limits::PARAMETER_BYTES));
        }
        let program = decode::link(&module, function)?;
        if program.routines[0].frame_bytes > limits::STACK_BYTES {
            return Err(Error::over_limit("bytes of local memory", limits::STACK_BYTES));
        }
        Ok(Self { program: Arc::new(program), module, signature })
    }

    /// Its name and parameters.
    pub fn signature(&self) -> &Signature {
        &self.signature
    }

    /// The bytes of the parameter space.
    pub(crate) fn pack(&self, arguments: &[&[u8]]) -> Result<Vec<u8>> {
        self.signature
            .check_arguments(arguments.iter().map(|bytes| ArgumentType::Bytes(bytes.len())))?;
        let parameters = &self.module.outline.functions[self.signature.function].parameters;
        let mut packed = Vec::new();
        for ((_, offset), &argument) in lay_out_parameters(parameters).zip(arguments) {
            packed.resize(offset, 0);
            packed.extend(argument);
        }
        Ok(packed)
    }

    pub(crate) fn admit(&self, launch: &Launch, most_shared_bytes: usize) -> Result<()> {
        self.signature.check_shape(launch)?;
        let shared_bytes = launch.shared_bytes.saturating_add(self.program.shared.static_bytes());
        if shared_bytes > most_shared_bytes {
            return Err(Error::BadLaunch(format!(
                "a block needs {shared_bytes} bytes of shared memory, and may have {most_shared_bytes}"
            )));
        }
        if launch.blocks().saturating_mul(launch.block_warps() * WARP) > limits::THREADS {
            return Err(Error::over_limit("threads in a launch", limits::THREADS));
        }
        Ok(())
    }
}

impl std::fmt::Debug for Kernel {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_tuple("Kernel").field(&self.signature.to_string()).finish()
    }
}
