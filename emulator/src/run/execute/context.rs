//! A launch in progress.

use crate::error::{Error, Result};
use crate::finding::FindingKind;
use crate::run::check::checker::Checker;
use crate::run::check::event::BlockEvent;
use crate::run::report::draft::Draft;
use crate::run::report::reports::Reports;
use crate::run::state::block::Block;
use crate::run::state::machine::Machine;

/// The machine, with those that watch it.
pub struct Context<'a> {
    pub machine: Machine<'a>,
    pub reports: Reports<'a>,
    pub checker: Option<Checker>,
}

impl<'a> Context<'a> {
    pub fn new(machine: Machine<'a>, checker: Option<Checker>) -> Self {
        Self { reports: Reports::new(machine.kernel), checker, machine }
    }

    /// Tells the checker, if there is one.
    pub fn notify(&mut self, block: &Block, event: BlockEvent) -> Result<()> {
        let Some(checker) = &mut self.checker else { return Ok(()) };
        checker.observe(&self.machine, &mut self.reports, block, event)
    }

    /// Records a mistake that ends the launch.
    pub fn stop(&mut self, kind: FindingKind, draft: Draft) -> Error {
        self.reports.stop(&self.machine, kind, draft)
    }
}
