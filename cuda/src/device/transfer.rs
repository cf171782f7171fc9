//! Copies and sets: which bytes they touch, and moving those.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use warpwise_emulator::__private::{HOST_WORD, UNINIT};

use super::allocations::{Allocations, Kind};
use crate::fault::Result;
use crate::peer::memory::Memory;
use crate::status::Status;

/// A long row moves in pieces of this size, which stay in the cache.
const PIECE_BYTES: usize = 1 << 18;

/// Bytes along a row, rows, and layers.
pub type Extent = [usize; 3];

/// Where the rows of a copy or a set lie.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    pub address: u64,
    /// The bytes from row to row, and from layer to layer.
    pub pitches: [usize; 2],
}

impl Place {
    /// For a single row.
    pub fn flat(address: u64) -> Self {
        Self { address, pitches: [0; 2] }
    }

    /// The bytes from the first to the last. The extent is not empty.
    pub fn span(&self, [width, height, depth]: Extent) -> usize {
        let [row, layer] = self.pitches;
        let skipped =
            row.saturating_mul(height - 1).saturating_add(layer.saturating_mul(depth - 1));
        skipped.saturating_add(width)
    }

    /// The address and the length of each row. Rows with no gaps between them are one.
    pub fn rows(self, [width, height, depth]: Extent) -> impl Iterator<Item = (u64, usize)> {
        let [row, layer] = self.pitches;
        let (width, height) = if row == width { (width * height, 1) } else { (width, height) };
        let offsets = (0..depth).flat_map(move |z| (0..height).map(move |y| z * layer + y * row));
        offsets.map(move |offset| (self.address + offset as u64, width))
    }
}

/// What a copy carries.
#[derive(Default)]
pub struct Content {
    bytes: Vec<u8>,
    /// In order.
    unwritten: Vec<Range<usize>>,
}

#[derive(Clone)]
pub enum Source {
    At(Place),
    /// Pageable memory, which the program may reuse as soon as the call returns.
    Staged(Arc<Content>),
    /// An item of 1, 2, 4 or 8 bytes, over and over.
    Item(Vec<u8>),
}

#[derive(Clone)]
pub struct Transfer {
    pub to: Place,
    pub from: Source,
    pub extent: Extent,
}

impl Transfer {
    pub fn is_empty(&self) -> bool {
        self.extent.contains(&0)
    }

    pub fn source(&self) -> Option<Place> {
        if let Source::At(place) = self.from { Some(place) } else { None }
    }
}

/// Moves bytes between the emulator and the program.
#[derive(Default)]
pub struct Mover {
    /// The ends of the pageable ranges that last received unwritten bytes, by their starts.
    tainted: BTreeMap<u64, u64>,
}

/// Whether the emulator has the bytes, and not the program alone.
fn is_emulated(memory: &Allocations, address: u64) -> bool {
    memory.near(address).is_some_and(|it| it.kind != Kind::Registered)
}

impl Mover {
    pub fn gather(
        &self,
        memory: &mut Allocations,
        host: &Memory,
        from: Place,
        extent: Extent,
    ) -> Result<Content> {
        let (mut content, is_emulated) = (Content::default(), is_emulated(memory, from.address));
        for (address, len) in from.rows(extent) {
            let start = content.bytes.len();
            let unwritten = if is_emulated {
                content.bytes.extend(memory.emulator.bytes(address, len).map_err(invalid)?);
                memory.emulator.unwritten(address, len).map_err(invalid)?
            } else {
                content.bytes.append(&mut host.bytes(address, len)?);
                self.still_unwritten(address, &content.bytes[start..])
            };
            content
                .unwritten
                .extend(unwritten.iter().map(|run| start + run.start..start + run.end));
        }
        Ok(content)
    }

