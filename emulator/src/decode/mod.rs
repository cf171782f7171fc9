//! Turning a kernel, and every function that it can reach, into a [`Program`].

mod compare;
mod control;
mod convert;
mod float;
mod form;
mod integer;
mod memory;
mod names;
mod operands;
mod registers;
mod routine;
mod synchronize;

use rustc_hash::FxHashMap;

use crate::lanes::WARP;
use crate::module::{Loaded, Symbol};
use crate::program::{
    Callee, Instruction, Location, Operation, Pc, Program, Routine, Slot, Special,
};
use crate::syntax::SourcePoint;
use crate::{Error, Result, limits};

/// Decodes the kernel that is function number `kernel` of `module`.
pub fn link(module: &Loaded, kernel: usize) -> Result<Program> {
    let mut linker = Linker {
        module,
        program: Program::default(),
        functions: vec![kernel],
        address_taken: module.address_taken.clone(),
        calls_indirectly: false,
        constants: FxHashMap::default(),
        shared: FxHashMap::default(),
        locations: FxHashMap::default(),
        size: 0,
    };
    let mut decoded = Vec::new();
    while let Some(&function) = linker.functions.get(decoded.len()) {
        decoded.push(routine::decode(&mut linker, &module.outline.functions[function])?);
        while linker.calls_indirectly
            && let Some(function) = linker.address_taken.pop()
        {
            linker.reach(function);
        }
    }
    Ok(linker.lay_out(decoded))
}

/// What the routines of one program share while they are decoded.
struct Linker<'a> {
    module: &'a Loaded,
    program: Program,
    /// The function of each routine, decoded or still to be.
    functions: Vec<usize>,
    /// Functions that an indirect call might reach.
    address_taken: Vec<usize>,
    calls_indirectly: bool,
    constants: FxHashMap<u64, Slot>,
    /// The addresses of the module's shared variables that are in use.
    shared: FxHashMap<usize, u64>,
    /// The latest location at each point.
    locations: FxHashMap<SourcePoint, u32>,
    size: usize,
}

impl Linker<'_> {
    /// Counts things against [`limits::INSTRUCTIONS`].
    fn grow(&mut self, things: usize) -> Result<()> {
        self.size += things;
        if self.size + self.constants.len() > limits::INSTRUCTIONS {
            let what = "instructions, constants, labels and declarations in a kernel";
            return Err(Error::over_limit(what, limits::INSTRUCTIONS));
        }
        Ok(())
    }

    fn constant(&mut self, value: u64) -> Slot {
        *self.constants.entry(value).or_insert_with(|| {
            self.program.constants.push([value; WARP]);
            Slot::constant(self.program.constants.len() - 1)
        })
    }

    fn special(&mut self, special: Special) -> Slot {
        let specials = &mut self.program.specials;
        if !specials.contains(&special) {
            specials.push(special);
        }
        Slot::register(specials.iter().take_while(|&&other| other != special).count())
    }

    fn location(&mut self, point: SourcePoint, inlined_at: Option<SourcePoint>) -> u32 {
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
    fn reach(&mut self, function: usize) -> bool {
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
                "__assertfail" => Callee::AssertFail,
                _ => return false,
            };
            self.program.callees.insert(address, callee);
        }
        true
    }

    /// Joins the routines, callees first: a warp runs its lowest lanes first, so those in a call
    /// then catch up with those that skipped it.
    fn lay_out(self, decoded: Vec<(Routine, Vec<Instruction>)>) -> Program {
        let mut program = self.program;
        program.registers = program.specials.len();
        for (mut routine, mut code) in decoded.into_iter().rev() {
            routine.registers =
                registers::allocate(&mut code, &mut routine.received, program.registers);
            routine.entry = program.code.len() as Pc;
            for instruction in &mut code {
                instruction.operation.targets().iter_mut().for_each(|pc| *pc += routine.entry);
            }
            program.registers = routine.registers.end;
            program.code.extend(code);
            program.routines.push(routine);
        }
        program.routines.reverse();
        program
    }
}

impl Operation {
    /// Where a branch may go.
    fn targets(&mut self) -> &mut [Pc] {
        match self {
            Self::Branch(target) => std::slice::from_mut(target),
            Self::IndexedBranch(targets) => targets,
            _ => &mut [],
        }
    }
}
