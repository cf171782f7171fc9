//! A loaded module: its text, its outline, and the memory of its variables.

use std::path::PathBuf;

use rustc_hash::FxHashMap;

use crate::demangle::readable;
use crate::error::{Error, Result};
use crate::memory::address::FUNCTION_WINDOW;
use crate::memory::global::GlobalMemory;
use crate::memory::storage::Lent;
use crate::signature::Signatures;
use crate::syntax::outline::{self, Outline};
use crate::types::Space;

/// Gives the address and the memory for a managed variable of some size, if there is room.
pub type Lender<'a> = &'a mut dyn FnMut(usize) -> Option<(u64, Lent)>;

#[derive(Clone, Copy)]
pub enum Symbol {
    Allocated {
        space: Space,
        address: u64,
    },
    /// An index into the outline's functions.
    Function(usize),
    /// An index into the outline's variables.
    Shared(usize),
    /// A variable of unknown size.
    External,
}

impl Symbol {
    pub fn function_address(function: usize) -> u64 {
        FUNCTION_WINDOW + 16 * function as u64
    }
}

pub struct Loaded {
    /// Which emulator holds the variables.
    pub owner: u64,
    pub path: PathBuf,
    pub text: String,
    pub outline: Outline,
    pub signatures: Signatures,
    pub symbols: FxHashMap<String, Symbol>,
    /// The functions whose addresses are in initial values.
    pub address_taken: Vec<usize>,
}

impl Loaded {
    pub fn new(
        owner: u64,
        path: PathBuf,
        text: &str,
        memory: &mut GlobalMemory,
        lender: Option<Lender<'_>>,
    ) -> Result<Self> {
        let outline = outline::parse(text)?;
        let mut symbols = name_functions(&outline)?;
        let placed = place_variables(&outline, &mut symbols, memory, lender)
            .and_then(|()| write_initial_values(&outline, &symbols, memory));
        if placed.is_err() {
            for symbol in symbols.values() {
                if let Symbol::Allocated { address, .. } = symbol {
                    memory.free(*address)?;
                }
            }
        }
        let (text, signatures) = (text.to_owned(), Signatures::of(&outline));
        Ok(Self { owner, path, text, outline, signatures, symbols, address_taken: placed? })
    }
}

type Symbols = FxHashMap<String, Symbol>;

fn name_functions(outline: &Outline) -> Result<Symbols> {
    let mut symbols = Symbols::default();
    for (index, function) in outline.functions.iter().enumerate() {
        match symbols.get(&function.name) {
            Some(&Symbol::Function(earlier)) if outline.functions[earlier].is_defined() => {
                if function.is_defined() {
                    return Err(defined_twice(function.line, &function.name));
                }
            }
            _ => _ = symbols.insert(function.name.clone(), Symbol::Function(index)),
        }
    }
    for (alias, name) in &outline.aliases {
        if let Some(&function) = symbols.get(name) {
            symbols.insert(alias.clone(), function);
        }
    }
    Ok(symbols)
}

fn place_variables(
    outline: &Outline,
    symbols: &mut Symbols,
    memory: &mut GlobalMemory,
    mut lender: Option<Lender<'_>>,
) -> Result<()> {
    for (index, variable) in outline.variables.iter().enumerate() {
        if !matches!(symbols.get(&variable.name), None | Some(Symbol::External)) {
            return Err(defined_twice(variable.line, &variable.name));
        }
        let symbol = if variable.space == Space::Shared {
            Symbol::Shared(index)
        } else if variable.is_unsized {
            Symbol::External
        } else if let Some(lender) = lender.as_mut().filter(|_| variable.is_managed) {
            let (address, bytes) = lender(variable.bytes)
                .ok_or(Error::OutOfMemory { needed: variable.bytes, free: 0 })?;
            memory.lend(address, bytes)?;
            Symbol::Allocated { space: variable.space, address }
        } else {
            Symbol::Allocated { space: variable.space, address: memory.allocate(variable.bytes)? }
        };
        symbols.insert(variable.name.clone(), symbol);
    }
    Ok(())
}

/// Returns the functions that the values name.
fn write_initial_values(
    outline: &Outline,
    symbols: &Symbols,
    memory: &mut GlobalMemory,
) -> Result<Vec<usize>> {
    let mut functions = Vec::new();
    for variable in outline.variables.iter().filter(|variable| !variable.is_unsized) {
        let Symbol::Allocated { space, address } = symbols[&variable.name] else { continue };
        let (index, _) = memory.range(address, 0)?;
        let allocation = &mut memory[index];
        allocation.name = Some(format!("`{}`", readable(&variable.name)));
        allocation.is_constant = space == Space::Constant;
        allocation.write(0..variable.bytes).fill(0);
        allocation.bytes[..variable.initial.len()].copy_from_slice(&variable.initial);
        for relocation in &variable.relocations {
            let target = match symbols.get(&relocation.symbol) {
                Some(&Symbol::Allocated { address, .. }) => address,
                Some(&Symbol::Function(function)) => {
                    functions.push(function);
                    Symbol::function_address(function)
                }
                _ => {
                    let message = format!("`{}` has no address to store", relocation.symbol);
                    return Err(Error::malformed(variable.line, message));
                }
            };
            let value =
                &target.wrapping_add(relocation.offset).to_le_bytes()[relocation.bytes.clone()];
            allocation.bytes[relocation.at..][..value.len()].copy_from_slice(value);
        }
    }
    Ok(functions)
}

fn defined_twice(line: u32, name: &str) -> Error {
    Error::malformed(line, format!("`{name}` is defined twice"))
}
