//! Values that mean nothing: from memory that nothing wrote, or from a lane that is not there.
//!
//! Compilers and libraries fetch such values and then discard them. So they are followed through
//! the registers, and reported when one is stored, or steers a branch or an address.

use std::rc::Rc;

use crate::alu::atomic::Update;
use crate::error::Result;
use crate::finding::FindingKind;
use crate::lanes::{self, Mask, Row, WARP};
use crate::memory::address::Region;
use crate::program::{Collective, Instruction, Operation, Slot};
use crate::run::Point;
use crate::run::check::Served;
use crate::run::report::Draft;
use crate::run::step::Step;
use crate::run::warp::Path;

/// The instruction that brought junk into a warp.
struct Origin {
    point: Point,
    lanes: Mask,
    is_shuffle: bool,
    /// Each lane's address, or the lane that it read from.
    sources: Row,
}

/// The lanes of a register that hold junk.
#[derive(Clone, Default)]
struct Junk {
    lanes: Mask,
    origin: Option<Rc<Origin>>,
}

impl Junk {
    fn new(origin: Origin) -> Self {
        Self { lanes: origin.lanes, origin: (origin.lanes != 0).then(|| Rc::new(origin)) }
    }

    fn or(self, other: Self) -> Self {
        Self { lanes: self.lanes | other.lanes, origin: self.origin.or(other.origin) }
    }
}

/// Empty until a register holds junk.
#[derive(Default)]
pub struct Registers(Vec<Junk>);

impl Registers {
    #[inline]
    fn get(&self, slot: Slot, lanes: Mask) -> Junk {
        match self.0.get(slot.index()).filter(|junk| !slot.is_constant() && junk.lanes & lanes != 0)
        {
            Some(junk) => Junk { lanes: junk.lanes & lanes, origin: junk.origin.clone() },
            None => Junk::default(),
        }
    }

    #[inline]
    fn set(&mut self, slot: Slot, lanes: Mask, junk: Junk) {
        if junk.lanes & lanes != 0 && self.0.len() <= slot.index() {
            self.0.resize(slot.index() + 1, Junk::default());
        }
        let Some(register) = self.0.get_mut(slot.index()) else { return };
        register.lanes = register.lanes & !lanes | junk.lanes & lanes;
        if junk.lanes & lanes != 0 {
            register.origin = junk.origin;
        }
    }
}

impl Step<'_, '_> {
    #[inline]
    pub(super) fn follow_junk(
        &mut self,
        instruction: &Instruction,
        lanes: Mask,
        active: Mask,
    ) -> Result<()> {
        if self.warp.checks.junk.0.is_empty() {
            return Ok(());
        }
        let Instruction { operation, inputs, outputs, guard, deciding_input, .. } = instruction;
        if let Some((guard, _)) = *guard {
            self.forbid_junk(guard, lanes, "branches on the value")?;
        }
        let mut result = Junk::default();
        match operation {
            Operation::Compute(_) => {
                let registers = &self.warp.checks.junk;
                result = inputs
                    .iter()
                    .fold(result, |junk, &input| junk.or(registers.get(input, active)));
                if let Some(deciding) = deciding_input.filter(|_| result.lanes != 0) {
                    for &input in inputs {
                        let deciders =
                            lanes::such_that(|lane| (self.row(input)[lane] & 1 != 0) == deciding);
                        result.lanes &= !deciders | registers.get(input, active).lanes;
                    }
                }
            }
            Operation::Select => {
                let (registers, yes) = (&self.warp.checks.junk, lanes::truths(self.row(inputs[2])));
                let parts = [(inputs[0], yes), (inputs[1], !yes), (inputs[2], Mask::MAX)];
                result = parts.iter().fold(result, |junk, &(input, lanes)| {
                    junk.or(registers.get(input, lanes & active))
                });
            }
            // Its outputs are settled when the lanes meet.
            Operation::Collective(Collective::Shuffle(_)) => {
                return self.forbid_junk(inputs[0], active, "uses the value as a mask");
            }
            _ => {
                for (at, &input) in inputs.iter().enumerate() {
                    let action = match (operation, at) {
                        (Operation::Load(_) | Operation::Store(_) | Operation::Atomic(..), 0) => {
                            "uses the value in an address"
                        }
                        (Operation::Store(_), _) => "stores the value",
                        _ => "uses the value",
                    };
                    self.forbid_junk(input, active, action)?;
                }
            }
        }
        let registers = &mut self.warp.checks.junk;
        outputs.iter().for_each(|&output| registers.set(output, active, result.clone()));
        if let Operation::Return = operation {
            let routine = self.program.routines.iter().find(|routine| routine.entry <= self.pc);
            for register in routine.into_iter().flat_map(|routine| routine.registers.clone()) {
                registers.set(Slot::register(register), active, Junk::default());
            }
        }
        Ok(())
    }

