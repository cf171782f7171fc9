//! The pipeline that sorts each of many contiguous lines: short ones in blocks, and long ones by the
//! partitions of the whole sort's finish.

use bytemuck::Zeroable;
use warpwise_kernels::__private::count::Count;
use warpwise_kernels::__private::lines::Lines;
use warpwise_kernels::__private::sort::Items;
use warpwise_kernels::__private::sort::tuning::WHOLE_ROW_LEN;
use warpwise_kernels::__private::{Global, Indices, short_lines};

use super::pipeline::{KeyOutput, Pipeline};
use super::values::Load;
use crate::device::Device;
use crate::error::Result;
use crate::kernels::Element;
use crate::plans::lines::ShortSort;
use crate::plans::order::Ranking;
use crate::plans::shape::Axis;
use crate::plans::workspace::{Regions, Workspace};

/// What a plan's lines can be.
#[derive(Clone, Copy)]
pub enum Rows {
    /// The lines of this axis, each contiguous.
    Even(Axis),
    /// Segments of up to so many items in all.
    Segments(usize),
}

#[derive(Debug)]
pub struct RowSort<K> {
    value_bytes: usize,
    short: Option<ShortSort<K>>,
    long: Option<Pipeline<K>>,
    /// Whether each line is a whole sort of its own.
    is_whole: bool,
}

impl<K: Element> RowSort<K> {
    /// It may add a state to the `regions`, and then room.
    pub fn new(
        device: &Device,
        regions: &mut Regions,
        rows: Rows,
        value_bytes: usize,
        key_output: KeyOutput,
    ) -> Result<Self> {
        let short = ShortSort::new(device, value_bytes);
        let (sizes, is_whole, has_short) = match rows {
            Rows::Even(axis) if axis.lines() == 1 || axis.line_len() >= WHOLE_ROW_LEN => {
                (Some([axis.line_len().min(axis.items()), usize::MAX]), true, false)
            }
            Rows::Even(axis) if axis.line_len() > short.most_len() => {
                (Some([axis.items(), short.most_len()]), false, false)
            }
            Rows::Segments(items) if items > short.most_len() => {
                (Some([items, short.most_len()]), false, true)
            }
            Rows::Even(_) | Rows::Segments(_) => (None, false, true),
        };
        let long =
            sizes.map(|sizes| Pipeline::within(device, regions, sizes, value_bytes, key_output));
        Ok(Self {
            value_bytes,
            short: has_short.then_some(short),
            long: long.transpose()?,
            is_whole,
        })
    }

    /// # Safety
    /// As for [`Pipeline::queue`]. The `lines` of `len` items are what the pipeline was made for, and
    /// any segments are listed.
    pub unsafe fn queue(
        &self,
        workspace: &mut Workspace,
        (len, mut lines): (usize, Lines),
        [input, output]: [Items; 2],
        order: Ranking,
    ) -> Result<()> {
        if len == 0 {
            return Ok(());
        }
        if let Some(short) = self.short {
            lines.long_class = (short.most_class + 1).into();
            let params = short_lines::Params {
                lines,
                keys: input.keys,
                sorted_keys: output.keys,
                values: input.values,
                sorted_values: Indices { start: output.values, bytes: self.value_bytes as u64 },
                recoding: order.recoding::<K>(),
                ..Zeroable::zeroed()
            };
            // SAFETY: the lines that are not long fit, and the caller vouches for the rest.
            unsafe { short.queue(workspace, params) }?;
        }
        let Some(long) =
            self.long.as_ref().filter(|_| self.short.is_none_or(|short| len > short.most_len()))
        else {
            return Ok(());
        };
        if !self.is_whole {
            // SAFETY: a window holds no more than a short line, and the caller vouches for the rest.
            return unsafe { long.queue_lines(workspace, (len, lines), [input, output], order) };
        }
        (0..lines.count).try_for_each(|row| {
            let at = |items: Global<()>, bytes: usize| match items.is_null() {
                true => items,
                false => items.cast::<u8>().at(row * lines.len * bytes as u64).cast(),
            };
            let items = [input, output].map(|it| Items {
                keys: at(it.keys, size_of::<K>()),
                values: at(it.values, self.value_bytes),
            });
            // SAFETY: each row is a part of the caller's items.
            unsafe { long.queue(workspace, (lines.len as usize, Count::ALL), items, order) }
        })
    }
}

impl<K: Element> Load for RowSort<K> {
    fn load(&self, device: &Device) -> Result<()> {
        self.short.map_or(Ok(()), |short| short.load(device))?;
        match &self.long {
            Some(long) if self.is_whole => long.load(device),
            Some(long) => long.load_for_lines(device),
            None => Ok(()),
        }
    }
}
