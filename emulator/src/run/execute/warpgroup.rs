//! Products of tiles in shared memory. A warp computes its rows when it starts one; the checker
//! holds the tiles until the warpgroup has waited.

use super::context::Context;
use super::fault::{self, Request};
use super::step::Step;
use crate::alu::matrix::{Fragment, Role, TILE};
use crate::error::Result;
use crate::finding::FindingKind;
use crate::instruction::{AccessKind, Aligned, Instruction, TileProduct};
use crate::lanes::{Mask, Row};
use crate::memory::shared::DESCRIBED_BYTES;
use crate::memory::value::read_value;
use crate::run::check::event::{BlockEvent, TileChunk};
use crate::run::report::draft::Draft;
use crate::run::state::block::Block;
use crate::run::state::warp::State;
use crate::tensor_map::{CHUNK, swizzle};
use crate::types::Space;

/// How a tile lies in shared memory. All is in bytes.
struct Descriptor {
    start: u64,
    leading: u64,
    stride: u64,
    /// Of the swizzle. With none it is a chunk.
    span: u64,
    first_line: u64,
}

impl Descriptor {
    fn new(bits: u64) -> Self {
        let field = |shift: u32| (bits >> shift << CHUNK.ilog2()) % DESCRIBED_BYTES;
        let span = [CHUNK as u64, 128, 64, 32][(bits >> 62) as usize];
        Self {
            start: field(0),
            leading: field(16),
            stride: field(32),
            span,
            first_line: (bits >> 49) % 8,
        }
    }

    /// Of the chunk with the number `chunk` in a line. A line is along k, or if the tile is
    /// transposed, across it.
    fn address(&self, line: u64, chunk: u64, is_transposed: bool) -> u64 {
        let Self { start, leading, stride, span, first_line } = *self;
        let (per_span, is_plain) = (span / CHUNK as u64, span == CHUNK as u64);
        let (between_lines, between_spans) =
            if is_transposed && is_plain { (leading, stride) } else { (stride, leading) };
        let down = line / TILE as u64 * between_lines + line % TILE as u64 * span;
        let along = chunk / per_span * between_spans + chunk % per_span * CHUNK as u64;
        swizzle(start + down + along, span, first_line)
    }
}

/// The registers of the result. What it reads from shared memory is added to `chunks`.
pub fn multiply(
    step: &mut Step<'_, '_>,
    instruction: &Instruction,
    tiles: &TileProduct,
    chunks: &mut Vec<TileChunk>,
) -> Result<Vec<Row>> {
    let (product, (fixed, registers)) =
        (&tiles.product, instruction.inputs.split_at(TileProduct::FIXED_INPUTS));
    let [a, b, adds] = [0, 1, 2].map(|at| step.row(fixed[at])[0]);
    let mut left = match tiles.is_a_in_registers {
        true => product.a.gather(|register| step.row(registers[register])),
        false => read_tile(step, product.a, Descriptor::new(a), tiles.is_transposed[0], chunks)?,
    };
    let right = read_tile(step, product.b, Descriptor::new(b), tiles.is_transposed[1], chunks)?;
    if tiles.is_negated[0] != tiles.is_negated[1] {
        left.iter_mut().for_each(|item| *item = -*item);
    }
    let sums = &registers[registers.len() - product.c.registers()..];
    let sums = match adds & 1 != 0 {
        true => product.c.gather(|register| step.row(sums[register])),
        false => vec![0.0; product.c.rows * product.c.columns],
    };
    Ok(product.apply(&left, &right, sums))
}

/// The warp's share of a factor, by rows.
fn read_tile(
    step: &mut Step<'_, '_>,
    Fragment { role, rows, columns, element }: Fragment,
    descriptor: Descriptor,
    is_transposed: bool,
    chunks: &mut Vec<TileChunk>,
) -> Result<Vec<f64>> {
    // `across` counts along m or n, and `deep` along k.
    let (first, across, deep, [per_across, per_deep]) = match role {
        Role::B => (0, columns, rows, [1, columns]),
        Role::A | Role::Accumulator => {
            (step.warp.index as usize % TileProduct::WARPS * rows, rows, columns, [columns, 1])
        }
    };
    let (size, mut items) = (element.bits() / 8, vec![0.0; rows * columns]);
    let (run, base) =
        (CHUNK / size, step.machine.shared.described(descriptor.start) - descriptor.start);
    let [wide, long, apart] = if is_transposed { [run, 1, per_across] } else { [1, run, per_deep] };
    let request =
        Request { kind: AccessKind::Load, space: Space::Shared, bytes: CHUNK, align: CHUNK };
    for at in (0..across).step_by(wide) {
        for k in (0..deep).step_by(long) {
            let (line, chunk) =
                if is_transposed { (k, (first + at) / run) } else { (first + at, k / run) };
            let address = base + descriptor.address(line as u64, chunk as u64, is_transposed);
            let Some(span) = fault::locate(step, request, address, 0)? else { continue };
            let shared = &step.shared[usize::from(step.warp.rank)];
            for (index, bytes) in shared.bytes[span.range()].chunks_exact(size).enumerate() {
                items[at * per_across + k * per_deep + index * apart] =
                    element.value(read_value(bytes));
            }
            if step.is_checked() {
                let is_uninit = !shared.init.is_init(span.range());
                chunks.push(TileChunk { span, role, lines: at..at + wide, is_uninit });
            }
        }
    }
    Ok(items)
}

/// Lets each warp go on whose warpgroup has committed the groups that it waits for. The one with
/// the number `index` has just run.
pub fn settle(context: &mut Context<'_>, block: &mut Block, index: usize) -> Result<()> {
    let first = index - index % TileProduct::WARPS;
    let members = first..block.warps.len().min(first + TileProduct::WARPS);
    for index in members.clone() {
        let warp = &block.warps[index];
        let Some(path) = warp.paths.iter().find(|path| path.state == State::AtWarpgroup) else {
            continue;
        };
        let operation = context.machine.program.code[path.pc as usize].operation.as_aligned();
        let Some(&Aligned::Await(pending)) = operation else { unreachable!("it waits at one") };
        let groups = warp.product_groups.saturating_sub(pending);
        let mut behind =
            block.warps[members.clone()].iter().filter(|it| it.product_groups < groups);
        if behind.clone().any(|warp| warp.live != 0) {
            continue;
        }
        if behind.next().is_some() || members.len() < TileProduct::WARPS {
            let (thread, point) = (warp.thread_id(0), warp.point(path.pc, 0));
            context.reports.report(&context.machine, FindingKind::WarpMask, &[point], || {
                Draft::new("a product is started by fewer than the four warps of a warpgroup")
                    .site(thread, point, "waits for it")
                    .help("let four warps run it, the first of which has a number that 4 divides")
            })?;
        }
        context.notify(block, BlockEvent::ProductsEnded { warp: index, groups })?;
        block.warps[index].resume(Mask::MAX);
    }
    Ok(())
}
