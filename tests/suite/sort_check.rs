//! Running a sort in any of its forms against a plain stable sort, and learning its route.

use std::ops::Range;

use rand::rngs::SmallRng;
use rand::{RngExt, SeedableRng};
use warpwise::{Argsort, Index, Order, Sort, SortPairs, Stream};
use warpwise_kernels::__private::sort::Route;

use crate::reference::{Item, gather};
use crate::support::{assert_front, assert_same, poisoned, upload};

/// A word that looks random.
pub fn scramble(word: u64) -> u64 {
    SmallRng::seed_from_u64(word).random()
}

pub struct Case<'a, K> {
    stream: &'a Stream,
    keys: Vec<K>,
    pub order: Order,
    pub is_in_place: bool,
    pub bits: Range<u32>,
    /// Overrules the plan's estimate of how many are best.
    pub passes: Option<u32>,
}

macro_rules! plan {
    ($case:expr, $plan:ty) => {{
        let mut plan = <$plan>::new($case.stream, $case.keys.len()).unwrap();
        plan.set_bits($case.bits.clone()).unwrap();
        plan.prefer_passes($case.passes.unwrap_or(0));
        plan
    }};
}

impl<'a, K: Item> Case<'a, K> {
    const WIDTH: u32 = 8 * size_of::<K>() as u32;

    pub fn new(stream: &'a Stream, keys: Vec<K>) -> Self {
        let (order, bits) = (Order::Ascending, 0..Self::WIDTH);
        Self { stream, keys, order, is_in_place: false, bits, passes: None }
    }

    pub fn keys_alone(&self) -> Route {
        let (mut plan, mut keys) = (plan!(self, Sort<K>), upload(self.stream, &self.keys));
        if self.is_in_place {
            plan.run_in_place(&mut keys, self.order).unwrap();
        } else {
            let input = std::mem::replace(&mut keys, poisoned(self.stream, self.keys.len()));
            plan.run(&input, &mut keys, self.order).unwrap();
            assert_front(&input, &self.keys, "the input");
        }
        assert_front(&keys, &gather(&self.keys, &self.indices()), "the keys");
        plan.route().unwrap()
    }

    pub fn pairs<V: Index + TryFrom<usize>>(&self) -> Route {
        let (stream, len, indices) = (self.stream, self.keys.len(), self.indices());
        // Their order is the opposite of the input's, so a sort that compared them would show.
        let falling: Vec<V> = (0..len).rev().filter_map(|it| it.try_into().ok()).collect();
        let (mut keys, mut values) = (upload(stream, &self.keys), upload(stream, &falling));
        let mut plan = plan!(self, SortPairs<K, V>);
        if self.is_in_place {
            plan.run_in_place(&mut keys, &mut values, self.order).unwrap();
        } else {
            let inputs = (keys, values);
            (keys, values) = (poisoned(stream, len), poisoned(stream, len));
            plan.run(&inputs.0, &inputs.1, &mut keys, &mut values, self.order).unwrap();
        }
        assert_front(&keys, &gather(&self.keys, &indices), "the keys");
        assert_front(&values, &gather(&falling, &indices), "the values");
        plan.route().unwrap()
    }

    pub fn argsort(&self) -> Route {
        let (mut plan, keys) = (plan!(self, Argsort<K, u32>), upload(self.stream, &self.keys));
        let mut found = poisoned(self.stream, self.keys.len());
        plan.run(&keys, &mut found, self.order).unwrap();
        let found: Vec<usize> = found.to_vec().unwrap().into_iter().map(|it| it as usize).collect();
        assert_same(&found, &self.indices(), "the indices");
        assert_front(&keys, &self.keys, "the input");
        plan.route().unwrap()
    }

    fn indices(&self) -> Vec<usize> {
        let mut indices: Vec<usize> = (0..self.keys.len()).collect();
        indices.sort_by_cached_key(|&index| match self.order {
            Order::Ascending => self.rank(self.keys[index]),
            Order::Descending => -self.rank(self.keys[index]),
        });
        indices
    }

    /// A number that rises with the key, by the manual's rules.
    fn rank(&self, key: K) -> i128 {
        let bits =
            bytemuck::bytes_of(&key).iter().rfold(0, |high, &byte| high << 8 | i128::from(byte));
        let (name, sign) = (std::any::type_name::<K>(), 1 << (Self::WIDTH - 1));
        let is_negative_float = name.starts_with('f') && bits >= sign;
        let rising = match name.starts_with('u') {
            true => bits,
            false if is_negative_float => 2 * sign - 1 - bits,
            false => bits ^ sign,
        };
        if self.bits.len() < Self::WIDTH as usize {
            return rising >> self.bits.start & ((1 << self.bits.len()) - 1);
        }
        if is_negative_float && key.is_nan() { rising + 2 * sign } else { rising }
    }
}
