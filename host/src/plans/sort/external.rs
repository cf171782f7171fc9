//! The sort of host data that does not fit the device, in two passes.
//!
//! The first sorts each piece into a run, in a copy on the host. The second cuts a part from each run, so
//! that together they are the next piece of the result, and sorts those. Every piece is full whatever the
//! keys are, and the parts are in the order of their runs, which keeps the sort stable.

use std::ops::Range;

use bytemuck::{Pod, must_cast};
use warpwise_kernels::__private::key::Key;

use super::cuts::Runs;
use super::plan::{Argsort, Sort};
use crate::device::Stream;
use crate::error::Result;
use crate::kernels::{Bits, Element};
use crate::memory::{Batch, Buffer, SliceMut, zeroed_vec};
use crate::plans::convert;
use crate::plans::offload::{Belt, Offload, Piece, PieceLens, Trays};
use crate::plans::order::Ranking;
use crate::plans::permute::Gather;

/// The time to find the cuts grows with the square of the runs.
const PREFERRED_RUNS: usize = 64;
const MAX_RUNS: usize = 1 << 12;

/// What moves along with the keys.
pub enum Values<'a, V> {
    Given(&'a [V]),
    /// The function numbers a piece's values from its start.
    Indices(fn(&mut SliceMut<'_, V>, usize) -> Result<()>),
}

/// A sort between its two passes. It has a copy of all the keys and values.
pub struct HalfSorted<'a, K, V> {
    keys: Vec<K>,
    values: Vec<V>,
    sorter: Sorter<K, V>,
    belt: Belt<'a>,
}

impl Offload {
    /// The first pass.
    pub(super) fn sort_runs<K: Element, V: Pod>(
        &self,
        keys: &[K],
        values: &Values<'_, V>,
        ranking: Ranking,
    ) -> Result<HalfSorted<'_, K, V>> {
        let (len, mut lens) = (keys.len(), PieceLens::of::<(K, V)>(keys.len()));
        lens.most = lens.most.max(len.div_ceil(PREFERRED_RUNS)).min(u32::MAX as usize);
        lens.least = lens.least.max(len.div_ceil(MAX_RUNS)).min(lens.most);
        if let Values::Indices(_) = values {
            convert::load(self.stream().device())?;
        }
        let (belt, mut sorter) =
            self.in_pieces(lens, |stream, len| Sorter::new(stream, len, ranking))?;
        let (mut run_keys, mut run_values) = (zeroed_vec(len)?, zeroed_vec(len)?);
        for turn in belt.turns_within(len, 0.0..0.5) {
            if let Some(piece) = turn.ready {
                if let Values::Indices(number) = values {
                    number(&mut sorter.values.unsorted.get_mut(piece)?, piece.start)?;
                }
                sorter.queue(piece)?;
            }
            let mut batch = turn.batch();
            sorter.keys.download(turn.done, &mut run_keys, &mut batch)?;
            sorter.values.download(turn.done, &mut run_values, &mut batch)?;
            sorter.keys.unsorted.upload(turn.next, keys, &mut batch)?;
            if let Values::Given(values) = values {
                sorter.values.unsorted.upload(turn.next, values, &mut batch)?;
            }
            turn.finish(batch)?;
        }
        Ok(HalfSorted { keys: run_keys, values: run_values, sorter, belt })
    }
}

impl<K: Element, V: Pod> HalfSorted<'_, K, V> {
    /// The second pass. It fills each output, which may be of any length, with the first of its results.
    pub fn merge(&mut self, keys: &mut [K], values: &mut [V]) -> Result<()> {
        let (sorter, len) = (&mut self.sorter, keys.len().max(values.len()));
        let mut runs = Runs::new(&self.keys, self.belt.piece_len, rank(sorter.ranking));
        for turn in self.belt.turns_within(len, 0.5..1.0) {
            if let Some(piece) = turn.ready {
                sorter.queue(piece)?;
            }
            let mut batch = turn.batch();
            sorter.keys.download(turn.done, keys, &mut batch)?;
            sorter.values.download(turn.done, values, &mut batch)?;
            if let Some(piece) = turn.next {
                let parts = runs.take(piece.len);
                sorter.keys.gather(piece, (&self.keys, &parts), &mut batch)?;
                sorter.values.gather(piece, (&self.values, &parts), &mut batch)?;
            }
            turn.finish(batch)?;
        }
        Ok(())
    }

    /// [`Self::merge`] over the input. If it fails, that gets the runs, and so still has every pair.
    pub fn merge_in_place(mut self, keys: &mut [K], values: &mut [V]) -> Result<()> {
        self.merge(keys, values).inspect_err(|_| {
            keys.copy_from_slice(&self.keys);
            values.copy_from_slice(&self.values);
        })
    }
}