    /// The words that came to the host unwritten, and that it has left as they were.
    fn still_unwritten(&self, address: u64, bytes: &[u8]) -> Vec<Range<usize>> {
        let mut runs: Vec<Range<usize>> = Vec::new();
        let end = address + bytes.len() as u64;
        let first = self.tainted.range(..=address).next_back().map_or(address, |(&start, _)| start);
        for (&start, &stop) in self.tainted.range(first..end) {
            let start = start.max(address).next_multiple_of(HOST_WORD as u64);
            for word in (start..stop.min(end)).step_by(HOST_WORD).map(|it| (it - address) as usize)
            {
                match runs.last_mut() {
                    _ if !bytes[word..].starts_with(&[UNINIT; HOST_WORD]) => {}
                    Some(run) if run.end == word => run.end += HOST_WORD,
                    _ => runs.push(word..word + HOST_WORD),
                }
            }
        }
        runs
    }

    /// Returns whether the device's bytes have changed.
    pub fn perform(
        &mut self,
        memory: &mut Allocations,
        host: &Memory,
        transfer: &Transfer,
    ) -> Result<bool> {
        let (Source::At(_) | Source::Item(_), [len, 1, 1]) = (&transfer.from, transfer.extent)
        else {
            return self.move_whole(memory, host, transfer);
        };
        (0..len).step_by(PIECE_BYTES).try_fold(false, |has_changed, start| {
            let skip = |place: Place| Place::flat(place.address + start as u64);
            let from = transfer.source().map_or(transfer.from.clone(), |it| Source::At(skip(it)));
            let extent = [PIECE_BYTES.min(len - start), 1, 1];
            let piece = Transfer { to: skip(transfer.to), from, extent };
            Ok(self.move_whole(memory, host, &piece)? || has_changed)
        })
    }

    fn move_whole(
        &mut self,
        memory: &mut Allocations,
        host: &Memory,
        transfer: &Transfer,
    ) -> Result<bool> {
        let &Transfer { to, ref from, extent } = transfer;
        let content = match from {
            Source::At(from) => Arc::new(self.gather(memory, host, *from, extent)?),
            Source::Staged(content) => content.clone(),
            Source::Item(item) => {
                let bytes = item.repeat(extent.iter().product::<usize>() / item.len());
                Arc::new(Content { bytes, unwritten: Vec::new() })
            }
        };
        let (is_emulated, mut start, mut has_changed) = (is_emulated(memory, to.address), 0, false);
        for (address, len) in to.rows(extent) {
            let row = start..start + len;
            let skipped = content.unwritten.partition_point(|run| run.end <= row.start);
            let runs = content.unwritten[skipped..].iter().take_while(|run| run.start < row.end);
            let at =
                |offset: usize| address + (offset.clamp(row.start, row.end) - row.start) as u64;
            let (unwritten, bytes) =
                (runs.map(|run| at(run.start)..at(run.end)), &content.bytes[row.clone()]);
            if is_emulated {
                let target = memory.emulator.bytes_mut(address, len).map_err(invalid)?;
                has_changed |= target != bytes;
                target.copy_from_slice(bytes);
                for run in unwritten {
                    memory
                        .emulator
                        .unwrite(run.start, (run.end - run.start) as usize)
                        .map_err(invalid)?;
                }
            } else {
                host.write(address, bytes)?;
                has_changed = true;
                self.taint(address..address + len as u64, unwritten);
            }
            start = row.end;
        }
        Ok(has_changed)
    }

    fn taint(&mut self, written: Range<u64>, unwritten: impl Iterator<Item = Range<u64>>) {
        if let Some((_, end)) = self.tainted.range_mut(..written.start).next_back() {
            *end = written.start.min(*end);
        }
        self.tainted.extract_if(written, |_, _| true).for_each(drop);
        let whole = unwritten.reduce(|first, last| first.start..last.end);
        self.tainted.extend(whole.map(|range| (range.start, range.end)));
    }
}

fn invalid(_: warpwise_emulator::Error) -> Status {
    Status::INVALID_VALUE
}
