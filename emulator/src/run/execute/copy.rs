//! Asynchronous copies. Each moves its bytes when it starts; the checker holds it open until its wait.

use smallvec::SmallVec;

use super::fault::{self, Request};
use super::mbarrier;
use super::step::Step;
use super::tensor::{self, Part};
use crate::alu::float::NEAREST;
use crate::alu::narrow::Clamp;
use crate::asynchronous::{AsyncCopy, CopyShape};
use crate::error::Result;
use crate::instruction::{AccessKind, Instruction};
use crate::lanes::{self, Mask};
use crate::memory::address::{Region, Span};
use crate::memory::shared::map_to_block;
use crate::memory::value::{read_value, write_value};
use crate::run::check::event::{Copied, Piece, WarpEvent};
use crate::tensor_map::{CHUNK, TensorItem};
use crate::types::Type;

/// What a copy costs on the clock.
const BYTES_PER_TICK: usize = 32;
/// What an H100 fills each 16 bits with, where a tensor map asks for NaN.
const NAN_FILL: [u8; 2] = 0x7ff7_u16.to_le_bytes();

type Chunk = SmallVec<[u8; CHUNK]>;

/// One lane's copy to one block.
struct Transfer {
    pieces: SmallVec<[Piece; 2]>,
    /// What goes, over and over, where a piece has no source.
    filling: Chunk,
    item: Type,
    rounds_to_tf32: bool,
    /// What it tells its mbarrier.
    bytes: usize,
}

pub fn execute(
    step: &mut Step<'_, '_>,
    instruction: &Instruction,
    copy: &AsyncCopy,
    active: Mask,
) -> Result<()> {
    let (rank, blocks) = (u64::from(step.warp.rank), step.shared.len() as u64);
    for lane in lanes::each(active) {
        let inputs: SmallVec<[u64; 10]> =
            instruction.inputs.iter().map(|&it| step.row(it)[lane]).collect();
        let (to, mask) = (copy.to.address(inputs[0]), Mask::from(inputs[4] as u16));
        let targets = if copy.is_multicast { mask } else { 1 << rank };
        for (index, target) in lanes::each_from(targets, rank as u32).enumerate() {
            let there = |address| match copy.is_multicast {
                true => map_to_block(address, target as u64, rank, blocks),
                false => address,
            };
            let Some(mut transfer) = plan(step, copy, there(to), &inputs, lane)? else { continue };
            let signal = match copy.mbarrier {
                Some(place) => {
                    let address = there(place.address(inputs[3]));
                    let serial =
                        mbarrier::track(step, place, address, lane, transfer.bytes as u32)?;
                    if serial.is_none() {
                        continue;
                    }
                    serial
                }
                None => None,
            };
            perform(step, copy, &mut transfer, lane);
            let (pieces, item, is_repeat) = (&transfer.pieces[..], transfer.item, index > 0);
            step.notify(WarpEvent::Copy(&Copied { copy, lane, pieces, item, signal, is_repeat }))?;
        }
    }
    Ok(())
}

/// `None` if the copy faults.
fn plan(
    step: &mut Step<'_, '_>,
    copy: &AsyncCopy,
    to: u64,
    inputs: &[u64],
    lane: usize,
) -> Result<Option<Transfer>> {
    let (from, read) = (copy.from.address(inputs[1]), inputs[2] as u32 as usize);
    let rest = &inputs[AsyncCopy::FIXED_INPUTS..];
    let (bytes, read, align, item) = match copy.shape {
        CopyShape::TensorLoad | CopyShape::TensorStore => {
            return plan_tile(step, copy, [to, from], rest, lane);
        }
        CopyShape::Small { bytes } if read > bytes => {
            let message = format!("a copy of {bytes} bytes is told to read {read}");
            return Err(step.trap(1 << lane, &message, "starts it"));
        }
        CopyShape::Bulk(_) if !read.is_multiple_of(CHUNK) => {
            let message = format!("a bulk copy of {read} bytes, which is no multiple of {CHUNK}");
            return Err(step.trap(1 << lane, &message, "starts it"));
        }
        CopyShape::Small { bytes } => (bytes, read, bytes, Type::U32),
        CopyShape::Bulk(item) => (read, read, CHUNK, item),
        CopyShape::Values(item) => (rest.len() * item.bytes(), 0, rest.len() * item.bytes(), item),
    };
    let request = Request { kind: AccessKind::Store, space: copy.to.space, bytes, align };
    let Some(target) = fault::locate(step, request, to, lane)? else { return Ok(None) };
    let request = Request { kind: AccessKind::Load, space: copy.from.space, bytes: read, align };
    let source = if read > 0 { fault::locate(step, request, from, lane)? } else { None };
    let chunks = (0..read).step_by(CHUNK).map(|at| (at, CHUNK.min(read - at)));
    let read_pieces =
        chunks.map(|(at, len)| Piece::new(target.part(at, len), source.map(|it| it.part(at, len))));
    let filled = (read < bytes).then(|| Piece::new(target.part(read, bytes - read), None));
    let values = rest.iter().flat_map(|value| value.to_le_bytes().into_iter().take(item.bytes()));
    let (pieces, filling) = (read_pieces.chain(filled).collect(), values.collect());
    Ok(Some(Transfer { pieces, filling, item, rounds_to_tf32: false, bytes }))
}