/// The order of the kernels, for the host.
fn rank<K: Element>(ranking: Ranking) -> impl Fn(K) -> u64 {
    let recoding = ranking.recoding::<K>();
    let groups = ranking.floats.groups::<K>(recoding);
    move |key| groups.end_of(must_cast::<K, Bits<K>>(key).encode(recoding), false).widen()
}

/// Sorts pieces on the device.
struct Sorter<K, V> {
    plan: Plan<K, V>,
    ranking: Ranking,
    keys: Column<K>,
    values: Column<V>,
}

enum Plan<K, V> {
    Keys(Sort<K>),
    /// Unlike a sort of pairs, these take any order of floats. The copies hide what they cost more.
    Pairs {
        argsort: Argsort<K, u32>,
        places: Buffer<u32>,
        gather: Box<Gather<V>>,
    },
}

struct Column<T> {
    unsorted: Trays<T>,
    sorted: Trays<T>,
}

impl<K: Element, V: Pod> Sorter<K, V> {
    fn new(stream: &Stream, len: usize, ranking: Ranking) -> Result<Self> {
        let plan = if size_of::<V>() == 0 {
            let mut sort = Sort::new(stream, len)?;
            sort.set_float_order(ranking.floats)?;
            Plan::Keys(sort)
        } else {
            let (mut argsort, mut gather) =
                (Argsort::new(stream, len)?, Box::new(Gather::new(stream)?));
            argsort.set_float_order(ranking.floats)?;
            // A check would wait, and the places are all in range.
            gather.defer_checks(true);
            Plan::Pairs { argsort, places: Buffer::uninitialized(stream, len)?, gather }
        };
        Ok(Self {
            plan,
            ranking,
            keys: Column::new(stream, len)?,
            values: Column::new(stream, len)?,
        })
    }

    fn queue(&mut self, piece: Piece) -> Result<()> {
        let Self { plan, ranking, keys, values } = self;
        let (unsorted, sorted) = (keys.unsorted.get(piece)?, keys.sorted.get_mut(piece)?);
        match plan {
            Plan::Keys(sort) => sort.run(unsorted, sorted, ranking.order),
            Plan::Pairs { argsort, places, gather } => {
                argsort.run_with_keys(
                    unsorted,
                    sorted,
                    places.slice_mut(..piece.len)?,
                    ranking.order,
                )?;
                gather.run(
                    values.unsorted.get(piece)?,
                    places.slice(..piece.len)?,
                    values.sorted.get_mut(piece)?,
                )
            }
        }
    }
}

impl<T: Pod> Column<T> {
    fn new(stream: &Stream, len: usize) -> Result<Self> {
        Ok(Self { unsorted: Trays::new(stream, len)?, sorted: Trays::new(stream, len)? })
    }

    /// Has the batch bring in these parts of the items, as the piece.
    fn gather<'a>(
        &'a self,
        piece: Piece,
        (items, parts): (&'a [T], &[Range<usize>]),
        batch: &mut Batch<'a>,
    ) -> Result<()> {
        batch.upload(
            parts.iter().map(|part| &items[part.clone()]),
            self.unsorted.front(piece, piece.len)?,
        )
    }

    /// Has the batch write any such piece to its place in the `output`, as far as that reaches.
    fn download<'a>(
        &'a self,
        piece: Option<Piece>,
        output: &'a mut [T],
        batch: &mut Batch<'a>,
    ) -> Result<()> {
        let Some(piece) = piece else { return Ok(()) };
        let [start, end] = [piece.start, piece.range().end].map(|at| at.min(output.len()));
        self.sorted.download(piece, &mut output[start..end], batch)
    }
}
