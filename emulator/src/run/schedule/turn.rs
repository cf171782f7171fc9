//! Running a block for a while.

use rand::RngExt;
use rand::seq::SliceRandom;
use smallvec::SmallVec;

use super::slice;
use super::stuck;
use crate::error::Result;
use crate::run::execute::barrier;
use crate::run::execute::context::Context;
use crate::run::execute::step::Step;
use crate::run::state::block::Block;

/// The most times that each warp runs in one turn of its block.
const PASSES: u32 = 6;

pub fn run(context: &mut Context<'_>, block: &mut Block) -> Result<()> {
    let mut order: SmallVec<[usize; 32]> = (0..block.warps.len()).collect();
    for _ in 0..context.machine.device.random.random_range(1..=PASSES) {
        order.shuffle(&mut context.machine.device.random);
        let mut has_worked = false;
        for &index in &order {
            if block.warps[index].ready() == 0 {
                continue;
            }
            let has_spun = slice::run(&mut Step::new(context, block, index))?;
            if has_spun {
                block.spun_at = context.machine.clock;
            }
            has_worked |= !has_spun;
            barrier::settle(context, block, index)?;
        }
        if !has_worked {
            break;
        }
    }
    if !block.is_done() && block.warps.iter().all(|warp| warp.ready() == 0) {
        return Err(stuck::blocked(context, block));
    }
    Ok(())
}
