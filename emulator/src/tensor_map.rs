//! Tensor maps, which tell a bulk copy how a tile lies in a tensor.

use crate::error::{Error, Result};
use crate::memory::value::{read_value, write_value};
use crate::types::{Format, Kind, Type};

/// What `cuTensorMapEncodeTiled` takes, with dimensions from the innermost outward.
///
/// A map's bytes are opaque. Those of [`encode`](Self::encode) serve the emulator alone, and the
/// driver's serve a GPU alone.
///
/// ```
/// use warpwise_emulator::{TensorItem, TensorMap};
///
/// // 100 rows of 64 items, in tiles of 8 rows.
/// let mut map = TensorMap::new(TensorItem::F16, 0x1000, &[64, 100], &[64, 8]);
/// map.swizzle_bytes = 128;
/// assert_eq!(map.strides, [128]);
/// let argument: [u8; TensorMap::BYTES] = map.encode()?;
/// # Ok::<(), warpwise_emulator::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TensorMap {
    /// The type of the items.
    pub item: TensorItem,
    /// Of the first item.
    pub address: u64,
    /// The tensor's items along each of up to five dimensions.
    pub extents: Vec<u32>,
    /// The bytes of a step along each dimension but the innermost.
    pub strides: Vec<u64>,
    /// The items that a tile spans along each dimension.
    pub tile: Vec<u32>,
    /// A copy takes every so-manyth item along each dimension but the innermost.
    pub steps: Vec<u32>,
    /// The span of the swizzle: 32, 64 or 128, or 0 for none.
    pub swizzle_bytes: u32,
    /// Whether what lies outside the tensor reads as NaN, and not as zero.
    pub fills_with_nan: bool,
}

/// The type of a tensor's items.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "they are PTX's types")]
pub enum TensorItem {
    U8,
    U16,
    U32,
    I32,
    U64,
    I64,
    F16,
    F32,
    F64,
    Bf16,
    /// An `f32` that a load rounds to 10 bits of fraction.
    Tf32,
}

/// By the numbers that `tensormap.replace` gives them, which set apart those that flush subnormals.
const ITEMS: [TensorItem; 13] = {
    use TensorItem::*;
    [U8, U16, U32, I32, U64, I64, F16, F32, F32, F64, Bf16, Tf32, Tf32]
};
const SWIZZLES: [u32; 4] = [0, 32, 64, 128];
const MOST_DIMENSIONS: usize = 5;
const MOST_TILE_ITEMS: u32 = 256;
const MOST_STEP: u32 = 8;
/// Rows start and end at multiples of this.
pub const CHUNK: usize = 16;

impl TensorItem {
    pub(crate) fn ty(self) -> Type {
        let (kind, bits) = match self {
            Self::U8 => (Kind::Unsigned, 8),
            Self::U16 => (Kind::Unsigned, 16),
            Self::U32 => (Kind::Unsigned, 32),
            Self::I32 => (Kind::Signed, 32),
            Self::U64 => (Kind::Unsigned, 64),
            Self::I64 => (Kind::Signed, 64),
            Self::F16 => (Kind::Float(Format::Half), 16),
            Self::Bf16 => (Kind::Float(Format::BFloat), 16),
            Self::F32 | Self::Tf32 => (Kind::Float(Format::Single), 32),
            Self::F64 => (Kind::Float(Format::Double), 64),
        };
        Type { kind, bits }
    }
}

/// A field of an encoded map, by the name that `tensormap.replace` gives it.
#[derive(Clone, Copy)]
pub struct Field {
    pub name: &'static str,
    pub offset: usize,
    pub bytes: usize,
    /// 1, or one for each dimension.
    pub count: usize,
}

const fn field(name: &'static str, offset: usize, bytes: usize, count: usize) -> Field {
    Field { name, offset, bytes, count }
}

const ADDRESS: Field = field("global_address", 0, 8, 1);
const STRIDE: Field = field("global_stride", 8, 8, MOST_DIMENSIONS);
const EXTENT: Field = field("global_dim", 48, 4, MOST_DIMENSIONS);
const TILE: Field = field("box_dim", 68, 4, MOST_DIMENSIONS);
const STEP: Field = field("element_stride", 88, 4, MOST_DIMENSIONS);
const RANK: Field = field("rank", 108, 4, 1);
const ITEM: Field = field("elemtype", 112, 4, 1);
const INTERLEAVE: Field = field("interleave_layout", 116, 4, 1);
const SWIZZLE: Field = field("swizzle_mode", 120, 4, 1);
const FILL: Field = field("fill_mode", 124, 4, 1);
pub const FIELDS: [Field; 10] =
    [ADDRESS, STRIDE, EXTENT, TILE, STEP, RANK, ITEM, INTERLEAVE, SWIZZLE, FILL];

impl TensorMap {
    /// The size of an encoded map.
    pub const BYTES: usize = 128;
    /// Its alignment.
    pub const ALIGN: usize = 64;

