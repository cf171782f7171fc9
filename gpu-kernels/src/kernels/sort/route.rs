//! What a sort chose to do on the device, for tests to check.

use core::fmt;

use super::finish::Method;
use super::{Control, Finishing, Plan};

/// The route of one sort.
#[derive(Clone, Copy)]
pub struct Route {
    plan: Plan,
    methods: u32,
}

impl Route {
    /// That of the last sort which used `control`.
    pub fn of(control: &Control) -> Self {
        Self { plan: control.plan, methods: control.methods }
    }

    /// The passes over all items.
    pub fn passes(self) -> u32 {
        self.plan.passes()
    }

    /// What the plan left to the finish.
    pub fn finishing(self) -> Finishing {
        self.plan.finishing()
    }

    /// Whether the passes sought the buckets at marks.
    pub fn has_marks(self) -> bool {
        self.plan.has_marks()
    }

    /// Each method that the finish used somewhere.
    pub fn methods(self) -> impl Iterator<Item = Method> {
        Method::ALL.into_iter().filter(move |&method| self.methods & method as u32 != 0)
    }
}

impl fmt::Debug for Route {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} passes, then {:?} ", self.passes(), self.finishing())?;
        formatter.debug_list().entries(self.methods()).finish()
    }
}
