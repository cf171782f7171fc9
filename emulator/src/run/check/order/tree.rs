//! Vectors of times that share their parts.
//!
//! The nodes of a tree never change while two trees hold them. So a copy is a pointer,
//! and a join visits only the nodes in which two trees differ.

use std::cell::Cell;
use std::rc::Rc;

/// A moment in the life of one block. 0 is before its start.
pub type Time = u32;

const DIGIT_BITS: u32 = 4;
const FANOUT: usize = 1 << DIGIT_BITS;

/// The place of a block, a warp or a thread in the clocks of a launch.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Key {
    pub index: usize,
    /// The levels above the leaves. It is the same for all keys that meet in a tree.
    pub height: u32,
}

impl Key {
    pub fn height_for(keys: usize) -> u32 {
        keys.max(1).ilog2() / DIGIT_BITS
    }

    /// The same place under another child of the root.
    pub fn under(self, child: usize) -> Self {
        Self { index: self.index + (child << (self.height * DIGIT_BITS)), ..self }
    }

    fn digit(self, level: u32) -> usize {
        (self.index >> (level * DIGIT_BITS)) % FANOUT
    }
}

/// For each key, the time up to which its accesses are known to have happened.
#[derive(Clone, Default)]
pub struct Tree(Option<Rc<(Node, Counted)>>);

#[derive(Clone)]
enum Node {
    Leaf([Time; FANOUT]),
    Inner([Tree; FANOUT]),
}

impl Tree {
    /// What all trees of this CPU thread take.
    pub fn bytes_in_use() -> usize {
        NODES.get() * (size_of::<Node>() + 3 * size_of::<usize>())
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    pub fn get(&self, key: Key) -> Time {
        let (mut tree, mut level) = (self, key.height);
        loop {
            match tree.node() {
                None => return 0,
                Some(Node::Leaf(times)) => return times[key.digit(0)],
                Some(Node::Inner(parts)) => (tree, level) = (&parts[key.digit(level)], level - 1),
            }
        }
    }

    pub fn raise(&mut self, key: Key, time: Time) {
        if self.get(key) >= time {
            return;
        }
        let mut tree = self;
        for level in (0..=key.height).rev() {
            let node = tree.0.get_or_insert_with(|| {
                let node = if level == 0 {
                    Node::Leaf([0; FANOUT])
                } else {
                    Node::Inner(Default::default())
                };
                Rc::new((node, Counted::new()))
            });
            match &mut Rc::make_mut(node).0 {
                Node::Leaf(times) => return times[key.digit(0)] = time,
                Node::Inner(parts) => tree = &mut parts[key.digit(level)],
            }
        }
    }

    /// Moves what is under each child of the root to the child that `target` gives, or drops it.
    pub fn regrouped(&self, target: impl Fn(usize) -> Option<usize>) -> Self {
        let Some(Node::Inner(parts)) = self.node() else { return Self::default() };
        let mut moved: [Self; FANOUT] = Default::default();
        for (child, part) in parts.iter().enumerate().filter(|(_, part)| !part.is_empty()) {
            target(child).into_iter().for_each(|to| moved[to] = moved[to].joined(part));
        }
        Self(Some(Rc::new((Node::Inner(moved), Counted::new()))))
    }

    fn node(&self) -> Option<&Node> {
        self.0.as_deref().map(|(node, _)| node)
    }

    #[inline]
    fn address(&self) -> usize {
        self.0.as_ref().map_or(0, |node| Rc::as_ptr(node).addr())
    }

    pub fn joined(&self, other: &Self) -> Self {
        // Of two equal nodes the same one always stays, so that trees come to share more.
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
            _ => unreachable!("the trees of a launch have one height"),
        };
        match [low, high].into_iter().find(|tree| tree.is(&node)) {
            Some(tree) => tree.clone(),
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
