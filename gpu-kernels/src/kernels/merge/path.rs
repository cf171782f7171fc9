//! The two steps of any merge: a thread finds its start on the merge path, and walks on from there.
//!
//! They are macros so that they take any width of index, and any comparison with no closure.

/// How many of the first `diagonal` items of a merge are of its first input, which is known to lie
/// between two extremes. The last argument tells whether an item of the first goes before one of
/// the second.
macro_rules! merge_path {
    ($diagonal:expr, $extremes:expr, $first:expr, $second:expr) => {
        merge_path!($diagonal, $extremes, $first, $second, |left, right| left <= right)
    };
    (
        $diagonal:expr, $extremes:expr, $first:expr, $second:expr,
        |$left:ident, $right:ident| $is_before:expr
    ) => {{
        let (mut low, mut high) = $extremes;
        while low < high {
            $crate::intrinsics::thread::no_unroll();
            let middle = low + (high - low) / 2;
            let ($left, $right) = ($first(middle), $second($diagonal - 1 - middle));
            (low, high) = if $is_before { (middle + 1, high) } else { (low, middle) };
        }
        low
    }};
}
pub(crate) use merge_path;

/// Merges `len` items of `staged` from the two cursors on, whose lists stop at the `ends`. The item
/// after the last is read too, with the method `read`.
///
/// The comparison tells whether an item of the second list goes before one of the first. The last
/// argument gets each item's place in the run, the item, and whether it was of the second list.
macro_rules! merge_run {
    (
        $staged:ident.$read:ident, $len:expr, $cursors:expr, $ends:expr,
        |$right_item:ident, $left_item:ident| $is_less:expr,
        |$place:ident, $item:ident, $takes_right:ident| $emit:expr
    ) => {{
        let ([mut left, mut right], ends): ([u32; 2], [u32; 2]) = ($cursors, $ends);
        let (mut $left_item, mut $right_item) =
            ($staged.at(left).$read(), $staged.at(right).$read());
        for $place in 0..$len {
            let $takes_right = (right < ends[1]) & ((left >= ends[0]) | $is_less);
            let $item = if $takes_right { $right_item } else { $left_item };
            $emit;
            let after = if $takes_right { right } else { left } + 1;
            let next = $staged.at(after).$read();
            (left, $left_item) = if $takes_right { (left, $left_item) } else { (after, next) };
            (right, $right_item) = if $takes_right { (after, next) } else { (right, $right_item) };
        }
    }};
}
pub(crate) use merge_run;
