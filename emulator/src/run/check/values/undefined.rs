//! Where an undefined value comes from, and the report of its use.

use std::rc::Rc;

use super::flow::{Label, Taint};
use crate::error::Result;
use crate::finding::FindingKind;
use crate::lanes::{self, Mask, Row, WARP};
use crate::memory::address::UNINIT;
use crate::run::check::event::WarpView;
use crate::run::report::describe;
use crate::run::report::draft::Draft;
use crate::run::report::harm::{Causes, Harm};
use crate::run::report::reports::Mistake;
use crate::run::state::point::Point;
use crate::types::Space;

/// The instruction that brought undefined values into a warp.
pub struct Origin {
    pub point: Point,
    pub lanes: Mask,
    pub is_shuffle: bool,
    /// The size of the items that it loaded, if they look like the padding of structs.
    pub padding: Option<usize>,
    /// Each lane's address, or the lane that it read from.
    pub sources: Row,
}

pub type Source = Option<Rc<Origin>>;

impl Label for Source {
    fn merge(self, other: Self) -> Self {
        self.or(other)
    }
}

impl Origin {
    /// For lanes that read unwritten bytes at the current instruction.
    pub fn read(
        view: &WarpView<'_, '_>,
        lanes: Mask,
        address: impl Fn(usize) -> u64,
    ) -> Taint<Source> {
        Self::read_padding(view, lanes, address, None)
    }

    pub fn read_padding(
        view: &WarpView<'_, '_>,
        lanes: Mask,
        address: impl Fn(usize) -> u64,
        padding: Option<usize>,
    ) -> Taint<Source> {
        if lanes == 0 {
            return Taint::default();
        }
        let (point, sources) = (view.point(lanes::first(lanes)), std::array::from_fn(address));
        Self { point, lanes, is_shuffle: false, padding, sources }.taint()
    }

    pub fn taint(self) -> Taint<Source> {
        Taint { lanes: self.lanes, label: Some(Rc::new(self)) }
    }

    /// Whether a value of so many bytes only carries its padding along, which still has the bytes of
    /// unwritten memory.
    pub fn is_carried_in(&self, value: u64, bytes: usize) -> bool {
        self.padding.is_some_and(|size| {
            value.to_le_bytes()[..bytes]
                .chunks(size)
                .any(|part| part.iter().all(|&byte| byte == UNINIT))
        })
    }

    pub fn is_local(&self) -> bool {
        !self.is_shuffle && Space::of(self.sources[lanes::first(self.lanes)]) == Space::Local
    }
}

/// `action` is the use, if that is not the origin itself. Returns the suspect value that it leaves.
#[inline]
pub fn report(
    view: &mut WarpView<'_, '_>,
    taint: Taint<Source>,
    action: Option<&str>,
    harm: Harm,
) -> Result<Taint<Causes>> {
    match taint {
        Taint { lanes: 0, .. } | Taint { label: None, .. } => Ok(Taint::default()),
        Taint { lanes, label: Some(origin) } => {
            let label = report_use(view, &origin, lanes, action, harm)?;
            Ok(Taint { lanes: if label.is_empty() { 0 } else { lanes }, label })
        }
    }
}

#[cold]
fn report_use(
    view: &mut WarpView<'_, '_>,
    origin: &Origin,
    users: Mask,
    action: Option<&str>,
    harm: Harm,
) -> Result<Causes> {
    let pick = |lanes: Mask, others: Mask| {
        lanes::first(if lanes & others != 0 { lanes & others } else { lanes })
    };
    let (fetcher, user) = (pick(origin.lanes, users), pick(users, origin.lanes));
    let (source, fetching) = (origin.sources[fetcher], view.warp.thread_id(fetcher));
    let (using, point) = (view.warp.thread_id(user), view.point(user));
    let kind =
        if origin.is_shuffle { FindingKind::WarpMask } else { FindingKind::UninitializedRead };
    let machine = view.machine;
    view.reports.weigh(machine, Mistake::new(kind, &[origin.point], harm), || {
        let draft = if origin.is_shuffle {
            Draft::new(format!("lane {fetcher} shuffles from lane {source}, which takes no part"))
                .site(fetching, origin.point, "gets an undefined value")
                .help(format!("let all {WARP} lanes run the shuffle, with a neutral value where they have none, or leave out what comes from absent lanes"))
        } else {
            let place = describe::address(machine, source);
            let help = match origin.is_local() {
                true => "write it first: a local array does not start as zeros",
                false => "write it first, or keep the read to the part that is written: neither shared memory nor a new buffer starts as zeros",
            };
            Draft::new(format!("a read of {place}, which nothing has written"))
                .about(source)
                .site(fetching, origin.point, describe::action(machine.program, origin.point, false))
                .help(help)
        };
        action.into_iter().fold(draft, |draft, action| draft.site(using, point, action))
    })
}