    pub(super) fn shuffle_junk(&mut self, paths: &[Path], members: Mask, sources: &[usize]) {
        let absent = members & lanes::such_that(|lane| members >> sources[lane] & 1 == 0);
        if absent == 0 && self.warp.checks.junk.0.is_empty() {
            return;
        }
        let operand = |at: usize| {
            paths.iter().fold(Junk::default(), |junk, path| {
                let input = self.program.code[path.pc as usize].inputs[at];
                junk.or(self.warp.checks.junk.get(input, path.lanes))
            })
        };
        let (mut passed, steering) = (operand(1), operand(2).or(operand(3)));
        passed.lanes = members & lanes::such_that(|lane| passed.lanes >> sources[lane] & 1 != 0);
        let fresh = Junk::new(Origin {
            point: self.warp.point(paths[0].pc, lanes::first(paths[0].lanes)),
            lanes: absent,
            is_shuffle: true,
            sources: std::array::from_fn(|lane| sources[lane] as u64),
        });
        let results = [passed.or(fresh).or(steering.clone()), steering];
        for path in paths {
            for (&output, junk) in self.program.code[path.pc as usize].outputs.iter().zip(&results)
            {
                self.warp.checks.junk.set(output, path.lanes, junk.clone());
            }
        }
    }

    /// Marks what an access writes, and makes junk of what it reads unwritten.
    pub(super) fn find_unwritten(&mut self, served: &Served<'_>) -> Result<()> {
        let Served { instruction, access, group, .. } = served;
        let is_written = match group.object.region {
            Region::Global(allocation) => &mut self.machine.device.memory[allocation].is_written,
            _ => &mut self.block_checks.is_written,
        };
        let (size, mut updated) = (access.ty.bytes(), Junk::default());
        for item in 0..if served.is_store() { 0 } else { access.bytes / size } {
            let offset = |lane: usize| group.offsets[lane] + item * size;
            let unwritten = lanes::each(group.lanes)
                .filter(|&lane| is_written[offset(lane)..][..size].contains(&false))
                .fold(0, |lanes, lane| lanes | 1 << lane);
            if unwritten == 0 {
                continue;
            }
            let junk = Junk::new(Origin {
                point: self.warp.point(self.pc, lanes::first(unwritten)),
                lanes: unwritten,
                is_shuffle: false,
                sources: std::array::from_fn(|lane| group.object.address_of(offset(lane))),
            });
            match (&instruction.operation, instruction.outputs.get(item)) {
                (Operation::Atomic(_, update), _) if *update != Update::Exchange => updated = junk,
                (_, Some(&output)) => self.warp.checks.junk.set(output, unwritten, junk),
                _ => {}
            }
        }
        for lane in lanes::each(served.writers) {
            is_written[group.offsets[lane]..][..access.bytes].fill(true);
        }
        self.report_junk(updated, None)
    }

    #[inline]
    fn forbid_junk(&mut self, slot: Slot, lanes: Mask, action: &str) -> Result<()> {
        self.report_junk(self.warp.checks.junk.get(slot, lanes), Some(action))
    }

    /// `action` is the use, if that is not the origin itself.
    fn report_junk(&mut self, junk: Junk, action: Option<&str>) -> Result<()> {
        let Some(origin) = junk.origin else { return Ok(()) };
        let pick = |lanes: Mask, others: Mask| {
            lanes::first(if lanes & others != 0 { lanes & others } else { lanes })
        };
        let (fetcher, user) = (pick(origin.lanes, junk.lanes), pick(junk.lanes, origin.lanes));
        let (source, fetching) = (origin.sources[fetcher], self.warp.thread_id(fetcher));
        let (using, point) = (self.warp.thread_id(user), self.warp.point(self.pc, user));
        let kind =
            if origin.is_shuffle { FindingKind::WarpMask } else { FindingKind::UninitializedRead };
        self.machine.report(kind, &[origin.point], |machine| {
            let draft = if origin.is_shuffle {
                Draft::new(format!("lane {fetcher} shuffles from lane {source}, which takes no part"))
                    .site(fetching, origin.point, "gets an undefined value")
                    .help(format!("let all {WARP} lanes run the shuffle, with a neutral value where they have none, or leave out what comes from absent lanes"))
            } else {
                Draft::new(format!("a read of {}, which nothing has written", machine.describe_address(source)))
                    .about(source)
                    .site(fetching, origin.point, machine.describe_access(origin.point))
                    .help("write it first, or keep the read to the part that is written: neither shared memory nor a new buffer starts as zeros")
            };
            action.into_iter().fold(draft, |draft, action| draft.site(using, point, action))
        })
    }
}
