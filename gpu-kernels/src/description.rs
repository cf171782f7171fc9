//! Tells the builder what a `#[kernel]` takes, so that it can write a typed launch.
//!
//! Only the compiler knows what a type's name stands for. So it works out a text, which reaches the
//! builder as a variable that the builder removes. Fields end in a NUL: whether the kernel is safe,
//! its docs, and then for each parameter its name, its kind, and its items' type, size and alignment.

use core::any::type_name;
use core::marker::PhantomData;

use crate::{GlobalSlice, ItemIndex};

/// A parameter's kind, and the items that it holds or points to.
#[derive(Clone, Copy)]
pub struct Passing {
    kind: &'static str,
    item: &'static str,
    size: usize,
    align: usize,
}

impl Passing {
    const fn of<T>(kind: &'static str) -> Self {
        Self { kind, item: type_name::<T>(), size: size_of::<T>(), align: align_of::<T>() }
    }
}

/// `Parameter::<T>::PASSING` is the type's own constant if it has one, and else that of [`ByValue`].
pub struct Parameter<T>(PhantomData<T>);

/// See [`Parameter`].
pub trait ByValue {
    /// How it is passed.
    const PASSING: Passing;
}

impl<T> ByValue for Parameter<T> {
    const PASSING: Passing =
        Passing::of::<T>(if size_of::<T>() == 0 { "nothing" } else { "value" });
}

impl Parameter<ItemIndex> {
    /// How it is passed.
    pub const PASSING: Passing = Passing::of::<()>("nothing");
}

macro_rules! memory {
    ($($type:ty: $kind:literal),*) => {$(
        impl<T> Parameter<$type> {
            /// How it is passed.
            pub const PASSING: Passing = Passing::of::<T>($kind);
        }
    )*};
}

memory!(&[T]: "slice", &T: "input", *const T: "input");
memory!(GlobalSlice<T>: "output", &mut [T]: "output", &mut T: "output", *mut T: "output");

/// A kernel.
#[allow(missing_docs)]
pub struct Description {
    pub is_safe: bool,
    pub docs: &'static [&'static str],
    pub parameters: &'static [(&'static str, Passing)],
}

impl Description {
    /// The length of its text.
    pub const fn bytes(&self) -> usize {
        self.write::<0>().len
    }

    /// Its text.
    pub const fn text<const N: usize>(&self) -> [u8; N] {
        self.write().bytes
    }

    const fn write<const N: usize>(&self) -> Text<N> {
        let mut text = Text { bytes: [0; N], len: 0 };
        text.push(if self.is_safe { "safe\0" } else { "unsafe\0" });
        let (mut docs, mut parameters) = (self.docs, self.parameters);
        while let [line, rest @ ..] = docs {
            text.push(line).push("\n");
            docs = rest;
        }
        text.push("\0");
        while let [(name, Passing { kind, item, size, align }), rest @ ..] = parameters {
            text.push(name).push("\0").push(kind).push("\0").push(item).push("\0");
            text.number(*size).push("\0").number(*align).push("\0");
            parameters = rest;
        }
        text
    }
}

/// Counts all that it is given, and keeps what fits.
struct Text<const N: usize> {
    bytes: [u8; N],
    len: usize,
}

impl<const N: usize> Text<N> {
    const fn push(&mut self, text: &str) -> &mut Self {
        if self.len + text.len() <= N {
            let (_, rest) = self.bytes.split_at_mut(self.len);
            rest.split_at_mut(text.len()).0.copy_from_slice(text.as_bytes());
        }
        self.len += text.len();
        self
    }

    const fn number(&mut self, number: usize) -> &mut Self {
        if number >= 10 {
            self.number(number / 10);
        }
        self.push(["0", "1", "2", "3", "4", "5", "6", "7", "8", "9"][number % 10])
    }
}

/// Describes a kernel to the builder. It is there only on the GPU.
#[doc(hidden)]
#[macro_export]
macro_rules! __describe {
    ($kernel:ident, $is_safe:literal, $docs:tt, [$($(#[$condition:meta])* $name:literal: $type:ty),*]) => {
        const _: () = {
            #[allow(unused_imports)]
            use $crate::__private::ByValue as _;

            const WARPWISE_DESCRIPTION: $crate::__private::Description =
                $crate::__private::Description {
                    is_safe: $is_safe,
                    docs: &$docs,
                    parameters: &[$(
                        $(#[$condition])*
                        ($name, $crate::__private::Parameter::<$type>::PASSING)
                    ),*],
                };
            #[unsafe(export_name = concat!("warpwise_description_", stringify!($kernel)))]
            static WARPWISE_TEXT: [u8; WARPWISE_DESCRIPTION.bytes()] = WARPWISE_DESCRIPTION.text();
        };
    };
}
