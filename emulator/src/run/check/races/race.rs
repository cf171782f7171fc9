//! A data race: what harm it does, and its likely fix.

use super::judge::Gap;
use crate::alu::atomic::AtomicOp;
use crate::error::Result;
use crate::finding::FindingKind;
use crate::instruction::{Access, AccessKind};
use crate::memory::address::{Object, Region};
use crate::ordering::Proxy;
use crate::program::Program;
use crate::run::check::event::WarpView;
use crate::run::check::order::numbering::{Distance, Numbering};
use crate::run::check::order::record::{Agent, Mode, Record};
use crate::run::report::describe;
use crate::run::report::draft::Draft;
use crate::run::report::harm::{Causes, Harm};
use crate::run::report::reports::Mistake;
use crate::run::state::machine::Machine;
use crate::run::state::point::Point;

pub struct Race {
    pub old: Record,
    pub new: Record,
    /// Of the new access.
    pub lane: usize,
    /// Of the word, in its region.
    pub offset: usize,
    pub gap: Gap,
    pub is_equal: bool,
    pub is_further: bool,
    pub lacks_only_acquire: bool,
    /// What to blame if a value that it leaves is used. Known once it is reported.
    pub causes: Causes,
}

impl Race {
    /// The bytes that both touch, as offsets in their region.
    pub fn bytes(&self) -> std::ops::Range<usize> {
        let bytes = (self.old.mode & self.new.mode & Mode::BYTES).bits();
        self.offset + bytes.trailing_zeros() as usize..self.offset + bytes.ilog2() as usize + 1
    }

    /// Whether it leaves memory with either of two values.
    pub fn spoils_memory(&self) -> bool {
        self.old.writes() && self.new.writes() && !self.is_equal
    }

    /// The values that threads load can be followed, and so can those in shared memory.
    pub fn harm(&self, program: &Program, region: Region) -> Harm {
        let is_followed = |record: &Record| {
            let is_mbarrier =
                program.code[record.point.pc() as usize].operation.as_mbarrier().is_some();
            !is_mbarrier && (!record.reads() || record.mode.agent() == Agent::Thread)
        };
        let is_tensor_map = self.new.reads()
            && program.code[self.new.point.pc() as usize].operation.as_access().is_none();
        match region {
            _ if self.gap != Gap::Order || is_tensor_map => Harm::Certain,
            _ if !is_followed(&self.old) || !is_followed(&self.new) => Harm::Certain,
            _ if self.is_equal => Harm::None,
            Region::Global(_) if self.spoils_memory() => Harm::Certain,
            Region::Global(_) | Region::Shared(_) | Region::Local | Region::Parameter => {
                Harm::IfUsed
            }
        }
    }

    pub fn report(
        &self,
        view: &mut WarpView<'_, '_>,
        numbering: &Numbering,
        object: &Object,
        harm: Harm,
    ) -> Result<Causes> {
        let address = object.address_of(self.bytes().start);
        let mut points = [self.old.point, self.new.point];
        points.sort_unstable();
        let distance = numbering.distance(self.old.thread, self.new.thread);
        let mistake = Mistake {
            reach: distance as u8,
            is_counted: !self.is_further,
            ..Mistake::new(FindingKind::DataRace, &points, harm)
        };
        view.reports
            .weigh(view.machine, mistake, || self.draft(view.machine, numbering, address, distance))
    }

    fn draft(
        &self,
        machine: &Machine<'_>,
        numbering: &Numbering,
        address: u64,
        distance: Distance,
    ) -> Draft {
        let place = describe::address(machine, address);
        let message = match (self.gap, distance) {
            (Gap::Coherence, _) => {
                format!("the launch writes {place}, and reads it through the read-only cache")
            }
            (Gap::ProxyFence(_), _) => {
                format!("no proxy fence lies between two accesses to {place}")
            }
            (Gap::Order, Distance::Grid | Distance::Cluster) => {
                format!("two blocks race on {place}")
            }
            (Gap::Order, Distance::Block) => format!("two warps race on {place}"),
            (Gap::Order, Distance::Warp) => format!("two lanes of a warp race on {place}"),
            (Gap::Order, Distance::Thread) => {
                format!("a thread races with its own asynchronous access to {place}")
            }
        };
        let draft = Draft::new(message).about(address).help(self.help(machine.program, distance));
        [self.old, self.new].iter().fold(draft, |draft, record| {
            let action = describe::action(machine.program, record.point, record.writes());
            draft.site(numbering.thread_id(record.thread), record.point, action)
        })
    }

