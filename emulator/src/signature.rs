//! What the kernels of a module take.

use std::fmt;

use crate::demangle::{self, readable};
use crate::error::{Error, Result};
use crate::launch::Launch;
use crate::limits;
use crate::syntax::outline::{self, Clusters, Function, Outline};

/// The kernels of a module. They can be read from PTX whose instructions the emulator lacks.
#[derive(Clone, Debug)]
pub struct Signatures(Vec<Signature>);

impl Signatures {
    /// Reads the declarations in `ptx`.
    pub fn parse(ptx: &str) -> Result<Self> {
        Ok(Self::of(&outline::parse(ptx)?))
    }

    pub(crate) fn of(outline: &Outline) -> Self {
        let functions = outline.functions.iter().enumerate();
        let kernels = functions.filter(|(_, function)| function.is_kernel && function.is_defined());
        Self(kernels.map(|(index, function)| Signature::new(index, function)).collect())
    }

    /// In the module's order.
    pub fn iter(&self) -> impl Iterator<Item = &Signature> {
        self.0.iter()
    }

    /// A mangled name may also be given as the source spells it, with or without its namespaces,
    /// template arguments and parameters, if that leaves one kernel.
    pub fn get(&self, name: &str) -> Result<&Signature> {
        let symbol = demangle::choose(name, self.0.iter().map(|kernel| kernel.symbol.as_str()))
            .map_err(|kernels| Error::NoSuchKernel { name: name.to_owned(), kernels })?;
        Ok(self.iter().find(|kernel| kernel.symbol == symbol).expect("it is one of them"))
    }
}

/// A kernel's name and parameters. It displays as `scale(u64, f32, u32)`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Signature {
    /// The name in the PTX.
    pub symbol: String,
    /// In order.
    pub parameters: Vec<Parameter>,
    /// An index into the outline's functions.
    pub(crate) function: usize,
    pub(crate) most_threads: u64,
    required_block: Option<[u32; 3]>,
    clusters: Clusters,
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

/// As much of an argument's type as PTX can tell apart. Each holds the size in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ArgumentType {
    /// Signed or unsigned.
    Integer(usize),
    /// A floating-point number.
    Float(usize),
    /// The address of a buffer, alone or with its length.
    Buffer(usize),
    /// Anything else, such as a struct.
    Bytes(usize),
}

impl Signature {
    fn new(function: usize, declared: &Function) -> Self {
        let parameters = declared.parameters.iter().map(|parameter| {
            let type_name = match parameter.element {
                Some(ty) if !parameter.is_array => ty.to_string(),
                _ => format!("b8[{}]", parameter.bytes),
            };
            Parameter { bytes: parameter.bytes, type_name }
        });
        Self {
            symbol: declared.name.clone(),
            parameters: parameters.collect(),
            function,
            most_threads: declared
                .most_threads
                .unwrap_or(u64::MAX)
                .min(limits::BLOCK_THREADS.into()),
            required_block: declared.required_block,
            clusters: declared.clusters,
        }
    }

    /// The name as the source spells it.
    pub fn name(&self) -> String {
        readable(&self.symbol)
    }

    /// Fails unless arguments of these types suit the parameters.
    pub fn check_arguments(
        &self,
        types: impl ExactSizeIterator<Item = ArgumentType>,
    ) -> Result<()> {
        let wrong = |problem| Err(Error::WrongArguments { problem, signature: self.to_string() });
        let (given, needed) = (types.len(), self.parameters.len());
        if given != needed {
            return wrong(format!("arguments: {given} given, {needed} needed"));
        }
        for (index, (ty, parameter)) in types.zip(&self.parameters).enumerate() {
            // A `b` type says nothing but its size.
            let (what, bytes, misfits): (_, _, &[char]) = match ty {
                ArgumentType::Integer(bytes) => ("an integer", bytes, &['f']),
                ArgumentType::Float(bytes) => ("a float", bytes, &['u', 's']),
                ArgumentType::Buffer(bytes) => ("a buffer's address", bytes, &['f']),
                ArgumentType::Bytes(bytes) => ("a value", bytes, &[]),
            };
            if bytes != parameter.bytes || parameter.type_name.starts_with(misfits) {
                let name = &parameter.type_name;
                return wrong(format!(
                    "argument {index} is {what} of {bytes} bytes, and should be {name}"
                ));
            }
        }
        Ok(())
    }

    /// Fails if every GPU would refuse the kernel this grid, this block or this cluster.
    pub fn check_shape(&self, launch: &Launch) -> Result<()> {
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
        let (threads, most_threads) = (launch.block_threads(), self.most_threads);
        if threads as u64 > most_threads {
            return refuse(format!("a block has {threads} threads, and may have {most_threads}"));
        }
        match self.required_block.filter(|&block| block != launch.block) {
            Some(block) => refuse(format!("the kernel requires a block of {block:?}")),
            None => self.check_cluster(&self.with_own_cluster(*launch)).or_else(refuse),
        }
    }

    /// A launch that names no cluster has the one that the kernel declares.
    pub(crate) fn with_own_cluster(&self, launch: Launch) -> Launch {
        Launch { cluster: launch.cluster.or(self.clusters.required), ..launch }
    }

    fn check_cluster(&self, launch: &Launch) -> Result<(), String> {
        let Clusters { is_explicit, required, most_blocks } = self.clusters;
        let most = most_blocks.map_or(usize::MAX, |most| most as usize).min(limits::CLUSTER_BLOCKS);
        let (grid, blocks) = (launch.grid, launch.cluster_blocks());
        Err(match (launch.cluster, required) {
            (None, _) if is_explicit => "the kernel requires the shape of a cluster".to_owned(),
            (Some(cluster), Some(required)) if cluster != required => {
                format!("the kernel requires a cluster of {required:?}")
            }
            _ if !(1..=most).contains(&blocks) => {
                format!("a cluster has {blocks} blocks, and may have 1 to {most}")
            }
            (Some(cluster), _) if grid.iter().zip(cluster).any(|(all, part)| all % part != 0) => {
                format!("the grid is {grid:?}, which clusters of {cluster:?} do not divide")
            }
            _ => return Ok(()),
        })
    }
}

impl fmt::Display for Signature {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let types: Vec<_> = self.parameters.iter().map(|parameter| &*parameter.type_name).collect();
        write!(formatter, "{}({})", self.name(), types.join(", "))
    }
}
