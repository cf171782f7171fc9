//! Warning of a sum that does not fit 64 bits.

use crate::job::Op;
use crate::message::tell;
use crate::values::Values;

/// Which running sums a command prints.
#[derive(Clone, Copy)]
pub enum Sums {
    All,
    AllButLast,
    Last,
}

/// The values are lines of `len` items that lie `inner` apart.
pub fn warn(op: Op, values: &Values, lines: [usize; 2], shown: Sums) {
    let wrapped = match (op, values) {
        (Op::Sum, Values::U64(items)) => any_line_wraps(items, lines, shown),
        (Op::Sum, Values::I64(items)) => any_line_wraps(items, lines, shown),
        _ => false,
    };
    if wrapped {
        tell(
            "warning: the sum does not fit 64 bits and has wrapped; --dtype f64 would round it instead",
        );
    }
}

fn any_line_wraps<T: Copy + Into<i128> + TryFrom<i128>>(
    items: &[T],
    [len, inner]: [usize; 2],
    shown: Sums,
) -> bool {
    let overflows = |&sum: &i128| T::try_from(sum).is_err();
    let is_shown = |row: usize| match shown {
        Sums::All => true,
        Sums::AllButLast => row + 1 < len,
        Sums::Last => row + 1 == len,
    };
    let mut sums = vec![0; inner.min(items.len())];
    items.chunks((len * inner).max(1)).any(|matrix| {
        sums.fill(0);
        matrix.chunks(inner).enumerate().any(|(row, items)| {
            sums.iter_mut().zip(items).for_each(|(sum, &item)| *sum += item.into());
            is_shown(row) && sums.iter().any(overflows)
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(items: &[i64], lines: [usize; 2]) -> [bool; 3] {
        [Sums::All, Sums::AllButLast, Sums::Last].map(|shown| any_line_wraps(items, lines, shown))
    }

    #[test]
    fn only_a_printed_sum_counts_as_wrapped() {
        assert_eq!(check(&[], [0, 1]), [false, false, false]);
        assert_eq!(check(&[i64::MAX, 0], [2, 1]), [false, false, false]);
        assert_eq!(check(&[i64::MAX, 1], [2, 1]), [true, false, true]);
        assert_eq!(check(&[i64::MIN, -1, 1], [3, 1]), [true, true, false]);
        assert!(any_line_wraps(&[u64::MAX, 1], [2, 1], Sums::Last));
    }

    #[test]
    fn each_line_has_its_own_sum() {
        let items = [i64::MAX, 0, 1, 0];
        assert_eq!([check(&items, [2, 1])[0], check(&items, [2, 2])[0]], [false, true]);
    }
}
