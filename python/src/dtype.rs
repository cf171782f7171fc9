//! Item types at run time. Python knows them by NumPy's names.

use std::convert::Infallible;

use dlpark::ffi::{DLDataType, DLDataTypeCode as Code};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::PyString;
use pyo3::{Borrowed, intern};

const SUPPORTED: &str =
    "warpwise takes bool, integers of 8 to 64 bits, and floats of 16 to 64 bits";

macro_rules! dtypes {
    ($($variant:ident $name:literal $code:ident $bytes:literal;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum DType {
            $($variant,)*
        }

        impl DType {
            pub fn bytes(self) -> usize {
                match self {
                    $(Self::$variant => $bytes,)*
                }
            }

            pub fn is_float(self) -> bool {
                match self {
                    $(Self::$variant => matches!(Code::$code, Code::FLOAT | Code::BFLOAT),)*
                }
            }

            pub fn from_dlpack(DLDataType { code, bits, lanes }: DLDataType) -> PyResult<Self> {
                match (code, lanes) {
                    $((Code::$code, 1) if bits == 8 * $bytes => Ok(Self::$variant),)*
                    (Code::COMPLEX, _) => Err(unsupported(&format!("complex{bits}"))),
                    _ => Err(unsupported(&format!("{lanes} × {bits} bits, DLPack's code {}", code.0))),
                }
            }
        }

        impl FromPyObject<'_, '_> for DType {
            type Error = PyErr;

            fn extract(name: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
                match name.extract()? {
                    $($name => Ok(Self::$variant),)*
                    other => Err(unsupported(other)),
                }
            }
        }

        impl<'py> IntoPyObject<'py> for DType {
            type Target = PyString;
            type Output = Bound<'py, PyString>;
            type Error = Infallible;

            fn into_pyobject(self, py: Python<'py>) -> Result<Self::Output, Infallible> {
                Ok(match self {
                    $(Self::$variant => intern!(py, $name).clone(),)*
                })
            }
        }
    };
}

dtypes! {
    Bool "bool" BOOL 1;
    U8 "uint8" UINT 1;
    U16 "uint16" UINT 2;
    U32 "uint32" UINT 4;
    U64 "uint64" UINT 8;
    I8 "int8" INT 1;
    I16 "int16" INT 2;
    I32 "int32" INT 4;
    I64 "int64" INT 8;
    F16 "float16" FLOAT 2;
    BF16 "bfloat16" BFLOAT 2;
    F32 "float32" FLOAT 4;
    F64 "float64" FLOAT 8;
}

fn unsupported(name: &str) -> PyErr {
    PyTypeError::new_err(format!("items of {name} are not supported: {SUPPORTED}"))
}

/// Evaluates `$body` with `$item` as the Rust type of `$dtype`, which is `u8` for a `bool`. With a list,
/// `$other` is the result for any type that is not on it.
macro_rules! with_type {
    ($dtype:expr, $item:ident => $body:expr) => {
        $crate::dtype::with_type!($dtype, $item in [
            Bool | U8: u8, U16: u16, U32: u32, U64: u64, I8: i8, I16: i16, I32: i32, I64: i64,
            F16: warpwise::f16, BF16: warpwise::bf16, F32: f32, F64: f64
        ] => $body)
    };
    ($dtype:expr, $item:ident in [$($($variant:ident)|+: $type:ty),+] => $body:expr $(, else $other:expr)?) => {
        match $dtype {
            $($($crate::dtype::DType::$variant)|+ => {
                type $item = $type;
                $body
            })+
            $(_ => $other,)?
        }
    };
}
pub(crate) use with_type;

/// The same with the unsigned integer of its width.
macro_rules! with_width {
    ($dtype:expr, $item:ident => $body:expr) => {
        $crate::dtype::with_type!($dtype, $item in [
            Bool | U8 | I8: u8, U16 | I16 | F16 | BF16: u16, U32 | I32 | F32: u32, U64 | I64 | F64: u64
        ] => $body)
    };
}
pub(crate) use with_width;
