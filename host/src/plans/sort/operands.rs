//! Checking the keys and the values of any sort.

use warpwise_kernels::__private::lines::Lines;
use warpwise_kernels::__private::sort::Items;
use warpwise_kernels::__private::{Global, Indices};

use crate::error::Result;
use crate::kernels::Element;
use crate::memory::{Extent, Operand, Span};
use crate::plans::order::{Order, Ranking};
use crate::plans::ties::{Sorted, Ties};
use crate::plans::workspace::Workspace;

/// What a call is given. With no input of values, they are the keys' indices.
pub struct Spans<'a, K, V> {
    keys: Span<'a, K>,
    values: Option<Span<'a, V>>,
    sorted_keys: Option<Span<'a, K>>,
    sorted_values: Option<Span<'a, V>>,
    /// What errors call the four.
    names: [&'static str; 4],
}

/// The same, checked.
pub struct Operands {
    pub len: usize,
    /// The input and the output.
    pub items: [Items; 2],
    keys: Extent,
    outputs: [Option<Extent>; 2],
}

impl<'a, K> Spans<'a, K, ()> {
    pub fn keys(keys: Span<'a, K>, sorted: Span<'a, K>) -> Self {
        let names = ["the input", "", "the output", ""];
        Self { keys, values: None, sorted_keys: Some(sorted), sorted_values: None, names }
    }
}

impl<'a, K, V> Spans<'a, K, V> {
    /// Each is the input and then the output.
    pub fn pairs(keys: [Span<'a, K>; 2], values: [Span<'a, V>; 2]) -> Self {
        let names = ["the key input", "the value input", "the key output", "the value output"];
        let [values, sorted_values] = values.map(Some);
        Self { keys: keys[0], values, sorted_keys: Some(keys[1]), sorted_values, names }
    }

    pub fn indices(
        keys: Span<'a, K>,
        sorted_keys: Option<Span<'a, K>>,
        indices: Span<'a, V>,
    ) -> Self {
        let names = ["the key input", "", "the key output", "the index output"];
        Self { keys, values: None, sorted_keys, sorted_values: Some(indices), names }
    }

    /// Checks that all have `len` items, or else as many as the keys, and that an output meets only
    /// its own input.
    pub fn admit(self, workspace: &Workspace, len: Option<usize>) -> Result<Operands> {
        let (len, names) = (len.unwrap_or(self.keys.len), self.names);
        let key = |name, span| {
            Ok(workspace
                .optional(name, span, len)?
                .map(|it: Operand<'_, K>| (it.extent, it.untyped())))
        };
        let value = |name, span| {
            Ok(workspace
                .optional(name, span, len)?
                .map(|it: Operand<'_, V>| (it.extent, it.untyped())))
        };
        let all: [Result<_>; 4] = [
            key(names[0], Some(self.keys)),
            value(names[1], self.values),
            key(names[2], self.sorted_keys),
            value(names[3], self.sorted_values),
        ];
        let [keys, values, sorted_keys, sorted_values] = all;
        let all = [keys?, values?, sorted_keys?, sorted_values?];
        let extents = all.map(|operand| operand.map(|(extent, _)| extent));
        for [first, second] in [[0, 2], [1, 3], [0, 3], [1, 2], [2, 3]] {
            match extents[first].zip(extents[second]) {
                Some((input, output)) if second == first + 2 => {
                    input.check_apart_or_same(output)?
                }
                Some((one, other)) => one.check_apart(other)?,
                None => {}
            }
        }
        let [keys, values, sorted_keys, sorted_values] =
            all.map(|operand| operand.map_or(Global::NULL, |it| it.1));
        let items = [Items { keys, values }, Items { keys: sorted_keys, values: sorted_values }];
        let keys = Extent::of(names[0], self.keys);
        Ok(Operands { len, items, keys, outputs: [extents[2], extents[3]] })
    }
}

impl Operands {
    /// Fails if an output overlaps another input of the call.
    pub fn check_apart(&self, input: Extent) -> Result<()> {
        Extent::check_outputs([Some(input)], self.outputs)
    }

    /// Has `sort` queued, and then mends the `ties` of the lines that it returns.
    ///
    /// # Safety
    /// The sort is of these operands, and any values `V` are indices if ties are mended.
    pub unsafe fn queue<K: Element, V>(
        &self,
        workspace: &mut Workspace,
        (ties, order): (&Ties<K>, Order),
        sort: impl FnOnce(&mut Workspace, Ranking) -> Result<Lines>,
    ) -> Result<()> {
        if ties.are_mended() {
            self.check_apart(self.keys)?;
        }
        let order = ties.ranking(order);
        let (lines, [input, output]) = (sort(workspace, order)?, self.items);
        let indices = Indices { start: output.values, bytes: size_of::<V>() as u64 };
        let sorted =
            Sorted { lines, keys: input.keys, sorted_keys: output.keys, indices, k: 0, order };
        // SAFETY: the outputs are apart from the input, and the caller vouches for the rest.
        unsafe { ties.queue(workspace, sorted) }
    }
}
