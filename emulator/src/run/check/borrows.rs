//! Memory that a Rust kernel takes as `&[T]`. The compiler counts on nothing writing it, so no
//! order makes a write right.
//!
//! Such a parameter holds an address and a count, and its name ends in the size of an item.

use std::ops::Range;

use super::event::{WarpAccess, WarpView};
use crate::error::Result;
use crate::finding::FindingKind;
use crate::lanes;
use crate::memory::value::read_value;
use crate::run::report::describe;
use crate::run::report::draft::Draft;
use crate::run::state::machine::Machine;

const MARK: &str = "_borrows_items_of_";

/// The index and the addresses of each such argument.
pub struct Borrows(Vec<(usize, Range<u64>)>);

impl Borrows {
    pub fn new(machine: &Machine<'_>) -> Self {
        let function = machine.kernel.signature().function;
        let parameters = &machine.kernel.module.outline.functions[function].parameters;
        let arguments = parameters.iter().zip(machine.arguments).enumerate();
        let borrows = arguments.filter_map(|(index, (parameter, argument))| {
            let item_bytes: u64 = parameter.name.rsplit_once(MARK)?.1.parse().ok()?;
            let ([start, len], []) = argument.as_chunks::<8>() else { return None };
            let (start, len) = (read_value(start), read_value(len));
            Some((index, start..start.saturating_add(len.saturating_mul(item_bytes))))
        });
        Self(borrows.collect())
    }

    #[inline]
    pub fn check(&self, view: &mut WarpView<'_, '_>, event: &WarpAccess<'_>) -> Result<()> {
        for (argument, borrowed) in &self.0 {
            for lane in lanes::each(event.writers) {
                let start = event.group.object.address_of(event.group.offsets[lane]);
                let address = start.max(borrowed.start);
                if address < borrowed.end.min(start + event.access.bytes as u64) {
                    report(view, lane, *argument, address)?;
                }
            }
        }
        Ok(())
    }
}

fn report(view: &mut WarpView<'_, '_>, lane: usize, argument: usize, address: u64) -> Result<()> {
    let (machine, thread, point) = (view.machine, view.warp.thread_id(lane), view.point(lane));
    view.report(FindingKind::DataRace, &[point], || {
        let place = describe::address(machine, address);
        Draft::new(format!(
            "the launch writes {place}, which argument {argument} borrows as a `&[T]`"
        ))
        .about(address)
        .site(thread, point, describe::action(machine.program, point, true))
        .help("write to another buffer, or take this one only as a `GlobalSlice`")
    })
}
