//! Operations that all lanes of a warp run together.

use super::fault::{self, Request};
use super::step::Step;
use super::warpgroup;
use crate::alu::matrix::{Fragment, Product, QUAD, TILE, transpose};
use crate::error::Result;
use crate::finding::FindingKind;
use crate::instruction::{AccessKind, Aligned, Instruction, Slot};
use crate::lanes::{self, Mask, Row};
use crate::run::check::event::WarpEvent;
use crate::run::report::draft::Draft;
use crate::run::state::warp::State;
use crate::tensor_map::CHUNK;
use crate::types::Space;

/// What a product costs on the clock.
const MULTIPLICATIONS_PER_TICK: usize = 64;

/// Returns whether all lanes were there at once, and go on.
#[inline(never)]
pub fn arrive(
    step: &mut Step<'_, '_>,
    instruction: &Instruction,
    operation: &Aligned,
    active: Mask,
) -> Result<bool> {
    let here = step.warp.paths.iter().find(|it| it.pc == step.pc && it.state == State::AtAligned);
    let (waiting, live) = (here.map_or(0, |path| path.lanes), step.warp.live);
    if active | waiting != live {
        step.warp.park(step.pc, active, State::AtAligned);
        return Ok(false);
    }
    step.warp.unpark(waiting);
    if live != Mask::MAX && !matches!(operation, Aligned::Converge) {
        step.report(FindingKind::WarpMask, lanes::first(live), "runs it", |_| {
            Draft::new(format!("only the lanes {live:#010x} run a matrix operation"))
                .help("let all 32 lanes run it, with zeros where they have no items")
        })?;
    }
    execute(step, instruction, operation)?;
    if let Aligned::Await(_) = operation {
        step.warp.park(step.pc, live, State::AtWarpgroup);
        return Ok(false);
    }
    if waiting != 0 {
        step.warp.park(step.pc + 1, live, State::Ready);
    }
    Ok(waiting == 0)
}

fn execute(step: &mut Step<'_, '_>, instruction: &Instruction, operation: &Aligned) -> Result<()> {
    let (Instruction { inputs, outputs, .. }, mut chunks) = (instruction, Vec::new());
    let results = match operation {
        Aligned::Converge | Aligned::Assemble | Aligned::Await(_) => return Ok(()),
        Aligned::Commit => {
            step.warp.product_groups += 1;
            return Ok(());
        }
        Aligned::Rows => rows(step, inputs[0], outputs.len())?,
        Aligned::Transpose => inputs.iter().map(|&tile| transpose(step.row(tile))).collect(),
        Aligned::Multiply(product) => {
            step.machine.clock += (product.multiplications() / MULTIPLICATIONS_PER_TICK) as u64;
            multiply(step, product, inputs)
        }
        Aligned::MultiplyTiles(tiles) => {
            step.machine.clock +=
                (tiles.product.multiplications() / MULTIPLICATIONS_PER_TICK) as u64;
            warpgroup::multiply(step, instruction, tiles, &mut chunks)?
        }
    };
    step.notify(WarpEvent::Aligned { instruction, operation, chunks: &chunks })?;
    for (&output, values) in outputs.iter().zip(&results) {
        step.write(output, values, step.warp.live);
    }
    Ok(())
}

fn rows(step: &mut Step<'_, '_>, addresses: Slot, tiles: usize) -> Result<Vec<Row>> {
    let rows = *step.row(addresses);
    let is_sound = |row: u64| Space::of(row) == Space::Shared && row.is_multiple_of(CHUNK as u64);
    // The loads and stores that follow test the bounds.
    if let Some(lane) = (0..tiles * TILE).find(|&lane| !is_sound(rows[lane])) {
        let request =
            Request { kind: AccessKind::Load, space: Space::Shared, bytes: CHUNK, align: CHUNK };
        fault::locate(step, request, rows[lane], lane)?;
    }
    let part = |tile: usize, lane: usize| {
        rows[tile * TILE + lane / QUAD].wrapping_add((lane % QUAD * CHUNK / QUAD) as u64)
    };
    Ok((0..tiles).map(|tile| std::array::from_fn(|lane| part(tile, lane))).collect())
}

fn multiply(step: &Step<'_, '_>, product: &Product, mut inputs: &[Slot]) -> Vec<Row> {
    let [a, b, c] = [product.a, product.b, product.c].map(|fragment: Fragment| {
        let (own, rest) = inputs.split_at(fragment.registers());
        inputs = rest;
        fragment.gather(|register| step.row(own[register]))
    });
    product.apply(&a, &b, c)
}
