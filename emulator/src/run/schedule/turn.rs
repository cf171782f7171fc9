//! Running the blocks of a cluster for a while.

use rand::RngExt;
use rand::seq::SliceRandom;
use smallvec::SmallVec;

use super::blocked;
use super::slice;
use crate::error::Result;
use crate::run::check::event::BlockEvent;
use crate::run::execute::context::Context;
use crate::run::execute::step::Step;
use crate::run::execute::{barrier, cluster, warpgroup};
use crate::run::state::cluster::Cluster;
use crate::run::state::warp::State;

/// The most times that each warp runs in one turn of its block.
const PASSES: u32 = 6;

/// Gives each block of a cluster a turn.
pub fn run(context: &mut Context<'_>, cluster: &mut Cluster) -> Result<()> {
    let mut ranks: SmallVec<[usize; 16]> = (0..cluster.blocks.len()).collect();
    ranks.shuffle(&mut context.machine.device.random);
    for rank in ranks {
        if cluster.shared[rank].is_gone {
            continue;
        }
        run_block(context, cluster, rank)?;
        let block = &cluster.blocks[rank];
        if block.is_done() {
            cluster.shared[rank].is_gone = true;
            context.notify(block, BlockEvent::Ended)?;
        } else if block.warps.iter().all(|it| it.ready() | it.lanes_in(State::AtCluster) == 0) {
            return Err(blocked::block(context, block));
        }
    }
    if context.machine.program.has_cluster_barrier
        && !cluster.is_done()
        && cluster.warps().all(|warp| warp.ready() == 0)
    {
        return Err(blocked::cluster(context, cluster));
    }
    Ok(())
}

fn run_block(context: &mut Context<'_>, cluster: &mut Cluster, rank: usize) -> Result<()> {
    let program = context.machine.program;
    let mut order: SmallVec<[usize; 32]> = (0..cluster.blocks[rank].warps.len()).collect();
    for _ in 0..context.machine.device.random.random_range(1..=PASSES) {
        order.shuffle(&mut context.machine.device.random);
        let mut has_worked = false;
        for &index in &order {
            if cluster.blocks[rank].warps[index].ready() == 0 {
                continue;
            }
            let has_spun = slice::run(&mut Step::new(context, cluster, rank, index))?;
            let block = &mut cluster.blocks[rank];
            if has_spun {
                block.spun_at = context.machine.clock;
            }
            has_worked |= !has_spun;
            barrier::settle(context, block, index)?;
            if program.has_warpgroups {
                warpgroup::settle(context, block, index)?;
            }
            if program.has_cluster_barrier {
                cluster::settle(context, cluster)?;
            }
        }
        if !has_worked {
            break;
        }
    }
    Ok(())
}
