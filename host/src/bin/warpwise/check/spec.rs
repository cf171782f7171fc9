//! The values of a kernel's arguments and variables, as `--arg` and `--set` spell them.

use std::ops::Range;

use anyhow::{Context, Result, bail, ensure};
use warpwise::emulator::{ArgumentType, Emulator, TensorMap};

use super::buffer::{Buffer, Supply};
use super::item::Type;
use super::tensor::Tensor;

const POINTER_BYTES: usize = size_of::<u64>();

pub enum Spec {
    Plain(Field),
    Struct(Vec<Field>),
}

pub enum Field {
    Scalar(Type, u64),
    Buffer(Buffer),
    Tensor(Tensor),
}

/// A value whose buffers have been allocated.
pub struct Placed {
    pub bytes: Vec<u8>,
    /// The address of the last.
    pub buffer: Option<u64>,
}

impl Spec {
    pub fn parse(text: &str, supply: &mut Supply) -> Result<Self> {
        let text = text.trim();
        let Some(fields) = text.strip_prefix('{').and_then(|rest| rest.strip_suffix('}')) else {
            return Field::parse(text, supply).map(Self::Plain);
        };
        let fields = fields.split(';').map(|field| Field::parse(field.trim(), supply));
        fields.collect::<Result<_>>().map(Self::Struct)
    }

    pub fn buffer(&self) -> Option<&Buffer> {
        match self {
            Self::Plain(Field::Buffer(buffer) | Field::Tensor(Tensor { buffer, .. })) => {
                Some(buffer)
            }
            Self::Plain(Field::Scalar(..)) | Self::Struct(_) => None,
        }
    }

    fn fields(&self) -> &[Field] {
        match self {
            Self::Plain(field) => std::slice::from_ref(field),
            Self::Struct(fields) => fields,
        }
    }

    fn bytes(&self) -> usize {
        let fields = self.fields().iter();
        let end =
            fields.clone().fold(0, |end: usize, it| end.next_multiple_of(it.align()) + it.bytes());
        end.next_multiple_of(fields.map(Field::align).max().unwrap_or(1))
    }

    /// For a parameter of so many bytes. With 16, a buffer is a Rust slice, whose length follows its
    /// address. With 8, a tensor map lies in global memory.
    pub fn ty(&self, room: Option<usize>) -> ArgumentType {
        match (self, room) {
            (Self::Plain(Field::Scalar(ty, _)), _) if ty.is_float() => {
                ArgumentType::Float(ty.bytes)
            }
            (Self::Plain(Field::Scalar(ty, _)), _) => ArgumentType::Integer(ty.bytes),
            (Self::Plain(Field::Buffer(_)), Some(16)) => ArgumentType::Buffer(16),
            (Self::Plain(Field::Buffer(_)), _)
            | (Self::Plain(Field::Tensor(_)), Some(POINTER_BYTES)) => {
                ArgumentType::Buffer(POINTER_BYTES)
            }
            (Self::Plain(Field::Tensor(_)) | Self::Struct(_), _) => {
                ArgumentType::Bytes(self.bytes())
            }
        }
    }

    /// Allocates and fills the buffers, for a parameter of `room` bytes.
    pub fn place(&self, emulator: &mut Emulator, room: usize) -> Result<Placed> {
        let (mut bytes, mut buffer) = (Vec::new(), None);
        for field in self.fields() {
            bytes.resize(bytes.len().next_multiple_of(field.align()), 0);
            match field {
                Field::Scalar(ty, bits) => bytes.extend(&bits.to_le_bytes()[..ty.bytes]),
                Field::Buffer(it) => bytes.extend(buffer.insert(it.place(emulator)?).to_le_bytes()),
                Field::Tensor(it) => {
                    bytes.extend(it.encode(*buffer.insert(it.buffer.place(emulator)?))?)
                }
            }
        }
        bytes.resize(self.bytes(), 0);
        match (self, self.ty(Some(room))) {
            (Self::Plain(Field::Buffer(it)), ArgumentType::Buffer(16)) => {
                bytes.extend(((it.bytes / it.ty.bytes) as u64).to_le_bytes());
            }
            (Self::Plain(Field::Tensor(_)), ArgumentType::Buffer(_)) => {
                let map = emulator.allocate(bytes.len())?;
                emulator.bytes_mut(map, bytes.len())?.copy_from_slice(&bytes);
                bytes = map.to_le_bytes().into();
            }
            _ => {}
        }
        Ok(Placed { bytes, buffer })
    }

    /// Writes a variable. A buffer gives the first items of an array, or if the variable has room
    /// for just a pointer and not for those, its address.
    pub fn fill(&self, emulator: &mut Emulator, variable: Range<u64>) -> Result<()> {
        let room = (variable.end - variable.start) as usize;
        let (bytes, is_prefix) = match self {
            Self::Plain(Field::Buffer(it)) if it.bytes <= room || room != POINTER_BYTES => {
                (it.content.clone().context("a variable cannot be left unwritten")?, true)
            }
            _ => (self.place(emulator, room)?.bytes, false),
        };
        let given = bytes.len();
        ensure!(
            given == room || is_prefix && given < room,
            "the variable has {room} bytes, and {given} are given"
        );
        emulator.bytes_mut(variable.start, given)?.copy_from_slice(&bytes);
        Ok(())
    }
}

impl Field {
    fn parse(text: &str, supply: &mut Supply) -> Result<Self> {
        match (text.strip_prefix("tensor("), Buffer::split(text), text.split_once(':')) {
            (Some(rest), ..) => Tensor::parse(rest, supply).map(Self::Tensor),
            (_, Some([ty, len, init]), _) => {
                let len = len.parse().with_context(|| format!("`{len}` is no length"))?;
                Buffer::new(ty.parse()?, len, init, supply).map(Self::Buffer)
            }
            (.., Some((ty, value))) => {
                let ty: Type = ty.parse()?;
                Ok(Self::Scalar(ty, ty.parse(value)?))
            }
            _ => bail!("expected TYPE:VALUE or TYPE[LEN]=INIT, such as u32:7 or f32[100]=zeros"),
        }
    }

    fn bytes(&self) -> usize {
        match self {
            Self::Scalar(ty, _) => ty.bytes,
            Self::Buffer(_) => POINTER_BYTES,
            Self::Tensor(_) => TensorMap::BYTES,
        }
    }

    fn align(&self) -> usize {
        self.bytes().min(TensorMap::ALIGN)
    }
}
