//! Copying a strided view into C order.

use std::marker::PhantomData;

use bytemuck::Zeroable;
use smallvec::SmallVec;
use warpwise_emulator::Launch;
use warpwise_kernels::__private::Global;
use warpwise_kernels::__private::arrays::entry::Strided;
use warpwise_kernels::__private::arrays::strided::{Dimension, Params};
use warpwise_kernels::__private::arrays::tuning::{DIMENSIONS, ROWS, THREADS};
use warpwise_kernels::__private::key::Key;

use crate::device::Stream;
use crate::error::Result;
use crate::kernels::{Bits, Element, Ships, Typed};
use crate::memory::{Operand, Slice, SliceMut};
use crate::plans::permute::transpose;

/// An array on the device, with any strides.
#[derive(Debug)]
pub struct View<'a, T> {
    stream: &'a Stream,
    address: u64,
    /// From the last to the first, as few as describe it.
    dimensions: SmallVec<[Dimension; DIMENSIONS]>,
    items: PhantomData<T>,
}

impl<'a, T: Element> View<'a, T> {
    /// Its first item is at `address`, and `strides` count items.
    ///
    /// # Safety
    /// Each item is as for [`Slice::from_raw_parts`], and apart from the output of any call.
    pub unsafe fn new(stream: &'a Stream, address: u64, shape: &[usize], strides: &[i64]) -> Self {
        let mut dimensions = SmallVec::<[Dimension; DIMENSIONS]>::new();
        for (&extent, &stride) in
            shape.iter().zip(strides).rev().filter(|(extent, _)| **extent != 1)
        {
            match dimensions.last_mut() {
                Some(inner) if inner.stride * inner.extent as i64 == stride => {
                    inner.extent *= extent as u64
                }
                _ => dimensions.push(Dimension { extent: extent as u64, stride }),
            }
        }
        Self { stream, address, dimensions, items: PhantomData }
    }

    /// Queues a copy of the items, or with a `mask` of those whose byte in it is not 0.
    ///
    /// # Errors
    /// Those of any plan's [arguments](crate::Error#arguments).
    pub fn copy_to(&self, output: SliceMut<'_, T>, mask: Option<Slice<'_, u8>>) -> Result<()> {
        let (stream, len) = (self.stream, items(&self.dimensions) as usize);
        let output = Operand::new("the output", output.span, stream, len)?;
        let mask = mask.map(|mask| Operand::new("the mask", mask.span, stream, len)).transpose()?;
        mask.map_or(Ok(()), |mask| mask.extent.check_apart(output.extent))?;
        let ends = [Global::new(self.address), output.untyped()];
        if let Some(shape) = self.untransposed().filter(|_| mask.is_none() && len > 0) {
            // SAFETY: the items are a whole array of that shape, and the output was checked.
            return unsafe { transpose(stream, size_of::<T>(), ends, shape) };
        }
        let mask = mask.map_or(Global::NULL, Operand::pointer);
        let params = Params { input: ends[0], output: ends[1], mask, ..Params::zeroed() };
        // SAFETY: the operands were checked.
        unsafe { self.launch(&self.dimensions, params) }
    }

    /// Queues writing 0 for each item that is a zero, and 1 for any other.
    ///
    /// # Errors
    /// Those of any plan's [arguments](crate::Error#arguments).
    pub fn test_to(&self, output: SliceMut<'_, u8>) -> Result<()> {
        let len = items(&self.dimensions) as usize;
        let params = Params {
            input: Global::new(self.address),
            output: Operand::new("the output", output.span, self.stream, len)?.untyped(),
            tested_bits: Bits::<T>::LAST.widen() >> u32::from(T::DESCRIPTION.is_float),
            ..Params::zeroed()
        };
        // SAFETY: the output was checked.
        unsafe { self.launch(&self.dimensions, params) }
    }

    /// The shape of the whole array of which it swaps the last two axes, if it does.
    fn untransposed(&self) -> Option<[usize; 3]> {
        let [rows, columns, outer @ ..] = &self.dimensions[..] else { return None };
        let matrices = match outer {
            [] => 1,
            [outer] if outer.stride as u64 == rows.extent * columns.extent => outer.extent,
            _ => return None,
        };
        (columns.stride == 1 && rows.stride as u64 == columns.extent)
            .then(|| [matrices, rows.extent, columns.extent].map(|extent| extent as usize))
    }

    /// # Safety
    /// The `params` have these dimensions of the view, and an output for them.
    unsafe fn launch(&self, dimensions: &[Dimension], mut params: Params) -> Result<()> {
        params.len = items(dimensions);
        if params.len == 0 {
            return Ok(());
        }
        if let Some((outer, inner)) =
            dimensions.split_last().filter(|_| dimensions.len() > DIMENSIONS)
        {
            let width = if params.tested_bits == 0 { size_of::<T>() as u64 } else { 1 };
            for index in 0..outer.extent {
                let (skipped, done) = (index as i64 * outer.stride, index * items(inner));
                let input =
                    params.input.address().wrapping_add_signed(skipped * size_of::<T>() as i64);
                let part = Params {
                    input: Global::new(input),
                    output: params.output.cast::<u8>().at(done * width).cast(),
                    mask: if params.mask.is_null() { params.mask } else { params.mask.at(done) },
                    ..params
                };
                // SAFETY: that is a part of the caller's items.
                unsafe { self.launch(inner, part) }?;
            }
            return Ok(());
        }
        params.dimensions[..dimensions.len()].copy_from_slice(dimensions);
        let blocks = params.len.div_ceil(u64::from(THREADS) * ROWS as u64);
        let kernel: Typed<Strided<Bits<T>>> = Bits::<T>::kernel();
        // SAFETY: the blocks cover the items, and the caller vouches for those.
        unsafe { kernel.launch(self.stream, Launch::linear(blocks as u32, THREADS), (params, ())) }
    }
}

fn items(dimensions: &[Dimension]) -> u64 {
    dimensions.iter().map(|dimension| dimension.extent).product()
}