    fn help(&self, program: &Program, distance: Distance) -> String {
        let both = self.old.mode & self.new.mode;
        let special = match self.gap {
            Gap::Coherence => {
                "no barrier or fence keeps that cache up to date: use a plain load, and drop `__ldg` or `const __restrict__`"
            }
            Gap::ProxyFence(Proxy::AsyncShared) => {
                "run `fence.proxy.async` after the first access, and before the barrier that leads to the second"
            }
            Gap::ProxyFence(Proxy::AsyncGlobal) => {
                "run `fence.proxy.async`, for global memory or for all, between the two"
            }
            Gap::ProxyFence(Proxy::TensorMap) => {
                "acquire the changed map with `fence.proxy.tensormap::generic` before the copy"
            }
            Gap::Order if both.contains(Mode::LOCKSTEP) && !self.differs_in_size() => {
                "`volatile` does not keep lanes in step: put a warp barrier between each write and the reads around it, or use shuffles"
            }
            Gap::Order if both.contains(Mode::STRONG) && self.differs_in_size() => {
                "atomics of different sizes are not atomic together: give both the same size"
            }
            Gap::Order if both.contains(Mode::STRONG | Mode::CLUSTER_SCOPE) => {
                "an atomic of cluster scope is not atomic for other clusters: give both device scope"
            }
            Gap::Order if both.contains(Mode::STRONG) => {
                "an atomic of block scope is not atomic for other blocks: give both device scope"
            }
            Gap::Order if self.lacks_only_acquire => {
                "the first access is released, but not acquired: put a fence after the read of the flag or the lock, with a scope that holds both threads"
            }
            Gap::Order => match self.old.mode.agent() {
                Agent::Thread => return self.ordering_help(program, distance),
                Agent::Copy => {
                    "a copy lasts until its own thread waits for its group, or for its mbarrier: wait first, and then pass a barrier"
                }
                Agent::BulkRead | Agent::BulkWrite => {
                    "a bulk copy lasts until its own thread waits for its group, and `.read` waits only for its source: wait first, and then pass a barrier"
                }
                Agent::Product => {
                    "a product reads its tiles until `wgmma.wait_group`: wait first, and then pass a barrier"
                }
                Agent::Signalled | Agent::SignalledBulk => {
                    "a copy lasts until the phase of its mbarrier is waited for: test the wait's parity, and the bytes that the mbarrier expects"
                }
            },
        };
        special.to_owned()
    }

    fn differs_in_size(&self) -> bool {
        (self.old.mode ^ self.new.mode).intersects(Mode::SIZE)
    }

    fn ordering_help(&self, program: &Program, distance: Distance) -> String {
        let line = |point: Point| {
            let location = program.locations[program.code[point.pc() as usize].location? as usize];
            Some((location.file, location.line))
        };
        let is_one_statement = self.old.point == self.new.point
            || line(self.old.point).is_some_and(|old| Some(old) == line(self.new.point));
        let barrier = match distance {
            Distance::Grid => "split the kernel into two launches: no barrier orders two blocks",
            Distance::Cluster => "put a cluster barrier between the two",
            Distance::Block => "put a block barrier between the two",
            Distance::Warp | Distance::Thread => {
                "put a warp barrier between the two: lanes do not run in lockstep, and shuffles and votes order no memory"
            }
        };
        let operations = || program.code.iter().map(|instruction| &instruction.operation);
        let accesses = || operations().filter_map(|operation| operation.as_access());
        if is_one_statement && !accesses().any(may_lock) {
            format!(
                "if threads are meant to update one value together, use an atomic\notherwise give each its own address, or {barrier}"
            )
        } else if distance < Distance::Grid && operations().any(|it| it.as_mbarrier().is_some()) {
            format!(
                "if an mbarrier is meant to order the two, see that the first thread arrives after its access, and that the second waits for that very phase, both with a scope that holds the other\notherwise {barrier}"
            )
        } else if accesses().any(may_signal) {
            format!(
                "if a lock or a flag is meant to order the two, test its logic: the thread that sets it must fence before, and the thread that reads it after\notherwise {barrier}"
            )
        } else {
            barrier.into()
        }
    }
}

fn may_signal(access: &Access) -> bool {
    access.kind.reads() && access.semantics.is_some()
}

fn may_lock(access: &Access) -> bool {
    matches!(access.kind, AccessKind::Atomic(AtomicOp::CompareAndSwap | AtomicOp::Exchange))
}
