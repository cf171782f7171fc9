//! Vector clocks that share their parts.
//!
//! A clock is a tree whose nodes never change while two clocks hold them. So a copy is a pointer,
//! and a join visits only the nodes in which two clocks differ.

use std::cell::Cell;
use std::rc::Rc;

/// A moment in the life of one block. 0 is before its start.
pub type Time = u32;

const DIGIT_BITS: u32 = 4;
const FANOUT: usize = 1 << DIGIT_BITS;

/// The place of a block, a warp or a thread in the clocks of a launch.
#[derive(Clone, Copy)]
pub struct Key {
    pub index: usize,
    /// The levels above the leaves. It is the same for all keys that meet in a clock.
    pub height: u32,
}

impl Key {
    pub fn height_for(keys: usize) -> u32 {
        keys.max(1).ilog2() / DIGIT_BITS
    }

    fn digit(self, level: u32) -> usize {
        (self.index >> (level * DIGIT_BITS)) % FANOUT
    }
}

/// For each key, the time up to which its accesses are known to have happened.
#[derive(Clone, Default)]
pub struct Clock(Option<Rc<(Node, Counted)>>);

#[derive(Clone)]
enum Node {
    Leaf([Time; FANOUT]),
    Inner([Clock; FANOUT]),
}

impl Clock {
    /// What all clocks of this CPU thread take.
    pub fn bytes_in_use() -> usize {
        NODES.get() * (size_of::<Node>() + 3 * size_of::<usize>())
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    pub fn get(&self, key: Key) -> Time {
        let (mut clock, mut level) = (self, key.height);
        loop {
            match clock.node() {
                None => return 0,
                Some(Node::Leaf(times)) => return times[key.digit(0)],
                Some(Node::Inner(parts)) => (clock, level) = (&parts[key.digit(level)], level - 1),
            }
        }
    }

    pub fn raise(&mut self, key: Key, time: Time) {
        if self.get(key) >= time {
            return;
        }
        let mut clock = self;
        for level in (0..=key.height).rev() {
            let node = clock.0.get_or_insert_with(|| {
                let node = if level == 0 {
                    Node::Leaf([0; FANOUT])
                } else {
                    Node::Inner(Default::default())
                };
                Rc::new((node, Counted::new()))
            });
            match &mut Rc::make_mut(node).0 {
                Node::Leaf(times) => return times[key.digit(0)] = time,
                Node::Inner(parts) => clock = &mut parts[key.digit(level)],
            }
        }
    }

    fn node(&self) -> Option<&Node> {
        self.0.as_deref().map(|(node, _)| node)
    }

    #[inline]
    fn address(&self) -> usize {
        self.0.as_ref().map_or(0, |node| Rc::as_ptr(node).addr())
    }

    fn joined(&self, other: &Self) -> Self {
        // Of two equal nodes the same one always stays, so that clocks come to share more.
        let [low, high] =
            if self.address() < other.address() { [self, other] } else { [other, self] };
        let node = match (low.node(), high.node()) {
            _ if low.is_empty() || low.address() == high.address() => return high.clone(),
            (Some(Node::Leaf(a)), Some(Node::Leaf(b))) => {
                Node::Leaf(std::array::from_fn(|at| a[at].max(b[at])))
            }
            (Some(Node::Inner(a)), Some(Node::Inner(b))) => {
                Node::Inner(std::array::from_fn(|at| a[at].joined(&b[at])))
            }
            _ => unreachable!("the clocks of a launch have one height"),
        };
        match [low, high].into_iter().find(|clock| clock.is(&node)) {
            Some(clock) => clock.clone(),
            None => Self(Some(Rc::new((node, Counted::new())))),
        }
    }

    fn is(&self, node: &Node) -> bool {
        match (self.node(), node) {
            (Some(Node::Leaf(a)), Node::Leaf(b)) => a == b,
            (Some(Node::Inner(a)), Node::Inner(b)) => {
                a.iter().zip(b).all(|(a, b)| a.address() == b.address())
            }
            _ => false,
        }
    }
}

/// Joins clocks. It remembers its last few joins, since the lanes of a warp make the same ones.
#[derive(Default)]
pub struct Joiner {
    recent: [[Clock; 3]; 4],
    oldest: usize,
}

impl Joiner {
    #[inline]
    pub fn join(&mut self, target: &mut Clock, other: &Clock) {
        if other.is_empty() || target.address() == other.address() {
            return;
        }
        let is_same = |[a, b, _]: &&[Clock; 3]| {
            a.address() == target.address() && b.address() == other.address()
        };
        if let Some([.., result]) = self.recent.iter().find(is_same) {
            return *target = result.clone();
        }
        let result = target.joined(other);
        self.recent[self.oldest] =
            [std::mem::replace(target, result.clone()), other.clone(), result];
        self.oldest = (self.oldest + 1) % self.recent.len();
    }
}

thread_local!(static NODES: Cell<usize> = const { Cell::new(0) });

/// Counts the node that holds it.
struct Counted(());

impl Counted {
    fn new() -> Self {
        NODES.set(NODES.get() + 1);
        Self(())
    }
}

impl Clone for Counted {
    fn clone(&self) -> Self {
        Self::new()
    }
}

impl Drop for Counted {
    fn drop(&mut self) {
        NODES.set(NODES.get() - 1);
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;
    use crate::run::state::device::Random;

    #[test]
    fn clocks_agree_with_dense_vectors() {
        for keys in [1, 15, 16, 17, 300] {
            let (mut random, mut joiner) = (Random::seed_from_u64(keys as u64), Joiner::default());
            let key = |index| Key { index, height: Key::height_for(keys) };
            let mut clocks = vec![(Clock::default(), vec![0; keys]); 6];
            for step in 1..2000 {
                let (other, times) = clocks[random.random_range(..6_usize)].clone();
                let (clock, dense) = &mut clocks[random.random_range(..6_usize)];
                if random.random() {
                    let (index, time) = (random.random_range(..keys), random.random_range(0..step));
                    clock.raise(key(index), time);
                    dense[index] = dense[index].max(time);
                } else {
                    joiner.join(clock, &other);
                    dense.iter_mut().zip(times).for_each(|(own, time)| *own = time.max(*own));
                }
                for (clock, dense) in &clocks {
                    assert!((0..keys).all(|index| clock.get(key(index)) == dense[index]));
                }
            }
        }
        assert_eq!(Clock::bytes_in_use(), 0);
    }
}
