//! A decoded kernel, and what a launch of it must satisfy.

use std::sync::Arc;

use crate::lanes::WARP;
use crate::module::{Loaded, lay_out_parameters, readable};
use crate::program::Program;
use crate::syntax::Function;
use crate::{Error, Result, decode, limits};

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

/// A parameter of a kernel.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Parameter {
    /// The size of its argument.
    pub bytes: usize,
    /// Its PTX type, such as `u64`, `f32`, or `b8[24]` for a struct.
    pub type_name: String,
}

/// A kernel that is ready to launch.
#[derive(Clone)]
pub struct Kernel {
    pub(crate) module: Arc<Loaded>,
    pub(crate) program: Arc<Program>,
    function: usize,
}

impl Kernel {
    pub(crate) fn decode(module: Arc<Loaded>, function: usize) -> Result<Self> {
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
        Ok(Self { program: Arc::new(program), module, function })
    }

    fn declared(&self) -> &Function {
        &self.module.outline.functions[self.function]
    }

    /// The name as the source spells it.
    pub fn name(&self) -> String {
        readable(&self.declared().name)
    }

    /// The parameters, in order.
    pub fn parameters(&self) -> Vec<Parameter> {
        let parameters = self.declared().parameters.iter().map(|parameter| {
            let type_name = match parameter.element {
                Some(ty) if !parameter.is_array => ty.to_string(),
                _ => format!("b8[{}]", parameter.bytes),
            };
            Parameter { bytes: parameter.bytes, type_name }
        });
        parameters.collect()
    }

    /// Such as `scale(u64, f32, u32)`.
    pub fn signature(&self) -> String {
        let types: Vec<_> =
            self.parameters().into_iter().map(|parameter| parameter.type_name).collect();
        format!("{}({})", self.name(), types.join(", "))
    }

    /// The bytes of the parameter space.
    pub(crate) fn pack(&self, arguments: &[&[u8]]) -> Result<Vec<u8>> {
        let wrong = |problem| Error::WrongArguments { problem, signature: self.signature() };
        let parameters = &self.declared().parameters;
        if arguments.len() != parameters.len() {
            return Err(wrong(format!(
                "arguments: {} given, {} needed",
                arguments.len(),
                parameters.len()
            )));
        }
        let mut packed = Vec::new();
        for (index, (parameter, offset)) in lay_out_parameters(parameters).enumerate() {
            let (given, needed) = (arguments[index].len(), parameter.bytes);
            if given != needed {
                return Err(wrong(format!(
                    "argument {index} has {given} bytes, and needs {needed}"
                )));
            }
            packed.resize(offset, 0);
            packed.extend(arguments[index]);
        }
        Ok(packed)
    }

    pub(crate) fn admit(&self, launch: &Launch, most_shared_bytes: usize) -> Result<()> {
        let refuse = |reason| Err(Error::BadLaunch(reason));
        for (what, extents, most) in
            [("grid", launch.grid, limits::GRID), ("block", launch.block, limits::BLOCK)]
        {
            if extents.iter().zip(most).any(|(extent, most)| !(1..=most).contains(extent)) {
                return refuse(format!(
                    "the {what} is {extents:?}, and must be from [1, 1, 1] to {most:?}"
                ));
            }
        }
        let (declared, threads) = (self.declared(), launch.block_threads());
        let most_threads =
            declared.most_threads.unwrap_or(u64::MAX).min(limits::BLOCK_THREADS.into());
        if threads as u64 > most_threads {
            return refuse(format!("a block has {threads} threads, and may have {most_threads}"));
        }
        if let Some(block) = declared.required_block.filter(|&block| block != launch.block) {
            return refuse(format!("the kernel requires a block of {block:?}"));
        }
        let shared_bytes = launch.shared_bytes.saturating_add(self.program.shared.static_bytes());
        if shared_bytes > most_shared_bytes {
            return refuse(format!(
                "a block needs {shared_bytes} bytes of shared memory, and may have {most_shared_bytes}"
            ));
        }
        if launch.blocks().saturating_mul(launch.block_warps() * WARP) > limits::THREADS {
            return Err(Error::over_limit("threads in a launch", limits::THREADS));
        }
        Ok(())
    }
}

impl std::fmt::Debug for Kernel {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_tuple("Kernel").field(&self.signature()).finish()
    }
}
