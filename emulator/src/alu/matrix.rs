//! Matrices that the lanes of a warp hold together, and their products.
//!
//! Every fragment is made of tiles of 8 lines. Four lanes share a line, and each holds a run of it.

use super::float::{Mode, NEAREST};
use super::narrow::{Byte, truncate_tf32};
use crate::lanes::{Row, WARP};
use crate::types::{Format, Kind, Type};

/// The lines of a tile, and the lanes that share one.
pub const TILE: usize = 8;
pub const QUAD: usize = 4;

/// The type of a matrix's items.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Element {
    Float(Format),
    Tf32,
    Byte(Byte),
    Integer(Type),
}

impl Element {
    pub fn named(name: &str) -> Option<Self> {
        let integer = |kind, bits| Self::Integer(Type { kind, bits });
        Some(match name {
            "f16" => Self::Float(Format::Half),
            "bf16" => Self::Float(Format::BFloat),
            "f32" => Self::Float(Format::Single),
            "f64" => Self::Float(Format::Double),
            "tf32" => Self::Tf32,
            "e4m3" => Self::Byte(Byte::E4m3),
            "e5m2" => Self::Byte(Byte::E5m2),
            "s4" => integer(Kind::Signed, 4),
            "u4" => integer(Kind::Unsigned, 4),
            "s8" => integer(Kind::Signed, 8),
            "u8" => integer(Kind::Unsigned, 8),
            "s32" => integer(Kind::Signed, 32),
            _ => return None,
        })
    }

    #[inline]
    pub fn bits(self) -> usize {
        match self {
            Self::Float(format) => format.sign().ilog2() as usize + 1,
            Self::Tf32 => 32,
            Self::Byte(_) => 8,
            Self::Integer(ty) => ty.bits as usize,
        }
    }

    /// The type of the registers that hold such items.
    pub fn register(self) -> Type {
        Type { kind: Kind::Bits, bits: self.bits().max(32) as u32 }
    }

    pub fn per_register(self) -> usize {
        (32 / self.bits()).max(1)
    }

    /// Of the item in the low bits.
    #[inline]
    pub fn value(self, bits: u64) -> f64 {
        match self {
            Self::Float(format) => format.value(bits),
            Self::Tf32 => f32::from_bits(truncate_tf32(bits as u32)).into(),
            Self::Byte(format) => format.value(bits),
            Self::Integer(ty) => ty.extend(bits) as i64 as f64,
        }
    }