fn plan_tile(
    step: &mut Step<'_, '_>,
    copy: &AsyncCopy,
    [to, from]: [u64; 2],
    coordinates: &[u64],
    lane: usize,
) -> Result<Option<Transfer>> {
    let is_load = copy.shape == CopyShape::TensorLoad;
    let (map, tile) =
        if is_load { (from, (copy.to.space, to)) } else { (to, (copy.from.space, from)) };
    let Some(map) = tensor::read_map(step, map, lane)? else { return Ok(None) };
    let corner: SmallVec<[i32; 5]> = coordinates.iter().map(|&it| it as i32).collect();
    if corner.len() != map.extents.len() {
        let (given, rank) = (corner.len(), map.extents.len());
        let message = format!("a copy has {given} coordinates, and its tensor {rank} dimensions");
        return Err(step.trap(1 << lane, &message, "starts it"));
    }
    let Some(parts) = tensor::parts(step, &map, &corner, tile, is_load, lane)? else {
        return Ok(None);
    };
    let pieces = parts.into_iter().filter_map(|Part { in_tile, in_tensor }| match is_load {
        true => Some(Piece::new(in_tile, in_tensor)),
        false => Some(Piece::new(in_tensor?, Some(in_tile))),
    });
    Ok(Some(Transfer {
        pieces: pieces.collect(),
        filling: if map.fills_with_nan { NAN_FILL[..].into() } else { Chunk::new() },
        item: map.item.ty(),
        rounds_to_tf32: is_load && map.item == TensorItem::Tf32,
        bytes: tensor::tile_bytes(&map),
    }))
}

fn perform(step: &mut Step<'_, '_>, copy: &AsyncCopy, transfer: &mut Transfer, lane: usize) {
    let Transfer { pieces, filling, item, rounds_to_tf32, bytes } = transfer;
    step.machine.clock += (*bytes / BYTES_PER_TICK) as u64;
    for piece in pieces {
        let Piece { to, from, .. } = *piece;
        for span in from.into_iter().chain([to]) {
            step.notice_host_writes(span.object.region, [span.range()]);
        }
        let mut new: Chunk = match from {
            Some(from) => Chunk::from_slice(&step.region(from.object.region, lane)[from.range()]),
            None if filling.is_empty() => Chunk::from_elem(0, to.len),
            None => filling.iter().copied().cycle().take(to.len).collect(),
        };
        step.machine.save(to.object.region, [to.range()]);
        let old = &mut step.region(to.object.region, lane)[to.range()];
        let items = new.chunks_exact_mut(item.bytes()).zip(old.chunks_exact(item.bytes()));
        if let Some(operation) = copy.reduction {
            // Unlike an atomic, it keeps subnormals in global memory too.
            for (new, old) in items {
                let operands = [read_value(old), read_value(new), 0];
                write_value(new, operation.apply(*item, true, operands).unwrap_or_default());
            }
        } else if *rounds_to_tf32 && from.is_some() {
            items.for_each(|(new, _)| {
                write_value(new, Clamp::default().tf32(NEAREST, read_value(new)))
            });
        }
        piece.has_changed = *old != new[..];
        old.copy_from_slice(&new);
        if piece.has_changed {
            step.machine.changed_at = step.machine.clock;
        }
        if step.is_checked() {
            piece.uninit = carry_init(step, to, from, copy.reduction.is_some(), lane);
        } else {
            step.note_unchecked_writes(to.object.region, [to.range()]);
        }
    }
}

/// Bytes that a copy brings to shared memory stay as unwritten as they were. Returns any others
/// that it uses unwritten.
fn carry_init(
    step: &mut Step<'_, '_>,
    to: Span,
    from: Option<Span>,
    reduces: bool,
    lane: usize,
) -> Option<Span> {
    let mut is_uninit = |span: &Span| {
        step.init(span.object.region, lane).is_some_and(|it| !it.is_init(span.range()))
    };
    let uninit = from.into_iter().chain(reduces.then_some(to)).find(|span| is_uninit(span));
    let is_carried = !reduces && matches!(to.object.region, Region::Shared(_));
    match uninit.filter(|_| is_carried) {
        Some(from) => {
            let flags = step.init(from.object.region, lane)?.copy(from.range());
            step.init(to.object.region, lane)?.paste(to.range(), &flags);
        }
        None => step.init(to.object.region, lane)?.set(to.range()),
    }
    uninit.filter(|_| !is_carried)
}
