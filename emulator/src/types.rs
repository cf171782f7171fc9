//! PTX's types and state spaces.

/// A floating-point format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Half,
    BFloat,
    Single,
    Double,
}

/// How a type's bits are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Predicate,
    Bits,
    Unsigned,
    Signed,
    Float(Format),
    /// Two 16-bit floats in 32 bits.
    Pair(Format),
}

/// A scalar type, such as `.u32`.
///
/// A value of any type travels in a `u64`, whose bits above the type's width mean nothing: whoever
/// depends on them truncates or extends first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Type {
    pub kind: Kind,
    pub bits: u32,
}

impl Type {
    pub const PREDICATE: Self = Self { kind: Kind::Predicate, bits: 1 };
    pub const U32: Self = Self { kind: Kind::Unsigned, bits: 32 };
    pub const S32: Self = Self { kind: Kind::Signed, bits: 32 };
    pub const U64: Self = Self { kind: Kind::Unsigned, bits: 64 };

    /// The type that PTX spells `name`, without the dot.
    pub fn named(name: &str) -> Option<Self> {
        let (kind, bits) = match name {
            "pred" => (Kind::Predicate, 1),
            "f16" => (Kind::Float(Format::Half), 16),
            "bf16" => (Kind::Float(Format::BFloat), 16),
            "f32" => (Kind::Float(Format::Single), 32),
            "f64" => (Kind::Float(Format::Double), 64),
            "f16x2" => (Kind::Pair(Format::Half), 32),
            "bf16x2" => (Kind::Pair(Format::BFloat), 32),
            _ => match name.split_at_checked(1)? {
                ("b", bits @ ("8" | "16" | "32" | "64")) => (Kind::Bits, bits.parse().ok()?),
                ("u", bits @ ("8" | "16" | "32" | "64")) => (Kind::Unsigned, bits.parse().ok()?),
                ("s", bits @ ("8" | "16" | "32" | "64")) => (Kind::Signed, bits.parse().ok()?),
                _ => return None,
            },
        };
        Some(Self { kind, bits })
    }

    pub const fn with_bits(self, bits: u32) -> Self {
        Self { bits, ..self }
    }

    pub fn bytes(self) -> usize {
        self.bits.div_ceil(8) as usize
    }

    pub fn is_signed(self) -> bool {
        self.kind == Kind::Signed
    }

    pub fn is_integer(self) -> bool {
        matches!(self.kind, Kind::Bits | Kind::Unsigned | Kind::Signed)
    }

    /// The format of a float, or of each half of a pair.
    pub fn format(self) -> Option<Format> {
        match self.kind {
            Kind::Float(format) | Kind::Pair(format) => Some(format),
            Kind::Predicate | Kind::Bits | Kind::Unsigned | Kind::Signed => None,
        }
    }

    #[inline]
    pub fn truncate(self, value: u64) -> u64 {
        value & (u64::MAX >> (64 - self.bits))
    }

    /// Sign-extends a signed value to 64 bits, and zero-extends any other.
    #[inline]
    pub fn extend(self, value: u64) -> u64 {
        self.rank(value).wrapping_sub(self.sign_bit())
    }

    /// A number that orders integers of this type when compared as unsigned.
    #[inline]
    pub fn rank(self, value: u64) -> u64 {
        self.truncate(value) ^ self.sign_bit()
    }

    /// The integer that `value` stands for.
    #[inline]
    pub fn number(self, value: u64) -> i128 {
        i128::from(self.rank(value)) - i128::from(self.sign_bit())
    }

    /// The value of this integer type that is nearest to `number`.
    #[inline]
    pub fn saturate(self, number: i128) -> u64 {
        let least = -i128::from(self.sign_bit());
        number.clamp(least, least + i128::from(self.truncate(u64::MAX))) as u64
    }

    #[inline]
    fn sign_bit(self) -> u64 {
        u64::from(self.is_signed()) << (self.bits - 1)
    }
}

impl std::fmt::Display for Type {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.kind {
            Kind::Predicate => write!(formatter, "pred"),
            Kind::Bits => write!(formatter, "b{}", self.bits),
            Kind::Unsigned => write!(formatter, "u{}", self.bits),
            Kind::Signed => write!(formatter, "s{}", self.bits),
            Kind::Float(Format::BFloat) => write!(formatter, "bf16"),
            Kind::Float(_) => write!(formatter, "f{}", self.bits),
            Kind::Pair(Format::BFloat) => write!(formatter, "bf16x2"),
            Kind::Pair(_) => write!(formatter, "f16x2"),
        }
    }
}

/// Where a variable lives, or where an instruction looks for an address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Space {
    Register,
    Generic,
    Global,
    Constant,
    Shared,
    /// The shared memory of any block of the cluster.
    Cluster,
    Local,
    Parameter,
}

impl Space {
    /// The space that PTX spells `name`, without the dot.
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "reg" => Self::Register,
            "global" => Self::Global,
            "const" => Self::Constant,
            "shared" | "shared::cta" => Self::Shared,
            "shared::cluster" => Self::Cluster,
            "local" => Self::Local,
            "param" | "param::entry" | "param::func" => Self::Parameter,
            _ => return None,
        })
    }
}
