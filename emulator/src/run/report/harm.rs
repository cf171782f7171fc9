//! Whether a mistake can change the results of a launch.

/// What is known of that when the mistake is made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Harm {
    None,
    /// It leaves a suspect value, and is harmless unless that is used.
    IfUsed,
    Certain,
}

/// A set of the findings of a launch, such as those that a suspect value comes from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Causes(u64);

impl Causes {
    pub const ALL: Self = Self(u64::MAX);

    /// Findings past the width of the set share its last member.
    pub fn of(finding: usize) -> Self {
        Self(1 << finding.min(u64::BITS as usize - 1))
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    pub fn contains(self, other: Self) -> bool {
        other.without(self).is_empty()
    }
}
