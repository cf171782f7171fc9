//! An array's shape, as one of its axes sees it.

use bytemuck::Zeroable;
use warpwise_kernels::__private::lines::Lines;

use crate::error::{Error, Result};

/// More items than any device has. Kernels pack an index and a length into one word.
const MAX_ITEMS: usize = (1u64 << 47) as usize - 1;

/// One axis of an array in C order, which makes the array `outer × len × inner`.
///
/// A *line* is the `len` items that differ only in their index along the axis. Plans work on each
/// line by itself, and their indices count along it.
///
/// ```
/// use warpwise::{Axis, Sum};
///
/// let matrix = [1, 2, 3, 4, 5, 6];
/// assert_eq!(warpwise::axis_reduce(&matrix, Axis::new(&[2, 3], 0)?, Sum)?, [5, 7, 9]);
/// assert_eq!(warpwise::axis_reduce(&matrix, Axis::new(&[2, 3], -1)?, Sum)?, [6, 15]);
/// # Ok::<(), warpwise::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Axis {
    outer: usize,
    len: usize,
    inner: usize,
}

impl Axis {
    /// Axis number `axis` of an array of this `shape`. A negative one counts from the end.
    ///
    /// # Errors
    /// [`Error::NoSuchAxis`] or [`Error::BadShape`].
    pub fn new(shape: &[usize], axis: isize) -> Result<Self> {
        let dimensions = shape.len();
        let index =
            if axis < 0 { dimensions.checked_add_signed(axis) } else { Some(axis as usize) };
        let index = index.filter(|&index| index < dimensions);
        let index = index.ok_or(Error::NoSuchAxis { axis, dimensions })?;
        // An empty array's results may be many, so its other extents count too.
        let items =
            shape.iter().try_fold(1, |items: usize, &extent| items.checked_mul(extent.max(1)));
        if items.is_none_or(|items| items > MAX_ITEMS) {
            return Err(Error::BadShape { shape: shape.to_vec() });
        }
        let (outer, inner) = (shape[..index].iter().product(), shape[index + 1..].iter().product());
        Ok(Self { outer, len: shape[index], inner })
    }

    /// The axis whose lines are the rows of a matrix.
    ///
    /// # Errors
    /// [`Error::BadShape`].
    pub fn rows(rows: usize, len: usize) -> Result<Self> {
        Self::new(&[rows, len], 1)
    }

    /// The number of lines.
    pub fn lines(self) -> usize {
        self.outer * self.inner
    }

    /// The items of each line.
    pub fn line_len(self) -> usize {
        self.len
    }

    /// The items of the array.
    pub fn items(self) -> usize {
        self.lines() * self.len
    }

    /// `[outer, len, inner]`.
    pub(crate) fn extents(self) -> [usize; 3] {
        [self.outer, self.len, self.inner]
    }

    /// The same lines, each contiguous.
    pub(crate) fn as_rows(self) -> Self {
        Self { outer: self.lines(), len: self.len, inner: 1 }
    }

    /// Whether the lines are contiguous already.
    pub(crate) fn has_rows(self) -> bool {
        self.inner == 1 || self.len == 1
    }

    /// The lines, as a kernel's argument.
    pub(crate) fn describe(self) -> Lines {
        Lines {
            count: self.lines() as u64,
            len: self.len as u64,
            inner: self.inner as u64,
            ..Lines::zeroed()
        }
    }
}
