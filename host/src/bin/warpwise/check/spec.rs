//! The arguments of a kernel, as `--arg` spells them.

use anyhow::{Context, Result, bail, ensure};
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use warpwise::emulator::{ArgumentType, Emulator, Parameter};

use super::item::Type;

pub enum Spec {
    Plain(Field),
    Struct(Vec<Field>),
}

pub enum Field {
    Scalar(Type, u64),
    Buffer(Buffer),
}

pub struct Buffer {
    pub ty: Type,
    pub bytes: usize,
    /// `None` leaves it unwritten.
    content: Option<Vec<u8>>,
}

/// What the buffers of one launch draw on.
struct Supply {
    free_bytes: usize,
    /// The data does not change with the schedule's seed.
    random: Xoshiro256PlusPlus,
}

impl Spec {
    pub fn parse_all(texts: &[String], memory_bytes: usize) -> Result<Vec<Self>> {
        let mut supply = Supply { free_bytes: memory_bytes, random: SeedableRng::seed_from_u64(0) };
        let specs = texts.iter().enumerate().map(|(index, text)| {
            Self::parse(text.trim(), &mut supply).with_context(|| format!("argument {index}"))
        });
        specs.collect()
    }

    fn parse(text: &str, supply: &mut Supply) -> Result<Self> {
        let Some(fields) = text.strip_prefix('{').and_then(|rest| rest.strip_suffix('}')) else {
            return Field::parse(text, supply).map(Self::Plain);
        };
        let fields = fields.split(';').map(|field| Field::parse(field.trim(), supply));
        fields.collect::<Result<_>>().map(Self::Struct)
    }

    fn fields(&self) -> &[Field] {
        match self {
            Self::Plain(field) => std::slice::from_ref(field),
            Self::Struct(fields) => fields,
        }
    }

    fn bytes(&self) -> usize {
        let sizes = self.fields().iter().map(Field::bytes);
        let end = sizes.clone().fold(0, |end: usize, bytes| end.next_multiple_of(bytes) + bytes);
        end.next_multiple_of(sizes.max().unwrap_or(1))
    }

    pub fn ty(&self, parameter: Option<&Parameter>) -> ArgumentType {
        match self {
            _ if self.slice_len(parameter).is_some() => ArgumentType::Buffer(16),
            Self::Plain(Field::Scalar(ty, _)) if ty.is_float() => ArgumentType::Float(ty.bytes),
            Self::Plain(Field::Scalar(ty, _)) => ArgumentType::Integer(ty.bytes),
            Self::Plain(Field::Buffer(_)) => ArgumentType::Buffer(self.bytes()),
            Self::Struct(_) => ArgumentType::Bytes(self.bytes()),
        }
    }

    /// A buffer for a parameter of 16 bytes is a Rust slice, whose length follows its address.
    fn slice_len(&self, parameter: Option<&Parameter>) -> Option<u64> {
        let Self::Plain(Field::Buffer(buffer)) = self else { return None };
        (parameter?.bytes == 16).then_some((buffer.bytes / buffer.ty.bytes) as u64)
    }

    /// Allocates and fills the buffers. Returns the bytes of the argument.
    pub fn place(&self, emulator: &mut Emulator, parameter: &Parameter) -> Result<Vec<u8>> {
        let mut argument = Vec::new();
        for field in self.fields() {
            let bits = match field {
                Field::Scalar(_, bits) => *bits,
                Field::Buffer(buffer) => {
                    let address = emulator.allocate(buffer.bytes)?;
                    if let Some(content) = &buffer.content {
                        emulator.bytes_mut(address, buffer.bytes)?.copy_from_slice(content);
                    }
                    address
                }
            };
            argument.resize(argument.len().next_multiple_of(field.bytes()), 0);
            argument.extend(&bits.to_le_bytes()[..field.bytes()]);
        }
        argument.resize(self.bytes(), 0);
        argument.extend(self.slice_len(Some(parameter)).into_iter().flat_map(u64::to_le_bytes));
        Ok(argument)
    }
}

impl Field {
    fn parse(text: &str, supply: &mut Supply) -> Result<Self> {
        let buffer = text.split_once('[').and_then(|(ty, rest)| Some((ty, rest.split_once("]=")?)));
        match (buffer, text.split_once(':')) {
            (Some((ty, (len, init))), _) => {
                let len = len.trim().parse().with_context(|| format!("`{len}` is no length"))?;
                Buffer::new(ty.parse()?, len, init.trim(), supply).map(Self::Buffer)
            }
            (None, Some((ty, value))) => {
                let ty: Type = ty.parse()?;
                Ok(Self::Scalar(ty, ty.parse(value)?))
            }
            _ => bail!("expected TYPE:VALUE or TYPE[LEN]=INIT, such as u32:7 or f32[100]=zeros"),
        }
    }

    fn bytes(&self) -> usize {
        match self {
            Self::Scalar(ty, _) => ty.bytes,
            Self::Buffer(_) => size_of::<u64>(),
        }
    }
}

impl Buffer {
    fn new(ty: Type, len: u64, init: &str, supply: &mut Supply) -> Result<Self> {
        let (bytes, free) = ((len as usize).saturating_mul(ty.bytes), supply.free_bytes);
        ensure!(bytes <= free, "{len} items do not fit: the emulator has {free} bytes free");
        supply.free_bytes -= bytes;
        let content = match (init, init.strip_prefix("fill:"), init.strip_prefix('@')) {
            ("uninit", ..) => return Ok(Self { ty, bytes, content: None }),
            ("zeros", ..) => vec![0; bytes],
            ("iota", ..) => ty.pack((0..len).map(|index| ty.nth(index))),
            ("random", ..) => ty.pack((0..len).map(|_| ty.random(&mut supply.random))),
            (_, Some(value), _) => ty.pack([ty.parse(value)?]).repeat(len as usize),
            (.., Some(path)) => ty.read(path.as_ref())?,
            _ => {
                let items = init.split(',').map(|item| ty.parse(item)).collect::<Result<Vec<_>>>();
                ty.pack(
                    items.context(
                        "expected zeros, iota, fill:VALUE, uninit, random, a list or @FILE",
                    )?,
                )
            }
        };
        let given = content.len() as f64 / ty.bytes as f64;
        ensure!(content.len() == bytes, "the buffer has {len} items, and {given} are given");
        Ok(Self { ty, bytes, content: Some(content) })
    }
}
