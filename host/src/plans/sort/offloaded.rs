//! Of host data, of any length.

use bytemuck::Pod;

use super::external::Values;
use super::plan::{Argsort, Sort, SortPairs};
use crate::device::Stream;
use crate::error::Result;
use crate::kernels::Element;
use crate::memory::{Batch, Buffer, zeroed_vec};
use crate::plans::offload::Offload;
use crate::plans::order::{Order, Ranking};

impl Offload {
    /// See [`sort`](crate::sort).
    pub fn sort<K: Element>(&self, keys: &mut [K], order: Order) -> Result<()> {
        let nothing = &mut vec![(); keys.len()];
        let whole = self.if_it_fits(|stream| {
            let mut plan = Sort::new(stream, keys.len())?;
            in_place(stream, (keys, nothing), |keys, _| plan.run_in_place(keys, order))
        })?;
        whole.unwrap_or_else(|| self.sort_in_pieces(keys, nothing, order))
    }

    /// See [`sort_pairs`](crate::sort_pairs). There is a value for each key.
    pub fn sort_pairs<K: Element, V: Pod>(
        &self,
        keys: &mut [K],
        values: &mut [V],
        order: Order,
    ) -> Result<()> {
        let whole = self.if_it_fits(|stream| {
            let mut plan = SortPairs::new(stream, keys.len())?;
            in_place(stream, (keys, values), |keys, values| plan.run_in_place(keys, values, order))
        })?;
        whole.unwrap_or_else(|| self.sort_in_pieces(keys, values, order))
    }

    /// See [`argsort`](crate::argsort).
    pub fn argsort<K: Element>(&self, keys: &[K], order: Order) -> Result<Vec<u64>> {
        let whole = self.if_it_fits(|stream| {
            let mut plan = Argsort::new(stream, keys.len())?;
            let mut indices = Buffer::uninitialized(stream, keys.len())?;
            plan.run(&Buffer::from_slice(stream, keys)?, &mut indices, order)?;
            indices.to_vec()
        })?;
        whole.map_or_else(|| Ok(self.first_sorted(keys, order.into(), [0, keys.len()])?.1), Ok)
    }

    /// So many of the first keys of a stable sort, and so many of their indices. It goes in pieces.
    ///
    /// # Panics
    /// If more are asked for than there are.
    pub fn first_sorted<K: Element>(
        &self,
        keys: &[K],
        ranking: Ranking,
        [key_count, index_count]: [usize; 2],
    ) -> Result<(Vec<K>, Vec<u64>)> {
        assert!(key_count.max(index_count) <= keys.len());
        let (mut sorted, mut indices) = (zeroed_vec(key_count)?, zeroed_vec(index_count)?);
        if index_count == 0 {
            let nothing = Values::Given(&vec![(); keys.len()]);
            self.sort_runs(keys, &nothing, ranking)?.merge(&mut sorted, &mut [])?;
        } else {
            let numbers = Values::Indices(|piece, start| piece.count_from(start));
            self.sort_runs(keys, &numbers, ranking)?.merge(&mut sorted, &mut indices)?;
        }
        Ok((sorted, indices))
    }

    fn sort_in_pieces<K: Element, V: Pod>(
        &self,
        keys: &mut [K],
        values: &mut [V],
        order: Order,
    ) -> Result<()> {
        self.sort_runs(keys, &Values::Given(values), order.into())?.merge_in_place(keys, values)
    }
}

/// Has `sort` work on copies on the device. The inner result is that of copying them back, and only
/// before that are the items sure to be unchanged.
pub fn in_place<K: Pod, V: Pod>(
    stream: &Stream,
    (keys, values): (&mut [K], &mut [V]),
    sort: impl FnOnce(&mut Buffer<K>, &mut Buffer<V>) -> Result<()>,
) -> Result<Result<()>> {
    let mut device_keys = Buffer::uninitialized(stream, keys.len())?;
    let mut device_values = Buffer::uninitialized(stream, values.len())?;
    let mut batch = Batch::new(stream);
    batch.upload([&*keys], device_keys.span())?;
    batch.upload([&*values], device_values.span())?;
    batch.run()?;
    sort(&mut device_keys, &mut device_values)?;
    let mut batch = Batch::new(stream);
    batch.download(device_keys.span(), keys)?;
    batch.download(device_values.span(), values)?;
    Ok(batch.run())
}
