//! Decoding all that a kernel can reach, and joining it.

use super::linker::Linker;
use super::registers;
use super::routine;
use crate::error::Result;
use crate::instruction::{Instruction, Pc};
use crate::loaded::Loaded;
use crate::program::{Program, Routine};

/// Decodes the kernel that is function number `kernel` of `module`.
pub fn link(module: &Loaded, kernel: usize) -> Result<Program> {
    let mut linker = Linker::new(module, kernel);
    let mut decoded = Vec::new();
    while let Some(&function) = linker.functions.get(decoded.len()) {
        decoded.push(routine::decode(&mut linker, &module.outline.functions[function])?);
        while linker.calls_indirectly
            && let Some(function) = linker.address_taken.pop()
        {
            linker.reach(function);
        }
    }
    Ok(lay_out(linker.program, decoded))
}

/// Joins the routines, callees first: a warp runs its lowest lanes first, so those in a call
/// then catch up with those that skipped it.
fn lay_out(mut program: Program, decoded: Vec<(Routine, Vec<Instruction>)>) -> Program {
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
