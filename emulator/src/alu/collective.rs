//! What the collectives of a warp compute.

use super::atomic::AtomicOp;
use crate::lanes::{self, Mask, Row, WARP};
use crate::types::Type;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shuffle {
    Up,
    Down,
    Butterfly,
    Index,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Vote {
    All,
    Any,
    Uniform,
    Ballot,
}

/// A function of one value from each member of a mask.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aggregate {
    Vote(Vote),
    MatchAny(Type),
    MatchAll(Type),
    Reduce(AtomicOp, Type),
    /// Picks the lowest lane, whatever the values.
    Elect,
}

impl Shuffle {
    /// The lane that `lane` reads from. `None` if that is out of range: it keeps its own value.
    #[inline]
    pub fn source_lane(self, lane: usize, operand: u64, bounds: u64) -> Option<usize> {
        let [lane, operand, clamp, segment] =
            [lane as u64, operand, bounds, bounds >> 8].map(|value| (value % 32) as i32);
        let (lowest, bound) = (lane & segment, lane & segment | clamp & !segment);
        let source = match self {
            Self::Up => lane - operand,
            Self::Down => lane + operand,
            Self::Butterfly => lane ^ operand,
            Self::Index => lowest | operand & !segment,
        };
        (if self == Self::Up { source >= bound } else { source <= bound })
            .then_some(source as usize)
    }
}

impl Aggregate {
    /// The result, and the predicate that may come with it.
    pub fn apply(self, values: &Row, members: Mask) -> [Row; 2] {
        let leader = values[lanes::first(members)];
        let (result, flag) = match self {
            Self::Vote(vote) => {
                let ballot = lanes::truths(values) & members;
                let result = match vote {
                    Vote::All => (ballot == members).into(),
                    Vote::Any => (ballot != 0).into(),
                    Vote::Uniform => (ballot == 0 || ballot == members).into(),
                    Vote::Ballot => ballot.into(),
                };
                (result, false)
            }
            Self::MatchAny(ty) => {
                let (mut peers, mut unmatched) = ([0; WARP], members);
                while unmatched != 0 {
                    let value = values[lanes::first(unmatched)];
                    let equal =
                        members & lanes::such_that(|lane| ty.truncate(values[lane] ^ value) == 0);
                    lanes::each(equal).for_each(|lane| peers[lane] = equal.into());
                    unmatched &= !equal;
                }
                return [peers, [0; WARP]];
            }
            Self::Elect => {
                let elected = lanes::first(members);
                return [
                    [elected as u64; WARP],
                    std::array::from_fn(|lane| (lane == elected).into()),
                ];
            }
            Self::MatchAll(ty) => {
                let are_equal =
                    lanes::each(members).all(|lane| ty.truncate(values[lane] ^ leader) == 0);
                (if are_equal { members.into() } else { 0 }, are_equal)
            }
            Self::Reduce(operation, ty) => {
                let fold = |total, lane: usize| {
                    operation.apply(ty, true, [total, values[lane], 0]).unwrap_or(total)
                };
                (lanes::each(members).skip(1).fold(leader, fold), false)
            }
        };
        [[result; WARP], [flag.into(); WARP]]
    }
}
