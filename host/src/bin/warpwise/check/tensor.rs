//! A buffer with a tensor map, as `tensor(TILE,...):TYPE[SHAPE]=INIT` spells it.

use anyhow::{Context, Result, bail};
use warpwise::emulator::{TensorItem, TensorMap};

use super::buffer::{Buffer, Supply};
use super::item::Type;

pub struct Tensor {
    pub buffer: Buffer,
    /// All but the address.
    map: TensorMap,
}

impl Tensor {
    /// `text` is what follows `tensor(`.
    pub fn parse(text: &str, supply: &mut Supply) -> Result<Self> {
        let parts =
            text.split_once("):").and_then(|(tile, buffer)| Some((tile, Buffer::split(buffer)?)));
        let (settings, [ty, shape, init]) = parts.context(
            "expected tensor(TILE):TYPE[SHAPE]=INIT, such as tensor(8x64):f16[100x64]=zeros",
        )?;
        let (ty, extents, mut settings) = (ty.parse()?, dimensions(shape)?, settings.split(','));
        let mut map = TensorMap::new(
            item(ty),
            0,
            &extents,
            &dimensions(settings.next().unwrap_or_default())?,
        );
        for setting in settings {
            match setting.trim().split_once('=') {
                Some(("swizzle", bytes)) => {
                    map.swizzle_bytes =
                        bytes.parse().with_context(|| format!("`{bytes}` is no swizzle"))?
                }
                Some(("fill", "nan")) => map.fills_with_nan = true,
                _ => bail!("expected swizzle=BYTES or fill=nan, found `{setting}`"),
            }
        }
        map.encode()?;
        let len = extents.iter().fold(1_u64, |len, &extent| len.saturating_mul(extent.into()));
        Ok(Self { buffer: Buffer::new(ty, len, init, supply)?, map })
    }

    pub fn encode(&self, address: u64) -> Result<[u8; TensorMap::BYTES]> {
        let mut map = self.map.clone();
        map.address = address;
        Ok(map.encode()?)
    }
}

/// From the outermost first, as in NumPy, to the innermost first.
fn dimensions(text: &str) -> Result<Vec<u32>> {
    let extents = text.rsplit('x').map(|extent| extent.trim().parse().ok());
    extents.collect::<Option<_>>().with_context(|| format!("`{text}` is no shape, such as 100x64"))
}

/// The narrow integers of a tensor have no sign.
fn item(ty: Type) -> TensorItem {
    match ty.to_string().as_str() {
        "u8" | "i8" => TensorItem::U8,
        "u16" | "i16" => TensorItem::U16,
        "u32" => TensorItem::U32,
        "i32" => TensorItem::I32,
        "u64" => TensorItem::U64,
        "i64" => TensorItem::I64,
        "f16" => TensorItem::F16,
        "bf16" => TensorItem::Bf16,
        "f32" => TensorItem::F32,
        _ => TensorItem::F64,
    }
}
