//! What the checker does about copies, products of tiles and mbarriers.

use super::event::{Copied, MbarrierEvent, TileChunk, WarpView};
use super::order::happens_before::HappensBefore;
use super::order::record::{Agent, Mode, Record, WORD};
use super::state::WarpChecker;
use super::values::undefined::{self, Origin};
use crate::asynchronous::{Mbarrier, Queue};
use crate::error::Result;
use crate::instruction::TileProduct;
use crate::lanes;
use crate::memory::address::{Region, Span};
use crate::ordering::{Proxy, Scope};
use crate::run::report::harm::Harm;

impl WarpChecker<'_> {
    /// Records one access to many spans, each with whether its bytes have changed.
    fn touch(
        &mut self,
        view: &mut WarpView<'_, '_>,
        lane: usize,
        record: Record,
        spans: impl Iterator<Item = (Span, bool)>,
    ) -> Result<()> {
        let mut spans = spans.peekable();
        while let Some(&(Span { object, offset, .. }, _)) = spans.peek() {
            let proxy = if let Region::Shared(_) = object.region {
                Proxy::AsyncShared
            } else {
                Proxy::AsyncGlobal
            };
            let proxy = record.mode.agent().is_in_async_proxy().then_some(proxy);
            let same = std::iter::from_fn(|| {
                spans.next_if(|(span, _)| span.object.address == object.address)
            });
            let ranges = same.map(|(span, has_changed)| (span.range(), has_changed));
            self.visit(view, lane, record, &object, offset)?;
            let races =
                self.probe(view, &object, |probe, _| probe.touch(lane, record, proxy, ranges))?;
            self.stain(&object, &races);
        }
        Ok(())
    }

    pub(super) fn copy(&mut self, view: &mut WarpView<'_, '_>, copied: &Copied<'_>) -> Result<()> {
        let &Copied { copy, lane, pieces, item, signal, is_repeat } = copied;
        let is_bulk = copy.shape.is_in_async_proxy();
        let (agents, time) = match signal {
            Some(serial) => {
                ([if is_bulk { Agent::SignalledBulk } else { Agent::Signalled }; 2], serial)
            }
            None if is_bulk => (
                [Agent::BulkRead, Agent::BulkWrite],
                self.order(view.warp).open_group(lane, Queue::Bulk),
            ),
            None => ([Agent::Copy; 2], self.order(view.warp).open_group(lane, Queue::Copies)),
        };
        let update =
            copy.reduction.map(|_| Mode::READS | Mode::strong(Scope::Device, item.bytes()));
        let modes = [Mode::READS, Mode::WRITES | update.unwrap_or(Mode::empty())];
        let [read, write] = [0, 1]
            .map(|at| Record { time, ..self.record(view, lane, modes[at] | Mode::of(agents[at])) });

        for piece in pieces {
            self.launch.accesses += 2 * (piece.to.len / WORD) as u64;
            if let Some(from @ Span { object, .. }) = piece.from
                && let Region::Shared(rank) = object.region
            {
                view.reports.blame(
                    self.shared[usize::from(rank)].stains.get(from.range()).unwrap_or_default(),
                );
            }
            if let (Region::Shared(rank), None) = (piece.to.object.region, update) {
                self.shared[usize::from(rank)].stains.clear(piece.to.range());
            }
            if let Some(span) = piece.uninit {
                let unwritten = Origin::read(view, 1 << lane, |_| span.address());
                undefined::report(view, unwritten, None, Harm::Certain)?;
            }
        }
        let sources =
            pieces.iter().filter_map(|piece| Some((piece.from.filter(|_| !is_repeat)?, false)));
        self.touch(view, lane, read, sources)?;
        self.touch(view, lane, write, pieces.iter().map(|piece| (piece.to, piece.has_changed)))
    }

    pub(super) fn read_tensor_map(
        &mut self,
        view: &mut WarpView<'_, '_>,
        at: Span,
        lane: usize,
    ) -> Result<()> {
        let (record, ranges) = (self.record(view, lane, Mode::READS), [(at.range(), false)]);
        self.probe(view, &at.object, |probe, _| {
            probe.touch(lane, record, Some(Proxy::TensorMap), ranges)
        })
        .map(drop)
    }

    pub(super) fn multiply_tiles(
        &mut self,
        view: &mut WarpView<'_, '_>,
        tiles: &TileProduct,
        chunks: &[TileChunk],
    ) -> Result<()> {
        // Whatever loaded those registers has ended when the product has.
        if tiles.is_a_in_registers {
            let past = self.order(view.warp).release(view.warp.lanes);
            self.block.warpgroups[view.warp.index as usize / TileProduct::WARPS].join(&past);
        }
        self.launch.accesses += chunks.len() as u64;
        let own = self.record(view, 0, Mode::READS | Mode::of(Agent::Product));
        let record = Record { time: view.warp.product_groups + 1, ..own };
        self.touch(view, 0, record, chunks.iter().map(|chunk| (chunk.span, false)))
    }

    pub(super) fn mbarrier(
        &mut self,
        view: &mut WarpView<'_, '_>,
        at: Span,
        event: MbarrierEvent,
    ) -> Result<()> {
        let Region::Shared(rank) = at.object.region else { unreachable!("it was located there") };
        let phases = self.shared[usize::from(rank)].mbarriers.entry(at.offset).or_default();
        let (launch, block, warp) =
            (&mut self.launch.clocks, &mut self.block.clocks, &mut self.warp.clocks);
        let mut order = HappensBefore::new(launch, block, warp, view.warp);
        // Its operations conflict only with what makes, unmakes or overwrites it.
        let (operates, head) =
            (Mode::READS | Mode::strong(Scope::Device, Mbarrier::BYTES), at.part(0, WORD));
        match event {
            MbarrierEvent::Touched { lanes, writes } => {
                let (mode, span) = if writes { (Mode::WRITES, at) } else { (operates, head) };
                for lane in lanes::each(lanes) {
                    let record = self.record(view, lane, mode);
                    self.touch(view, lane, record, [(span, true)].into_iter())?;
                }
            }
            MbarrierEvent::Initialized => phases.restart(),
            MbarrierEvent::Arrived { lanes, semantics } => {
                order.arrive_at(phases, lanes, semantics, rank == view.warp.rank)
            }
            MbarrierEvent::Posted { lane, is_for_earlier: true } => order.post_for_earlier(lane),
            MbarrierEvent::Posted { lane, is_for_earlier: false } => {
                let time = order.post(phases)?;
                let record = Record {
                    time,
                    ..self.record(view, lane, operates | Mode::of(Agent::Signalled))
                };
                self.touch(view, lane, record, [(head, false)].into_iter())?;
            }
            MbarrierEvent::Received { serial } => order.receive(phases, serial),
            MbarrierEvent::Completed => phases.complete(),
            MbarrierEvent::Passed { lanes, semantics } => order.pass(phases, lanes, semantics),
        }
        Ok(())
    }
}
