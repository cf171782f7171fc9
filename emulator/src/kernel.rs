//! A decoded kernel, and what a launch of it must satisfy.

use std::sync::Arc;

use crate::decode::link::link;
use crate::error::{Error, Result};
use crate::lanes::WARP;
use crate::launch::Launch;
use crate::limits;
use crate::loaded::Loaded;
use crate::memory::shared::RESERVED_BYTES;
use crate::program::Program;
use crate::signature::{ArgumentType, Signature};
use crate::syntax::variable::lay_out_parameters;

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
        if declared.counts_clusters {
            return Err(Error::unsupported(declared.line, "`.blocksareclusters`"));
        }
        let end = lay_out_parameters(&declared.parameters)
            .last()
            .map_or(0, |(last, offset)| offset + last.bytes);
        if end > limits::PARAMETER_BYTES {
            return Err(Error::over_limit("bytes of parameters", limits::PARAMETER_BYTES));
        }
        let program = link(&module, function)?;
        if program.routines[0].frame_bytes > limits::STACK_BYTES {
            return Err(Error::over_limit("bytes of local memory", limits::STACK_BYTES));
        }
        let (shared, most) = (program.shared.static_bytes(), limits::STATIC_SHARED_BYTES);
        if shared > most && !module.outline.is_for_one_architecture {
            return Err(Error::BadLaunch(format!(
                "the kernel declares {shared} bytes of shared memory, and a driver loads none with more than {most}; dynamic shared memory may be larger"
            )));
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
        let (blocks, most) = (launch.blocks(), self.resident_blocks(launch));
        if launch.is_cooperative && blocks > most {
            return Err(Error::BadLaunch(format!(
                "a cooperative launch has {blocks} blocks, and only {most} of them fit an H100 at once"
            )));
        }
        Ok(())
    }

    /// How many blocks an H100 runs at once, if their registers allow it.
    pub(crate) fn resident_blocks(&self, launch: &Launch) -> usize {
        let threads = limits::RESIDENT_THREADS / limits::RESIDENT_MULTIPROCESSORS;
        let shared_bytes =
            launch.shared_bytes + self.program.shared.static_bytes() + RESERVED_BYTES;
        let on_each = (threads / (launch.block_warps() * WARP))
            .min(limits::MULTIPROCESSOR_SHARED_BYTES / shared_bytes)
            .clamp(1, limits::MULTIPROCESSOR_BLOCKS);
        on_each * limits::RESIDENT_MULTIPROCESSORS
    }
}

impl std::fmt::Debug for Kernel {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_tuple("Kernel").field(&self.signature.to_string()).finish()
    }
}
