//! The pipeline that sorts along any axis. Lines that are not contiguous are transposed into rows,
//! sorted there, and transposed back.

use warpwise_kernels::__private::Global;
use warpwise_kernels::__private::sort::Items;

use super::pipeline::KeyOutput;
use super::rows::{RowSort, Rows};
use super::values::Load;
use crate::device::Device;
use crate::error::Result;
use crate::kernels::Element;
use crate::memory::Region;
use crate::plans::order::Ranking;
use crate::plans::permute::{load_transpose, transpose};
use crate::plans::shape::Axis;
use crate::plans::ties::Ties;
use crate::plans::workspace::{Regions, Workspace};

#[derive(Debug)]
pub struct AxisPipeline<K> {
    pub axis: Axis,
    pub ties: Ties<K>,
    rows: RowSort<K>,
    /// The bytes of a key and of a value.
    widths: [usize; 2],
    /// Both as rows, unless they are given so.
    turned: Option<[Region<u8>; 2]>,
}

impl<K: Element> AxisPipeline<K> {
    pub fn new(
        device: &Device,
        axis: Axis,
        value_bytes: usize,
        key_output: KeyOutput,
    ) -> Result<(Self, Regions)> {
        let (mut regions, widths) = (Regions::new(), [size_of::<K>(), value_bytes]);
        let key_output = if axis.has_rows() { key_output } else { KeyOutput::Given };
        let rows = RowSort::new(device, &mut regions, Rows::Even(axis), value_bytes, key_output)?;
        let turned =
            (!axis.has_rows()).then(|| widths.map(|bytes| regions.room(axis.items() * bytes)));
        let ties = Ties::along(&mut regions, axis);
        Ok((Self { axis, ties, rows, widths, turned }, regions))
    }

    /// # Safety
    /// As for [`super::pipeline::Pipeline::queue`], with the items of the axis.
    pub unsafe fn queue(
        &self,
        workspace: &mut Workspace,
        [input, output]: [Items; 2],
        order: Ranking,
    ) -> Result<()> {
        let (lines, [outer, len, inner]) =
            ((self.axis.items(), self.axis.as_rows().describe()), self.axis.extents());
        let Some(turned) = self.turned.filter(|_| self.axis.items() > 0) else {
            // SAFETY: the lines are rows, and the caller vouches for the items.
            return unsafe { self.rows.queue(workspace, lines, [input, output], order) };
        };
        let [keys, values] = turned.map(|region| workspace.get(region).untyped());
        let rows = Items { keys, values: if self.widths[1] == 0 { Global::NULL } else { values } };
        let unsorted = Items {
            values: if input.values.is_null() { Global::NULL } else { rows.values },
            ..rows
        };
        let turn = |workspace: &mut Workspace, [from, to]: [Items; 2], shape: [usize; 3]| {
            let arrays =
                [[from.keys, to.keys], [from.values, to.values]].into_iter().zip(self.widths);
            let mut arrays = arrays.filter(|(ends, _)| !ends.iter().any(|end| end.is_null()));
            // SAFETY: the regions hold the items of the axis, and the caller vouches for the others.
            workspace.queue(|stream| unsafe {
                arrays.try_for_each(|(ends, bytes)| transpose(stream, bytes, ends, shape))
            })
        };
        turn(workspace, [input, rows], [outer, len, inner])?;
        // SAFETY: the lines are rows now.
        unsafe { self.rows.queue(workspace, lines, [unsorted, rows], order) }?;
        turn(workspace, [rows, output], [outer, inner, len])
    }
}

impl<K: Element> Load for AxisPipeline<K> {
    fn load(&self, device: &Device) -> Result<()> {
        let mut widths =
            self.widths.into_iter().filter(|&bytes| bytes > 0 && self.turned.is_some());
        widths.try_for_each(|bytes| load_transpose(device, bytes))?;
        self.rows.load(device)
    }
}
