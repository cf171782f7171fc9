//! Vector clocks that put off their work.
//!
//! A join or a raise only notes its operands. Most questions are about the last few of those, as
//! when a lock's holder asks after the one before. Any other has the clock worked out, once.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use smallvec::{SmallVec, smallvec};

use super::tree::{Key, Time, Tree};

/// How many steps back a question is followed before the clock is worked out.
const RECENT_STEPS: u32 = 10;
/// With this many steps in memory, no more are put off.
const MOST_STEPS: usize = 1 << 20;

/// For each key, the time up to which its accesses are known to have happened.
#[derive(Clone, Default)]
pub struct Clock(Option<Rc<Step>>);

struct Step(RefCell<Form>);

enum Form {
    Known(Tree),
    /// The newer comes first.
    Join([Clock; 2]),
    Raise([Clock; 1], Key, Time),
}

thread_local! {
    /// The steps in memory, and all that were ever made.
    static STEPS: Cell<usize> = const { Cell::new(0) };
    static STEPS_MADE: Cell<u64> = const { Cell::new(0) };
}

impl Form {
    fn operands(&self) -> &[Clock] {
        match self {
            Self::Known(_) => &[],
            Self::Join(clocks) => clocks,
            Self::Raise(clocks, ..) => clocks,
        }
    }
}

impl Clock {
    /// What all clocks of this CPU thread take.
    pub fn bytes_in_use() -> usize {
        Tree::bytes_in_use() + STEPS.get() * (size_of::<Step>() + 3 * size_of::<usize>())
    }

    /// The joins and raises of all clocks of this CPU thread so far.
    pub fn steps_made() -> u64 {
        STEPS_MADE.get()
    }

