//! The routes for a k that is too large for a block.

use bytemuck::Zeroable;
use warpwise_emulator::Launch;
use warpwise_kernels::__private::count::Count;
use warpwise_kernels::__private::lines::Lines;
use warpwise_kernels::__private::positions::Params;
use warpwise_kernels::__private::sort::Items;
use warpwise_kernels::__private::top::entry::Take;
use warpwise_kernels::__private::top::take;
use warpwise_kernels::__private::top::tuning::{TAKE_BLOCKS, TAKE_THREADS};
use warpwise_kernels::__private::{Global, Indices};

use super::call::Call;
use crate::device::Device;
use crate::error::Result;
use crate::kernels::{Bits, Element, Ships, Typed};
use crate::memory::Region;
use crate::plans::kth::{self, Results};
use crate::plans::permute::{load_transpose, transpose};
use crate::plans::positions;
use crate::plans::sort::{self, KeyOutput, Load, RowSort, Rows};
use crate::plans::workspace::{Regions, Workspace};

/// For one line: finds its k-th key, collects the items up to that, and sorts them.
#[derive(Debug)]
pub struct ByThreshold<K> {
    threshold: kth::Pipeline<K>,
    positions: positions::Pipeline<K>,
    sort: sort::Pipeline<K>,
    /// They stand in for an output that a call does without.
    keys: Region<K>,
    indices: Region<u8>,
    index_bytes: usize,
}

impl<K: Element> ByThreshold<K> {
    pub fn new(
        device: &Device,
        capacity: usize,
        k: usize,
        index_bytes: usize,
    ) -> Result<(Self, Regions)> {
        let (positions, mut regions) = positions::Pipeline::new(capacity)?;
        let route = Self {
            threshold: kth::Pipeline::new(device, capacity, &mut regions),
            positions,
            sort: sort::Pipeline::within(
                device,
                &mut regions,
                [k, usize::MAX],
                index_bytes,
                KeyOutput::Given,
            )?,
            keys: regions.room(k),
            indices: regions.room(k * index_bytes),
            index_bytes,
        };
        Ok((route, regions))
    }

    pub fn load(&self, device: &Device) -> Result<()> {
        self.threshold.load(device)?;
        self.positions.load(device)?;
        self.sort.load(device)
    }

    /// # Safety
    /// The call is within what the route was made for.
    pub unsafe fn queue(&self, workspace: &mut Workspace, call: Call) -> Result<()> {
        let or = |given: Global<()>, spare: Global<()>| if given.is_null() { spare } else { given };
        let best = Items {
            keys: or(call.best, workspace.get(self.keys).untyped()),
            values: or(call.indices.start, workspace.get(self.indices).untyped()),
        };
        let recoding = call.order.recoding::<K>();
        let params = Params {
            input: call.keys,
            len: call.len as u64,
            recoding,
            threshold: self.threshold.threshold(workspace),
            items: best.keys,
            indices: Indices { start: best.values, bytes: self.index_bytes as u64 },
            ..Params::zeroed()
        };
        // SAFETY: the threshold chooses exactly k items, and the caller vouches for the rest.
        unsafe {
            self.threshold.queue(
                workspace,
                (call.keys, call.len, recoding),
                &[call.k as u64 - 1],
                Results::None,
            )?;
            self.positions.queue(workspace, params)?;
            self.sort.queue(workspace, (call.k, Count::ALL), [best; 2], call.order)
        }
    }
}

/// For many lines: sorts each whole, and copies its first k.
#[derive(Debug)]
pub struct BySort<K> {
    sort: RowSort<K>,
    keys: Region<K>,
    order: Region<u8>,
    index_bytes: usize,
    /// The array's shape, if its lines are not contiguous.
    turned: Option<[usize; 3]>,
}

impl<K: Element> BySort<K> {
    pub fn new(
        device: &Device,
        regions: &mut Regions,
        rows: Rows,
        index_bytes: usize,
    ) -> Result<Self> {
        let (items, turned) = match rows {
            Rows::Even(axis) => (axis.items(), (!axis.has_rows()).then(|| axis.extents())),
            Rows::Segments(items) => (items, None),
        };
        let sort = RowSort::new(device, regions, rows, index_bytes, KeyOutput::Given)?;
        Ok(Self {
            sort,
            keys: regions.room(items),
            order: regions.room(items * index_bytes),
            index_bytes,
            turned,
        })
    }

    pub fn load(&self, device: &Device) -> Result<()> {
        self.turned.map_or(Ok(()), |_| load_transpose(device, size_of::<K>()))?;
        Self::kernel().load(device)?;
        self.sort.load(device)
    }

    /// # Safety
    /// The call is within what the route was made for.
    pub unsafe fn queue(&self, workspace: &mut Workspace, call: Call) -> Result<()> {
        let sorted = Items {
            keys: workspace.get(self.keys).untyped(),
            values: workspace.get(self.order).untyped(),
        };
        let input = Items {
            keys: if self.turned.is_some() { sorted.keys } else { call.keys },
            values: Global::NULL,
        };
        let params = take::Params {
            lines: call.lines,
            sorted_keys: sorted.keys,
            order: Indices { start: sorted.values, bytes: self.index_bytes as u64 },
            keys: call.best,
            indices: call.indices,
            k: call.k as u64,
            results: call.results as u64,
            fault: workspace.fault(),
        };
        let most = workspace.stream().device().info().multiprocessors * TAKE_BLOCKS;
        let shape = Launch::linear(
            call.results.div_ceil(TAKE_THREADS as usize).min(most) as u32,
            TAKE_THREADS,
        );
        // SAFETY: the regions hold all the items, and the caller vouches for the rest.
        unsafe {
            if let Some(extents) = self.turned {
                workspace.queue(|stream| {
                    transpose(stream, size_of::<K>(), [call.keys, sorted.keys], extents)
                })?;
            }
            self.sort.queue(
                workspace,
                (call.len, Lines { inner: 1, ..call.lines }),
                [input, sorted],
                call.order,
            )?;
            workspace.queue(|stream| Self::kernel().launch(stream, shape, (params, ())))
        }
    }

    fn kernel() -> Typed<Take<Bits<K>>> {
        Bits::<K>::kernel()
    }
}
