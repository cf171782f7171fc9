//! Which way items are ordered.

use warpwise_kernels::__private::key::Recoding;

use crate::kernels::Element;

/// The direction of a sort.
///
/// Ascending, -0.0 comes before +0.0, and every NaN after +inf. Descending is the exact opposite.
/// Keys with the same bits keep their order either way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Order {
    /// The least key first.
    #[default]
    Ascending,
    /// The greatest key first.
    Descending,
}

impl Order {
    /// Turns items into keys that ascend in this order.
    pub(crate) fn recoding<T: Element>(self) -> Recoding {
        self.applied_to(T::DESCRIPTION.ascending)
    }

    pub(crate) fn applied_to(self, ascending: Recoding) -> Recoding {
        match self {
            Self::Ascending => ascending,
            Self::Descending => ascending.reversed(),
        }
    }
}
