//! Shuffles, votes, matches, reductions and warp barriers.

use super::report::Draft;
use super::step::Step;
use super::warp::{JUNK, Path, State};
use crate::error::Result;
use crate::finding::FindingKind;
use crate::lanes::{self, Mask, Row, WARP};
use crate::program::{Collective, Instruction, Operation, Shuffle, Vote};

impl Step<'_, '_> {
    /// Returns whether the lanes met at once, and go on.
    pub fn collective(
        &mut self,
        instruction: &Instruction,
        collective: Collective,
        active: Mask,
    ) -> Result<bool> {
        let masks = self.row(instruction.inputs[0]);
        let mask = masks[lanes::first(active)] as Mask;
        if mask & self.warp.live == active
            && lanes::each(active).all(|lane| masks[lane] as Mask == mask)
        {
            self.meet(collective, &[Path { pc: self.pc, lanes: active, state: State::Meeting }]);
            return Ok(true);
        }
        let outsiders = active & lanes::such_that(|lane| masks[lane] >> lane & 1 == 0);
        for lane in lanes::each(outsiders) {
            let mask = self.row(instruction.inputs[0])[lane] as Mask;
            let (thread, point) = (self.warp.thread_id(lane), self.warp.point(self.pc, lane));
            self.machine.report(FindingKind::WarpMask, &[point], |_| {
                Draft::new(format!("lane {lane} runs a warp operation whose mask, {mask:#010x}, leaves it out"))
                    .site(thread, point, "is not in its own mask")
                    .help("name every lane that runs the operation in the mask, or keep the others out with a branch")
            })?;
        }
        self.warp.park(self.pc + 1, outsiders, State::Ready);
        self.warp.park(self.pc, active & !outsiders, State::Meeting);
        self.hold_meetings();
        Ok(false)
    }

    /// Runs each collective whose live lanes have all come.
    pub fn hold_meetings(&mut self) {
        let mut waiting = self.warp.lanes_in(State::Meeting);
        while waiting != 0 {
            let (collective, mask, came) =
                self.warp.meeting_of(self.program, lanes::first(waiting));
            if came == mask & self.warp.live {
                self.meet(collective, &self.warp.paths_of(came));
                self.warp.resume(came);
            }
            waiting &= !came;
        }
    }

    fn meet(&mut self, collective: Collective, paths: &[Path]) {
        let members = paths.iter().fold(0, |lanes, path| lanes | path.lanes);
        let gather = |operand: usize| {
            let mut row = [0; WARP];
            for path in paths {
                let slot = self.program.code[path.pc as usize].inputs[operand];
                lanes::blend(&mut row, self.row(slot), path.lanes);
            }
            row
        };
        let results = match collective {
            Collective::Synchronize => return self.check_meeting(collective, paths, &[]),
            Collective::Shuffle(shuffle) => {
                let (values, lanes, bounds) = (gather(1), gather(2), gather(3));
                let sources: [_; WARP] = std::array::from_fn(|lane| {
                    source_lane(shuffle, lane, lanes[lane], bounds[lane])
                });
                let read: [_; WARP] = std::array::from_fn(|lane| sources[lane].unwrap_or(lane));
                self.check_meeting(collective, paths, &read);
                let take =
                    |source: usize| if members >> source & 1 != 0 { values[source] } else { JUNK };
                [read.map(take), sources.map(|source| source.is_some().into())]
            }
            _ => {
                let values = gather(1);
                self.check_meeting(collective, paths, &[]);
                combine(collective, &values, members)
            }
        };
        for path in paths {
            for (&output, values) in
                self.program.code[path.pc as usize].outputs.iter().zip(&results)
            {
                self.write(output, values, path.lanes);
            }
        }
    }
}

impl super::warp::Warp {
    /// What a waiting lane waits at, its mask, and the lanes that have come to the same.
    pub fn meeting_of(
        &self,
        program: &crate::program::Program,
        lane: usize,
    ) -> (Collective, Mask, Mask) {
        let at = |path: &Path| {
            let instruction = &program.code[path.pc as usize];
            let Operation::Collective(collective) = instruction.operation else {
                unreachable!("lanes meet only at collectives")
            };
            (collective, self.row(program, instruction.inputs[0]))
        };
        let (collective, masks) = at(&self.path_of(lane));
        let mask = masks[lane] as Mask;
        let came =
            self.paths.iter().filter(|path| path.state == State::Meeting).map(|path| {
                match at(path) {
                    (other, masks) if other == collective => {
                        path.lanes & lanes::such_that(|lane| masks[lane] as Mask == mask)
                    }
                    _ => 0,
                }
            });
        (collective, mask, came.sum())
    }
}

/// The lane that `lane` reads from, or `None` if that is out of range and it keeps its own value.
fn source_lane(shuffle: Shuffle, lane: usize, operand: u64, bounds: u64) -> Option<usize> {
    let [lane, operand, clamp, segment] =
        [lane as u64, operand, bounds, bounds >> 8].map(|value| (value % 32) as i32);
    let (lowest, bound) = (lane & segment, lane & segment | clamp & !segment);
    let source = match shuffle {
        Shuffle::Up => lane - operand,
        Shuffle::Down => lane + operand,
        Shuffle::Butterfly => lane ^ operand,
        Shuffle::Index => lowest | operand & !segment,
    };
    (if shuffle == Shuffle::Up { source >= bound } else { source <= bound })
        .then_some(source as usize)
}

/// The result of a vote, a match or a reduction, and the predicate that may come with it.
fn combine(collective: Collective, values: &Row, members: Mask) -> [Row; 2] {
    let leader = values[lanes::first(members)];
    let (result, flag) = match collective {
        Collective::Vote(vote) => {
            let ayes = lanes::truths(values) & members;
            let result = match vote {
                Vote::All => (ayes == members).into(),
                Vote::Any => (ayes != 0).into(),
                Vote::Uniform => (ayes == 0 || ayes == members).into(),
                Vote::Ballot => ayes.into(),
            };
            (result, false)
        }
        Collective::MatchAny(ty) => {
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
        Collective::MatchAll(ty) => {
            let are_equal =
                lanes::each(members).all(|lane| ty.truncate(values[lane] ^ leader) == 0);
            (if are_equal { members.into() } else { 0 }, are_equal)
        }
        Collective::Reduce(update, ty) => {
            let fold = |total, lane: usize| {
                update.apply(ty, true, [total, values[lane], 0]).unwrap_or(total)
            };
            (lanes::each(members).skip(1).fold(leader, fold), false)
        }
        Collective::Synchronize | Collective::Shuffle(_) => unreachable!("these combine nothing"),
    };
    [[result; WARP], [flag.into(); WARP]]
}
