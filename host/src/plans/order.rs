//! Which way items are ordered, and which of them are equal.

use bytemuck::{Zeroable, must_cast};
use warpwise_kernels::__private::key::{FloatGroups, Key, Recoding};

use crate::kernels::{Bits, Element};

/// The direction of a sort.
///
/// Ascending, -0.0 comes before +0.0, and every NaN after +inf. Descending is the exact opposite.
/// Keys with the same bits keep their order either way. [`FloatOrder`] has other rules for floats.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Order {
    /// The least key first.
    #[default]
    Ascending,
    /// The greatest key first.
    Descending,
}

/// How a plan compares zeros and NaNs. It changes nothing for integers.
///
/// ```
/// use warpwise::{Argsort, Buffer, Device, FloatOrder, Order};
///
/// let stream = Device::auto()?.stream()?;
/// let keys = Buffer::from_slice(&stream, &[0.0, -0.0, -1.0])?;
/// let mut indices = Buffer::<u32>::uninitialized(&stream, 3)?;
/// let mut argsort = Argsort::new(&stream, 3)?;
/// argsort.set_float_order(FloatOrder::Values)?;
/// argsort.run(&keys, &mut indices, Order::Ascending)?;
/// assert_eq!(indices.to_vec()?, [2, 0, 1]);
/// # Ok::<(), warpwise::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum FloatOrder {
    /// Only floats with the same bits are equal. -0.0 is less than +0.0, and NaNs are the greatest.
    #[default]
    Bits,
    /// The two zeros are equal, and so are all NaNs, which are the greatest. PyTorch sorts so.
    Values,
    /// The same, except that NaNs also come last in a descending order. NumPy sorts so.
    NansLast,
}

/// All that decides the order of a call.
#[derive(Clone, Copy, Debug)]
pub struct Ranking {
    /// The direction.
    pub order: Order,
    /// Which floats are equal.
    pub floats: FloatOrder,
}

impl From<Order> for Ranking {
    fn from(order: Order) -> Self {
        Self { order, floats: FloatOrder::Bits }
    }
}

impl Ranking {
    /// Turns items into keys that ascend in this order.
    pub(crate) fn recoding<T: Element>(self) -> Recoding {
        self.applied_to(T::DESCRIPTION.ascending)
    }

    pub(crate) fn applied_to(self, ascending: Recoding) -> Recoding {
        match (self.order, self.floats) {
            (Order::Ascending, _) => ascending,
            (Order::Descending, FloatOrder::NansLast) => ascending.reversed_numbers(),
            (Order::Descending, _) => ascending.reversed(),
        }
    }
}

impl FloatOrder {
    /// Whether some items `T` with different bits are equal.
    pub(crate) fn has_groups<T: Element>(self) -> bool {
        T::DESCRIPTION.is_float && self != Self::Bits
    }

    /// The keys of those.
    pub(crate) fn groups<T: Element>(self, recoding: Recoding) -> FloatGroups {
        if !self.has_groups::<T>() {
            return FloatGroups::zeroed();
        }
        let sign = 1 << (Bits::<T>::BITS - 1);
        let infinity = must_cast::<T, Bits<T>>(T::DESCRIPTION.greatest).widen();
        let ends = |magnitudes: [u64; 2]| {
            let numbers = magnitudes.into_iter().flat_map(|bits| [bits, bits | sign]);
            let keys = numbers.map(|bits| Bits::<T>::narrow(bits).encode(recoding).widen());
            keys.fold([u64::MAX, 0], |[first, last], key| [first.min(key), last.max(key)])
        };
        FloatGroups([ends([0; 2]), ends([infinity + 1, sign - 1])])
    }
}
