//! What the routines of one program share: constants, special registers, variables and callees.

use rustc_hash::FxHashMap;

use crate::demangle::readable;
use crate::error::{Error, Result};
use crate::instruction::Slot;
use crate::lanes::WARP;
use crate::limits;
use crate::loaded::{Loaded, Symbol};
use crate::memory::shared::SharedLayout;
use crate::program::{Callee, Location, Program, Special};
use crate::syntax::body::SourcePoint;
use crate::syntax::variable::Variable;

/// What the routines of one program share while they are decoded.
pub struct Linker<'a> {
    pub module: &'a Loaded,
    pub program: Program,
    /// The function of each routine, decoded or still to be.
    pub functions: Vec<usize>,
    /// Functions that an indirect call might reach.
    pub address_taken: Vec<usize>,
    pub calls_indirectly: bool,
    constants: FxHashMap<u64, Slot>,
    /// The addresses of the module's shared variables that are in use.
    pub shared: FxHashMap<usize, u64>,
    /// The latest location at each point.
    locations: FxHashMap<SourcePoint, u32>,
    size: usize,
}

impl<'a> Linker<'a> {
    pub fn new(module: &'a Loaded, kernel: usize) -> Self {
        Self {
            module,
            program: Program::default(),
            functions: vec![kernel],
            address_taken: module.address_taken.clone(),
            calls_indirectly: false,
            constants: FxHashMap::default(),
            shared: FxHashMap::default(),
            locations: FxHashMap::default(),
            size: 0,
        }
    }

    /// Counts things against [`limits::INSTRUCTIONS`].
    pub fn grow(&mut self, things: usize) -> Result<()> {
        self.size += things;
        if self.size + self.constants.len() > limits::INSTRUCTIONS {
            let what = "instructions, constants, labels and declarations in a kernel";
            return Err(Error::over_limit(what, limits::INSTRUCTIONS));
        }
        Ok(())
    }

    pub fn constant(&mut self, value: u64) -> Slot {
        *self.constants.entry(value).or_insert_with(|| {
            self.program.constants.push([value; WARP]);
            Slot::constant(self.program.constants.len() - 1)
        })
    }

    pub fn special(&mut self, special: Special) -> Slot {
        let specials = &mut self.program.specials;
        if !specials.contains(&special) {
            specials.push(special);
        }
        Slot::register(specials.iter().take_while(|&&other| other != special).count())
    }

    pub fn location(&mut self, point: SourcePoint, inlined_at: Option<SourcePoint>) -> u32 {
        let caller = inlined_at.map(|point| match self.locations.get(&point) {
            Some(&known) => known,
            None => self.location(point, None),
        });
        let [file, line, column] = point;
        let index = self.program.locations.len() as u32;
        self.program.locations.push(Location { file, line, column, caller });
        self.locations.insert(point, index);
        index
    }

    /// Makes `function` callable. Returns false if the module lacks its body and it is not built in.
    pub fn reach(&mut self, function: usize) -> bool {
        let address = Symbol::function_address(function);
        if !self.program.callees.contains_key(&address) {
            let declared = &self.module.outline.functions[function];
            let callee = match declared.name.as_str() {
                _ if declared.is_kernel => return false,
                _ if declared.is_defined() => {
                    self.functions.push(function);
                    Callee::Routine(self.functions.len() - 1)
                }
                "vprintf" => Callee::Printf,
                "malloc" => Callee::Malloc,
                "free" => Callee::Free,
                "__assertfail" => Callee::AssertFail,
                _ => return false,
            };
            self.program.callees.insert(address, callee);
        }
        true
    }

    pub fn place_shared(&mut self, variable: &Variable) -> Result<u64> {
        if variable.is_unsized {
            return Ok(SharedLayout::DYNAMIC);
        }
        let name = format!("shared `{}`", readable(&variable.name));
        self.program.shared.add(name, variable.bytes, variable.align)
    }
}