    #[inline]
    fn rounded(self, value: f64, saturates: bool) -> u64 {
        match self {
            Self::Float(format) => Mode::plain(format).output(format.rounded(value, NEAREST), &[]),
            Self::Integer(ty) if saturates => ty.saturate((value as i64).into()),
            Self::Integer(_) => value as i64 as u64,
            Self::Tf32 | Self::Byte(_) => unreachable!("the decoder takes no such accumulator"),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    A,
    B,
    Accumulator,
}

/// How a matrix lies in registers.
#[derive(Clone, Copy, Debug)]
pub struct Fragment {
    pub role: Role,
    pub rows: usize,
    pub columns: usize,
    pub element: Element,
}

impl Fragment {
    pub fn registers(self) -> usize {
        self.rows * self.columns / WARP / self.element.per_register()
    }

    /// The row and column of a part of a lane's register.
    #[inline]
    pub fn position(self, register: usize, part: usize, lane: usize) -> (usize, usize) {
        let (parts, line, place) = (self.element.per_register(), lane / QUAD, lane % QUAD);
        let run = self.run();
        let (tile, along) = ((register * parts + part) / run, (register * parts + part) % run);
        let along = |tile: usize| (tile * QUAD + place) * run + along;
        if self.role == Role::B {
            let deep = self.rows / (QUAD * run);
            (along(tile % deep), tile / deep * TILE + line)
        } else {
            let high = self.rows / TILE;
            (tile % high * TILE + line, along(tile / high))
        }
    }

    /// The items of a line that a lane holds side by side.
    fn run(self) -> usize {
        if self.role == Role::Accumulator { 2 } else { self.element.per_register() }
    }

    /// Hands `visit` each register, the shift of a part of it, a lane, and that item's index by rows.
    #[inline]
    pub fn for_each(self, mut visit: impl FnMut(usize, usize, usize, usize)) {
        let (run, bits) = (self.run(), self.element.bits());
        let (per_line, per_place) =
            if self.role == Role::B { (1, run * self.columns) } else { (self.columns, run) };
        for register in 0..self.registers() {
            for part in 0..self.element.per_register() {
                let (row, column) = self.position(register, part, 0);
                for lane in 0..WARP {
                    let apart = lane / QUAD * per_line + lane % QUAD * per_place;
                    visit(register, part * bits, lane, row * self.columns + column + apart);
                }
            }
        }
    }

    /// The matrix by rows.
    pub fn gather<'r>(self, register: impl Fn(usize) -> &'r Row) -> Vec<f64> {
        let mut items = vec![0.0; self.rows * self.columns];
        let registers: Vec<_> = (0..self.registers()).map(register).collect();
        self.for_each(|register, shift, lane, index| {
            items[index] = self.element.value(registers[register][lane] >> shift);
        });
        items
    }
}

/// `d = a × b + c`, where `a` is m × k and `b` is k × n.
#[derive(Clone, Copy, Debug)]
pub struct Product {
    pub a: Fragment,
    pub b: Fragment,
    pub c: Fragment,
    pub d: Fragment,
    /// Whether integers clamp, and do not wrap.
    pub saturates: bool,
}

impl Product {
    pub fn new([m, n, k]: [usize; 3], [d, a, b, c]: [Element; 4], saturates: bool) -> Self {
        let fragment = |role, rows, columns, element| Fragment { role, rows, columns, element };
        Self {
            a: fragment(Role::A, m, k, a),
            b: fragment(Role::B, k, n, b),
            c: fragment(Role::Accumulator, m, n, c),
            d: fragment(Role::Accumulator, m, n, d),
            saturates,
        }
    }

    pub fn multiplications(&self) -> usize {
        self.a.rows * self.b.rows * self.b.columns
    }

    /// The registers of `d`. PTX leaves the order and the rounding of narrow sums open; these are
    /// made in `f64` and rounded once.
    pub fn apply(&self, a: &[f64], b: &[f64], mut sums: Vec<f64>) -> Vec<Row> {
        let is_fused = self.a.element == Element::Float(Format::Double);
        let width = self.b.columns;
        for (sums, left) in sums.chunks_exact_mut(width).zip(a.chunks_exact(self.a.columns)) {
            for (&left, right) in left.iter().zip(b.chunks_exact(width)) {
                let pairs = sums.iter_mut().zip(right);
                if is_fused {
                    pairs.for_each(|(sum, &right)| *sum = left.mul_add(right, *sum));
                } else {
                    pairs.for_each(|(sum, &right)| *sum += left * right);
                }
            }
        }
        let mut registers = vec![[0; WARP]; self.d.registers()];
        self.d.for_each(|register, shift, lane, index| {
            registers[register][lane] |=
                self.d.element.rounded(sums[index], self.saturates) << shift;
        });
        registers
    }
}

/// The lanes that hold the two halves of what `lane` has of a transposed tile of 16-bit items.
pub fn transposed_sources(lane: usize) -> [usize; 2] {
    [0, 1].map(|half| (lane % QUAD * 2 + half) * QUAD + lane / TILE)
}

/// `movmatrix`
pub fn transpose(tile: &Row) -> Row {
    std::array::from_fn(|lane| {
        let shift = lane / QUAD % 2 * 16;
        let [low, high] = transposed_sources(lane).map(|source| tile[source] >> shift & 0xffff);
        high << 16 | low
    })
}
