//! The handle of a loaded module.

use std::ops::Range;
use std::sync::Arc;

use crate::demangle;
use crate::error::{Error, Result};
use crate::kernel::Kernel;
use crate::loaded::{Loaded, Symbol};
use crate::signature::Signatures;

/// PTX that an [`Emulator`](crate::Emulator) has loaded. It belongs to that emulator.
#[derive(Clone)]
pub struct Module(pub(crate) Arc<Loaded>);

impl Module {
    /// Its kernels.
    pub fn signatures(&self) -> &Signatures {
        &self.0.signatures
    }

    /// Decodes the kernel that [`Signatures::get`] finds, and the functions that it calls.
    pub fn kernel(&self, name: &str) -> Result<Kernel> {
        Kernel::decode(self.0.clone(), self.0.signatures.get(name)?.clone())
    }

    /// The address of a variable in global or constant memory.
    pub fn variable(&self, name: &str) -> Option<u64> {
        match self.0.symbols.get(name)? {
            Symbol::Allocated { address, .. } => Some(*address),
            Symbol::Function(_) | Symbol::Shared(_) | Symbol::External => None,
        }
    }

    /// The addresses of all its bytes. A mangled name may also be given as the source spells it.
    pub fn variable_range(&self, name: &str) -> Result<Range<u64>> {
        let placed = self.0.outline.variables.iter().filter(|it| !it.is_unsized).filter_map(|it| {
            let address = self.variable(&it.name)?;
            Some((it.name.as_str(), address..address + it.bytes as u64))
        });
        let symbol = demangle::choose(name, placed.clone().map(|(symbol, _)| symbol))
            .map_err(|variables| Error::NoSuchVariable { name: name.to_owned(), variables })?;
        Ok(placed.clone().find(|(other, _)| *other == symbol).expect("it is one of them").1)
    }
}

impl std::fmt::Debug for Module {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_tuple("Module").field(&self.0.path).finish()
    }
}