    fn new(form: Form) -> Self {
        STEPS_MADE.set(STEPS_MADE.get() + 1);
        STEPS.set(STEPS.get() + 1);
        let clock = Self(Some(Rc::new(Step(RefCell::new(form)))));
        if STEPS.get() > MOST_STEPS {
            clock.tree();
        }
        clock
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    #[inline]
    fn is(&self, other: &Self) -> bool {
        self.0.as_ref().map(Rc::as_ptr) == other.0.as_ref().map(Rc::as_ptr)
    }

    /// Whether it is `other`, or was made straight from that.
    #[inline]
    fn extends(&self, other: &Self) -> bool {
        let Some(step) = &self.0 else { return other.is_empty() };
        other.is_empty()
            || self.is(other)
            || step.0.borrow().operands().iter().any(|it| it.is(other))
    }

    #[inline]
    pub fn join(&mut self, other: &Self) {
        if self.extends(other) {
            return;
        }
        *self = match other.extends(self) {
            true => other.clone(),
            false => Self::new(Form::Join([other.clone(), std::mem::take(self)])),
        };
    }

    #[inline]
    pub fn raise(&mut self, key: Key, time: Time) {
        if time > 0 {
            *self = Self::new(Form::Raise([std::mem::take(self)], key, time));
        }
    }

    /// See [`Tree::regrouped`].
    pub fn regrouped(&self, target: impl Fn(usize) -> Option<usize>) -> Self {
        if self.is_empty() {
            Self::default()
        } else {
            Self::new(Form::Known(self.tree().regrouped(target)))
        }
    }

    /// Whether any of the clocks has reached `time` at any of the keys.
    #[inline]
    pub fn cover(clocks: &[&Self], keys: &[Key], time: Time) -> bool {
        let mut open = SmallVec::<[&Self; 3]>::new();
        for clock in clocks.iter().filter(|clock| !clock.is_empty()) {
            match clock.shows(keys, time, &mut { RECENT_STEPS }) {
                Some(true) => return true,
                Some(false) => {}
                None => open.push(clock),
            }
        }
        open.iter()
            .map(|clock| clock.tree())
            .any(|tree| keys.iter().any(|&key| tree.get(key) >= time))
    }

    /// `None` if so many steps do not tell.
    fn shows(&self, keys: &[Key], time: Time, steps: &mut u32) -> Option<bool> {
        let Some(step) = &self.0 else { return Some(false) };
        *steps = steps.checked_sub(1)?;
        match &*step.0.borrow() {
            Form::Known(tree) => Some(keys.iter().any(|&key| tree.get(key) >= time)),
            Form::Raise(_, key, raised) if *raised >= time && keys.contains(key) => Some(true),
            Form::Raise([earlier], ..) => earlier.shows(keys, time, steps),
            Form::Join([newer, older]) => {
                Some(newer.shows(keys, time, steps)? || older.shows(keys, time, steps)?)
            }
        }
    }

    fn known(&self) -> Option<Tree> {
        let Some(step) = &self.0 else { return Some(Tree::default()) };
        if let Form::Known(tree) = &*step.0.borrow() { Some(tree.clone()) } else { None }
    }

    /// Works out each step that leads to the clock. They may be too many for recursion.
    fn tree(&self) -> Tree {
        let mut open: SmallVec<[Rc<Step>; 8]> = self.0.iter().cloned().collect();
        while let Some(step) = open.pop() {
            let unknown =
                step.0.borrow().operands().iter().find(|it| it.known().is_none()).cloned();
            if let Some(Self(Some(operand))) = unknown {
                open.extend([step, operand]);
                continue;
            }
            let of = |clock: Self| clock.known().expect("it has been worked out");
            let tree = match step.0.replace(Form::Known(Tree::default())) {
                Form::Known(tree) => tree,
                Form::Join([newer, older]) => of(newer).joined(&of(older)),
                Form::Raise([earlier], key, time) => {
                    let mut tree = of(earlier);
                    tree.raise(key, time);
                    tree
                }
            };
            step.0.replace(Form::Known(tree));
        }
        self.known().expect("it has been worked out")
    }
}

impl Step {
    /// Moves out the operands that nothing else holds.
    fn release(&mut self, orphans: &mut SmallVec<[Self; 4]>) {
        let operands: &mut [Clock] = match self.0.get_mut() {
            Form::Known(_) => return,
            Form::Join(clocks) => clocks,
            Form::Raise(clocks, ..) => clocks,
        };
        orphans.extend(operands.iter_mut().filter_map(|clock| Rc::into_inner(clock.0.take()?)));
    }
}

/// A long chain would overflow the stack of the usual drop.
impl Drop for Step {
    fn drop(&mut self) {
        STEPS.set(STEPS.get() - 1);
        if self.0.get_mut().operands().iter().all(Clock::is_empty) {
            return;
        }
        let mut orphans = smallvec![];
        self.release(&mut orphans);
        while let Some(mut orphan) = orphans.pop() {
            orphan.release(&mut orphans);
        }
    }
}

/// Remembers its last join, so that the lanes of a warp which make the same one share its result.
#[derive(Default)]
pub struct Joiner([Clock; 3]);

impl Joiner {
    #[inline]
    pub fn join(&mut self, target: &mut Clock, other: &Clock) {
        let [a, b, result] = &mut self.0;
        if target.is_empty() || other.is_empty() {
            target.join(other);
        } else if a.is(target) && b.is(other) {
            *target = result.clone();
        } else {
            (*a, *b) = (target.clone(), other.clone());
            target.join(other);
            *result = target.clone();
        }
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
            for step in 1..4000 {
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
                // Seldom, so that steps pile up.
                for (index, &time) in dense.iter().enumerate().filter(|_| step % 23 == 0) {
                    let covers = |time| Clock::cover(&[clock], &[key(index)], time);
                    assert!((time == 0 || covers(time)) && !covers(time + 1));
                }
            }
        }
        assert_eq!(Clock::bytes_in_use(), 0);
    }

    #[test]
    fn a_long_chain_takes_no_stack() {
        let key = |index| Key { index, height: 4 };
        for is_asked in [false, true] {
            let mut clock = Clock::default();
            (0..200_000).for_each(|index| clock.raise(key(index), 1));
            assert!(Clock::cover(&[&clock], &[key(if is_asked { 0 } else { 199_999 })], 1));
        }
        assert_eq!(Clock::bytes_in_use(), 0);
    }
}
