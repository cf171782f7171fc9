//! The route for a k that a block can sort: a network for short lines, and a sampled bound for long ones.

use bytemuck::Zeroable;
use warpwise_kernels::__private::lines::{Lines, class_of};
use warpwise_kernels::__private::short_lines;
use warpwise_kernels::__private::top::Params;
use warpwise_kernels::__private::top::staged::{Head, MAX_KEPT, room_shift};
use warpwise_kernels::__private::top::tuning::{
    FEW_LINES, FEW_STAGED_BITS, LONG_CLASS, MAX_K, MIN_ITEMS_PER_RESULT, STAGED_BITS,
};

use super::call::Call;
use super::shapes::Shapes;
use crate::device::Device;
use crate::error::Result;
use crate::kernels::{Bits, Bound, Element, TopKernels, Width};
use crate::memory::Region;
use crate::plans::lines::ShortSort;
use crate::plans::sort::Rows;
use crate::plans::workspace::{Regions, Workspace};

#[derive(Debug)]
pub struct Small<K> {
    short: ShortSort<K>,
    longest: usize,
    /// See [`Params::staged_bits`].
    staged_bits: u32,
    are_even: bool,
    heads: Region<Head>,
    candidates: Region<u8>,
}

impl<K: Element> Small<K> {
    pub fn new(device: &Device, regions: &mut Regions, rows: Rows) -> Self {
        let (items, longest, staged_bits) = match rows {
            Rows::Even(axis) if axis.lines() <= FEW_LINES => {
                (axis.items(), axis.line_len(), FEW_STAGED_BITS)
            }
            Rows::Even(axis) => (axis.items(), axis.line_len(), STAGED_BITS),
            Rows::Segments(items) => (items, items, STAGED_BITS),
        };
        let staged = if longest >> staged_bits > 0 { items } else { 0 };
        let bytes = Bits::<K>::top_kernels(longest).candidate_bytes;
        Self {
            short: ShortSort::new(device, 0),
            longest,
            staged_bits,
            are_even: matches!(rows, Rows::Even(_)),
            heads: regions.room(staged >> staged_bits),
            candidates: regions.room((staged >> room_shift(size_of::<K>(), bytes)) * bytes),
        }
    }

    /// Whether it takes even lines of `len` items. A k beyond a pool's needs a line that the network takes.
    pub fn takes(device: &Device, len: usize, k: usize) -> bool {
        k <= MAX_K || len <= ShortSort::<K>::new(device, 0).most_len()
    }

    pub fn load(&self, device: &Device) -> Result<()> {
        let kernels = self.kernels();
        if self.longest >> self.staged_bits > 0 {
            kernels.sample.load(device)?;
            kernels.filter.load(device)?;
        }
        if class_of(self.longest as u64) >= LONG_CLASS {
            self.pick().load(device)?;
        }
        self.short.load(device)
    }

    /// # Safety
    /// The call is within what the route was made for.
    pub unsafe fn queue(&self, workspace: &mut Workspace, call: Call) -> Result<()> {
        let lines = Lines { long_class: LONG_CLASS.into(), ..call.lines };
        let (class, is_even) = (class_of(lines.len), lines.are_even());
        let is_dense = call.k > MAX_K || call.k * MIN_ITEMS_PER_RESULT > lines.len as usize;
        let is_short = class < LONG_CLASS || is_even && is_dense && class <= self.short.most_class;
        if is_short || !is_even {
            let params = short_lines::Params {
                lines,
                keys: call.keys,
                sorted_keys: call.best,
                sorted_values: call.indices,
                recoding: call.order.recoding::<K>(),
                k: call.k as u64,
                ..Zeroable::zeroed()
            };
            // SAFETY: the lines to sort are short, and the caller vouches for the rest.
            unsafe { self.short.queue(workspace, params) }?;
        }
        if is_short {
            return Ok(());
        }
        // SAFETY: the same.
        unsafe { self.queue_long(workspace, Call { lines, ..call }) }
    }

    fn kernels(&self) -> TopKernels {
        Bits::<K>::top_kernels(self.longest)
    }

    fn pick(&self) -> Bound<Params> {
        if self.are_even { self.kernels().pick } else { self.kernels().pick_segments }
    }

    /// # Safety
    /// As for [`Self::queue`], and k is at most `MAX_K`.
    unsafe fn queue_long(&self, workspace: &mut Workspace, call: Call) -> Result<()> {
        let (kernels, lines) = (self.kernels(), call.lines);
        let shapes = Shapes {
            device: workspace.stream().device().info(),
            candidate_bytes: kernels.candidate_bytes,
        };
        let are_staged = lines.len >> self.staged_bits > 0;
        let (picking, room) = shapes.pick(&lines, call.k as u32, are_staged);
        let (sampling, most_samples) = shapes.sample(call.len >> self.staged_bits);
        let (filtering, span) = shapes.filter(call.len);
        let params = Params {
            heads: workspace.get(self.heads).pointer(),
            candidates: workspace.get(self.candidates).untyped(),
            staged_bits: self.staged_bits.into(),
            most_kept: MAX_KEPT,
            room,
            most_samples,
            span,
            ..call.params::<K>()
        };
        // SAFETY: the launches come in order, the scratch covers the items, and the caller vouches for the rest.
        workspace.queue(|stream| unsafe {
            if are_staged {
                kernels.sample.launch(stream, sampling, params)?;
                kernels.filter.launch(stream, filtering, params)?;
            }
            self.pick().launch(stream, picking, params)
        })
    }
}
