//! Entry points: how a generic kernel gets a name, and how the host learns its arguments.

use super::bounds::{Bounds, SharedLimit};

/// A type that stands for a kernel, with its items and operator. The host launches by it.
pub trait Entry {
    /// A tuple of the kernel's arguments. One of no size takes no parameter.
    type Arguments;
    /// How many of the last arguments a user's kernel of interface version 1 lacks.
    const NEWER_ARGUMENTS: usize = 0;

    /// Its launch bounds on a card, if shared memory there may allow fewer threads than its own.
    fn bounds(_: SharedLimit) -> Option<Bounds> {
        None
    }
}

/// An [`Entry`] that only warpwise ships, and whose shape needs no macro to work out.
pub trait Method {
    /// Its first argument.
    type Params;
    /// Its second, or `()`.
    type With;

    /// # Safety
    /// That of the function which it calls.
    unsafe fn run(params: Self::Params, with: Self::With);
}

impl<M: Method> Entry for M {
    type Arguments = (M::Params, M::With);
}

/// Declares [`Method`]s of one argument, each as a type that stands for a generic function.
macro_rules! methods {
    ($($name:ident$(<$($type:ident: $bound:path),+>)?($params:ty) = $($function:ident)::+;)*) => {$(
        #[doc = concat!("[`", stringify!($($function)::+), "`].")]
        pub struct $name$(<$($type),+>(core::marker::PhantomData<($($type,)+)>))?;

        impl$(<$($type: $bound),+>)? $crate::kernels::entry::Method for $name$(<$($type),+>)? {
            type Params = $params;
            type With = ();

            #[inline(always)]
            unsafe fn run(params: $params, (): ()) {
                $($function)::+$(::<$($type),+>)?(params)
            }
        }
    )*};
}
pub(crate) use methods;

/// Defines the kernel of a [`Method`] that is in scope.
#[doc(hidden)]
#[macro_export]
macro_rules! __define_method {
    ($name:expr, $method:ty) => {
        $crate::__entry_point!(
            $name,
            $method,
            |params: <$method as $crate::__private::entry::Method>::Params,
             with: <$method as $crate::__private::entry::Method>::With| {
                <$method as $crate::__private::entry::Method>::run(params, with)
            }
        );
    };
}

/// Defines the kernel `$name` of an [`Entry`]. Its contract is that of the function that it calls.
#[doc(hidden)]
#[macro_export]
macro_rules! __entry_point {
    ($name:expr, $entry:ty, |$($argument:ident: $type:ty),*| $body:block) => {
        const _: () = {
            $crate::__kernel! {
                fn kernel[$name]($($argument: $type),*) {
                    let _: <$entry as $crate::__private::Entry>::Arguments = ($($argument,)*);
                    // SAFETY: whoever launches the kernel keeps its contract.
                    unsafe { $body }
                }
            }
        };
    };
}

/// Defines a kernel. On the host it is an ordinary function, so that it is type-checked.
#[doc(hidden)]
#[macro_export]
#[cfg_attr(target_arch = "nvptx64", allow_internal_unstable(abi_ptx))]
macro_rules! __kernel {
    ($(#[$attribute:meta])* $visibility:vis fn $function:ident[$name:expr] $parameters:tt $body:block) => {
        $(#[$attribute])*
        #[cfg(target_arch = "nvptx64")]
        #[unsafe(export_name = $name)]
        // A zero-sized argument takes no parameter slot, and a slice takes one of 16 bytes.
        #[allow(improper_ctypes_definitions, clippy::missing_safety_doc)]
        $visibility unsafe extern "ptx-kernel" fn $function $parameters $body

        $(#[$attribute])*
        #[cfg(not(target_arch = "nvptx64"))]
        #[allow(dead_code, clippy::missing_safety_doc)]
        $visibility unsafe fn $function $parameters $body
    };
}

/// Defines a `Pod` struct of arguments that is generic over what its pointers point to, which
/// `derive(Pod)` refuses.
macro_rules! params {
    (
        $(#[$attribute:meta])*
        pub struct $name:ident<$($item:ident),+> {
            $($(#[$doc:meta])* pub $field:ident: $type:ty,)+
        }
    ) => {
        $(#[$attribute])*
        #[repr(C)]
        #[derive(Clone, Copy, bytemuck::Zeroable)]
        pub struct $name<$($item),+> {
            $($(#[$doc])* pub $field: $type,)+
        }

        // SAFETY: every field is `Pod`, and the assertion below shows that there is no padding.
        unsafe impl<$($item: bytemuck::Pod),+> bytemuck::Pod for $name<$($item),+>
        where
            $($type: bytemuck::Pod,)+
        {
        }

        const _: () = {
            // Items of no size would hide a field that holds one by value.
            $(type $item = [u8; 3];)+
            assert!(size_of::<$name<$($item),+>>() == 0 $(+ size_of::<$type>())+);
        };
    };
}
pub(crate) use params;
