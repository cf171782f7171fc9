//! Barriers, and the collectives of a warp.

use super::decoder::Decoder;
use super::form::Form;
use crate::alu::atomic::AtomicOp;
use crate::alu::collective::{Aggregate, Shuffle, Vote};
use crate::asynchronous::Asynchronous;
use crate::error::Result;
use crate::instruction::{
    Aligned, Barrier, BarrierKind, Collective, Dependency, Operation, Slots, Value,
};
use crate::types::Type;

const U32: Type = Type::U32;

impl<'a> Decoder<'_, 'a> {
    /// `bar` and `barrier`
    pub fn barrier(&mut self, form: &mut Form<'_, 'a>) -> Result<()> {
        if form.flag("warp") && form.flag("sync") {
            let mask = self.sources(form.exactly::<1>()?, [U32])?;
            self.emit(Operation::Collective(Collective::Sync), &mask, &[]);
            return Ok(());
        }
        form.flag("cta");
        let is_aligned = form.flag("aligned") || form.opcode == "bar";
        let (kind, result) = if form.flag("red") {
            let kinds =
                [("popc", BarrierKind::Count), ("and", BarrierKind::All), ("or", BarrierKind::Any)];
            (form.choice(&kinds)?, Some(form.ty(|ty| ty == U32 || ty == Type::PREDICATE)?))
        } else {
            (form.choice(&[("sync", BarrierKind::Sync), ("arrive", BarrierKind::Arrive)])?, None)
        };
        let results = usize::from(result.is_some());
        let fewest = 1 + 2 * results;
        let has_count = kind == BarrierKind::Arrive || form.operands.len() > fewest;
        let operands = form.count(fewest + usize::from(has_count))?;

        let mut inputs = [self.linker.constant(0); 3];
        inputs[0] = self.source(&operands[results], U32)?;
        if has_count {
            inputs[1] = self.source(&operands[results + 1], U32)?;
        }
        let mut outputs = Slots::new();
        if let Some(ty) = result {
            outputs.push(self.target(&operands[0], ty)?);
            inputs[2] = self.source(&operands[operands.len() - 1], Type::PREDICATE)?;
        }
        self.emit(Operation::Barrier(Barrier { kind, is_aligned }), &inputs, &outputs);
        Ok(())
    }

    /// `barrier.cluster`
    pub fn cluster_barrier(&mut self, form: &mut Form<'_, 'a>) -> Result<()> {
        form.flags(&["cluster"])?;
        let half = if form.flag("arrive") {
            let releases = form.option(&[("release", true), ("relaxed", false)]).unwrap_or(true);
            Asynchronous::ClusterArrive { releases }
        } else {
            form.flag("acquire");
            form.choice(&[("wait", ())]).map(|()| Asynchronous::ClusterWait)?
        };
        if form.flag("aligned") {
            self.emit(Operation::Aligned(Aligned::Converge), &[], &[]);
        }
        form.count(0)?;
        self.linker.program.has_cluster_barrier = true;
        self.emit(Operation::Asynchronous(half), &[], &[]);
        Ok(())
    }

    /// `griddepcontrol`
    pub fn dependency(&mut self, form: &mut Form<'_, 'a>) -> Result<()> {
        let dependency =
            form.choice(&[("launch_dependents", Dependency::Trigger), ("wait", Dependency::Wait)])?;
        form.count(0)?;
        self.emit(Operation::Dependency(dependency), &[], &[]);
        Ok(())
    }

    pub fn elect(&mut self, form: &mut Form<'_, 'a>) -> Result<()> {
        form.flags(&["sync"])?;
        let [results, mask] = form.exactly()?;
        let outputs = self.targets(results, U32)?;
        let inputs = [self.source(mask, U32)?, self.linker.constant(0)];
        self.emit(
            Operation::Collective(Collective::Aggregate(Aggregate::Elect)),
            &inputs,
            &outputs,
        );
        Ok(())
    }

    /// `shfl`, `vote`, `match`, `redux` and `activemask`
    pub fn collective(&mut self, form: &mut Form<'_, 'a>) -> Result<()> {
        let ty = form.ty(|ty| ty.is_integer() && ty.bits >= 32 || ty == Type::PREDICATE)?;
        if form.opcode == "activemask" {
            let output = self.target(&form.exactly::<1>()?[0], U32)?;
            self.emit(Operation::Value(Value::ActiveMask), &[], &[output]);
            return Ok(());
        }
        // The forms without a mask ended with lockstep execution, at sm_70.
        form.choice(&[("sync", ())])?;
        let (collective, result, sources): (_, _, &[Type]) = match form.opcode {
            "shfl" => {
                let shuffle = form.choice(&[
                    ("up", Shuffle::Up),
                    ("down", Shuffle::Down),
                    ("bfly", Shuffle::Butterfly),
                    ("idx", Shuffle::Index),
                ])?;
                (Collective::Shuffle(shuffle), U32, &[U32; 3])
            }
            "vote" => {
                let vote = form.choice(&[
                    ("all", Vote::All),
                    ("any", Vote::Any),
                    ("uni", Vote::Uniform),
                    ("ballot", Vote::Ballot),
                ])?;
                (Collective::Aggregate(Aggregate::Vote(vote)), ty, &[Type::PREDICATE])
            }
            "match" => {
                let kinds = [("any", Aggregate::MatchAny(ty)), ("all", Aggregate::MatchAll(ty))];
                (Collective::Aggregate(form.choice(&kinds)?), U32, &[ty])
            }
            "redux" => {
                let reduce = Aggregate::Reduce(form.choice(&AtomicOp::NAMED[..6])?, ty);
                (Collective::Aggregate(reduce), U32, &[U32])
            }
            _ => return Err(form.unsupported()),
        };
        let operands = form.count(sources.len() + 2)?;
        let outputs = self.targets(&operands[0], result)?;
        let mut inputs = Slots::from_slice(&[self.source(&operands[sources.len() + 1], U32)?]);
        for (operand, &ty) in operands[1..].iter().zip(sources) {
            inputs.push(self.source(operand, ty)?);
        }
        self.emit(Operation::Collective(collective), &inputs, &outputs);
        Ok(())
    }
}
