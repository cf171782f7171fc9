//! The one-line calls, on a stream of the test's choice.

use bytemuck::Pod;
use warpwise::{
    Argsort, Buffer, Element, Operator, Order, Reduce, Result, Scan, Sort, SortPairs, Stream,
};

use crate::support::upload;

pub fn reduce<T: Pod, O: Operator<T>>(
    stream: &Stream,
    items: &[T],
    operator: O,
) -> Result<O::Reduced> {
    Reduce::new(stream, operator, items.len())?.run(&upload(stream, items))
}

pub fn inclusive_scan<T: Pod, O: Operator<T, Output = T>>(
    stream: &Stream,
    items: &[T],
    operator: O,
) -> Result<Vec<T>> {
    let mut items = upload(stream, items);
    Scan::new(stream, operator, items.len())?.inclusive_in_place(&mut items)?;
    items.to_vec()
}

pub fn exclusive_scan<T: Pod, O: Operator<T, Output = T>>(
    stream: &Stream,
    items: &[T],
    operator: O,
) -> Result<Vec<T>> {
    let mut items = upload(stream, items);
    Scan::new(stream, operator, items.len())?.exclusive_in_place(&mut items)?;
    items.to_vec()
}

pub fn sort<K: Element>(stream: &Stream, keys: &mut [K], order: Order) -> Result<()> {
    let mut buffer = upload(stream, keys);
    Sort::new(stream, keys.len())?.run_in_place(&mut buffer, order)?;
    buffer.as_slice().copy_to_host(keys)
}

pub fn sort_pairs<K: Element, V: Element>(
    stream: &Stream,
    keys: &mut [K],
    values: &mut [V],
    order: Order,
) -> Result<()> {
    let mut buffers = (upload(stream, keys), upload(stream, values));
    SortPairs::new(stream, keys.len())?.run_in_place(&mut buffers.0, &mut buffers.1, order)?;
    buffers.0.as_slice().copy_to_host(keys)?;
    buffers.1.as_slice().copy_to_host(values)
}

pub fn argsort<K: Element>(stream: &Stream, keys: &[K], order: Order) -> Result<Vec<usize>> {
    let mut indices = Buffer::<u64>::uninitialized(stream, keys.len())?;
    Argsort::new(stream, keys.len())?.run(&upload(stream, keys), &mut indices, order)?;
    Ok(bytemuck::cast_vec(indices.to_vec()?))
}

/// They take a GPU if there is one.
#[test]
fn the_one_line_calls_run_on_the_default_device() {
    use warpwise::{Max, Sum};

    let (mut keys, mut values) = ([3, 1, 3, 2], [0.0, 1.0, 2.0, 3.0]);
    assert_eq!(warpwise::reduce(&keys, Max), Ok(Some(3)));
    assert_eq!(warpwise::inclusive_scan(&keys, Sum), Ok(vec![3, 4, 7, 9]));
    assert_eq!(warpwise::exclusive_scan(&keys, Sum), Ok(vec![0, 3, 4, 7]));
    assert_eq!(warpwise::argsort(&keys, Order::Descending), Ok(vec![0, 2, 3, 1]));
    warpwise::sort_pairs(&mut keys, &mut values, Order::Ascending).unwrap();
    assert_eq!((keys, values), ([1, 2, 3, 3], [1.0, 3.0, 0.0, 2.0]));
    warpwise::sort(&mut values, Order::Descending).unwrap();
    assert_eq!(values, [3.0, 2.0, 1.0, 0.0]);
}

#[test]
fn the_one_line_pipelines_run_on_the_default_device() {
    use warpwise::{Comparison, Max, Sum};

    let items = [3u32, 3, 1, 2];
    assert_eq!(warpwise::select(&items, Comparison::Less(3)), Ok(vec![1, 2]));
    assert_eq!(warpwise::partition(&items, Comparison::Equal(1)), Ok((vec![1], vec![3, 3, 2])));
    assert_eq!(warpwise::unique(&items), Ok(vec![3, 1, 2]));
    assert_eq!(warpwise::run_lengths(&items), Ok((vec![3, 1, 2], vec![2, 1, 1])));
    assert_eq!(warpwise::reduce_by_key(&[0, 0, 0, 5], &items, Max), Ok((vec![0, 5], vec![3, 2])));
    assert_eq!(warpwise::histogram(&items, 0.0, 3.0, 2), Ok(vec![1, 3]));
    assert_eq!(warpwise::bin(&items, 4), Ok((vec![0, 0, 1, 2, 4], vec![2, 3, 0, 1])));
    assert_eq!(warpwise::segmented_reduce(&items, &[0, 1, 4], Sum), Ok(vec![3, 6]));
    assert_eq!(warpwise::segmented_scan(&items, &[0, 1, 4], Sum), Ok(vec![3, 3, 4, 6]));
}