    /// A map of a tensor with no gaps, with no swizzle.
    pub fn new(item: TensorItem, address: u64, extents: &[u32], tile: &[u32]) -> Self {
        let inner = extents.iter().take(extents.len().saturating_sub(1));
        let strides = inner.scan(item.ty().bytes() as u64, |stride, &extent| {
            *stride = stride.saturating_mul(extent.into());
            Some(*stride)
        });
        Self {
            item,
            address,
            extents: extents.to_vec(),
            strides: strides.collect(),
            tile: tile.to_vec(),
            steps: vec![1; extents.len()],
            swizzle_bytes: 0,
            fills_with_nan: false,
        }
    }

    /// The bytes to pass to a kernel. Fails where the driver would.
    pub fn encode(&self) -> Result<[u8; Self::BYTES]> {
        self.check().map_err(Error::BadTensorMap)?;
        let mut bytes = [0; Self::BYTES];
        let mut put = |field: Field, values: &[u64]| {
            let places = bytes[field.offset..].chunks_exact_mut(field.bytes);
            places.zip(values).for_each(|(place, &value)| write_value(place, value));
        };
        let widen = |values: &[u32]| values.iter().map(|&value| value.into()).collect::<Vec<_>>();
        put(ADDRESS, &[self.address]);
        put(STRIDE, &self.strides);
        put(EXTENT, &widen(&self.extents));
        put(TILE, &widen(&self.tile));
        put(STEP, &widen(&self.steps));
        put(RANK, &[self.extents.len() as u64 - 1]);
        put(ITEM, &[ITEMS.iter().take_while(|&&it| it != self.item).count() as u64]);
        put(SWIZZLE, &[SWIZZLES.iter().take_while(|&&it| it != self.swizzle_bytes).count() as u64]);
        put(FILL, &[self.fills_with_nan.into()]);
        Ok(bytes)
    }

    /// The error says what is wrong with the bytes.
    pub(crate) fn decode(bytes: &[u8]) -> Result<Self, String> {
        let all = |field: Field| bytes[field.offset..].chunks_exact(field.bytes).map(read_value);
        let one = |field: Field| read_value(&bytes[field.offset..][..field.bytes]) as usize;
        let rank = one(RANK) + 1;
        let (Some(&item), Some(&swizzle_bytes), 1..=MOST_DIMENSIONS) =
            (ITEMS.get(one(ITEM)), SWIZZLES.get(one(SWIZZLE)), rank)
        else {
            return Err("its type, its swizzle or its rank is unknown".to_owned());
        };
        if one(INTERLEAVE) != 0 {
            return Err("the emulator does not support interleaved layouts".to_owned());
        }
        let each = |field: Field| all(field).take(rank).map(|value| value as u32).collect();
        let map = Self {
            item,
            address: one(ADDRESS) as u64,
            extents: each(EXTENT),
            strides: all(STRIDE).take(rank - 1).collect(),
            tile: each(TILE),
            steps: each(STEP),
            swizzle_bytes,
            fills_with_nan: one(FILL) != 0,
        };
        map.check().map(|()| map)
    }

    /// The bytes of a tile's row.
    pub(crate) fn row_bytes(&self) -> usize {
        self.tile[0] as usize * self.item.ty().bytes()
    }

    fn check(&self) -> Result<(), String> {
        let require = |holds: bool, rule: &str| holds.then_some(()).ok_or_else(|| rule.to_owned());
        let within = |values: &[u32], most| values.iter().all(|value| (1..=most).contains(value));
        let (rank, swizzle) = (self.extents.len(), self.swizzle_bytes as usize);
        require((1..=MOST_DIMENSIONS).contains(&rank), "a tensor has 1 to 5 dimensions")?;
        let ranks = [self.tile.len(), self.steps.len(), self.strides.len() + 1];
        require(ranks == [rank; 3], "a tile has as many dimensions as its tensor")?;
        require(within(&self.extents, u32::MAX), "no dimension may be empty")?;
        require(within(&self.tile, MOST_TILE_ITEMS), "a tile spans 1 to 256 items each way")?;
        require(within(&self.steps, MOST_STEP), "a step is 1 to 8 items")?;
        let mut starts = self.strides.iter().chain([&self.address]);
        let are_aligned = starts.all(|bytes| bytes.is_multiple_of(CHUNK as u64));
        require(are_aligned, "the tensor's rows must start at multiples of 16 bytes")?;
        let row = self.row_bytes();
        require(row.is_multiple_of(CHUNK), "a tile's row must be a multiple of 16 bytes")?;
        require(SWIZZLES.contains(&self.swizzle_bytes), "a swizzle spans 32, 64 or 128 bytes")?;
        require(swizzle == 0 || row <= swizzle, "a tile's row may not be longer than the swizzle")?;
        let has_nan = self.item.ty().format().is_some();
        require(has_nan || !self.fills_with_nan, "only floats can be filled with NaN")
    }
}

/// Where a swizzle of `span` bytes puts the chunk at a shared address. Its pattern starts at the
/// line of 128 bytes with the number `first_line`.
#[inline]
pub fn swizzle(address: u64, span: u64, first_line: u64) -> u64 {
    const LINE_BITS: u32 = 7;
    let chunks = (span / CHUNK as u64).max(1);
    address ^ ((address >> LINE_BITS).wrapping_sub(first_line) % chunks * CHUNK as u64)
}
