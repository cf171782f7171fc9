//! Scans and reductions.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use warpwise::{
    ArgReduce, Axis, AxisOperator, AxisReduce, AxisScan, Element, FloatOrder, Reduce, Scan,
    SegmentedOperator, SegmentedReduce, SegmentedScan,
};

use crate::array::Array;
use crate::dtype::{DType, with_type};
use crate::error::{Result, require};
use crate::moves::{as_indices, cast, dense};

/// Along an axis, a line of up to this length needs no scratch.
const SHORT_LINE_LEN: usize = 1 << 12;

/// Such a line takes the plan of a whole array, which is faster.
fn is_one_long_line(axis: Axis) -> bool {
    axis.lines() == 1 && axis.line_len() > SHORT_LINE_LEN
}

/// How items are combined into results of some type.
#[derive(Clone, Copy)]
pub struct Fold {
    /// What the items are converted to first.
    pub input: DType,
    pub operator: Operator,
}

#[derive(Clone, Copy)]
pub enum Operator {
    Sum,
    WideningSum,
    Min,
    Max,
}

impl Fold {
    pub fn new(items: DType, operator: &str, dtype: DType) -> Result<Self> {
        let widens =
            matches!(dtype, DType::I64 | DType::U64) && !items.is_float() && items.bytes() < 8;
        let (input, operator) = match (operator, dtype) {
            ("sum", _) if widens => (items, Operator::WideningSum),
            ("max", _) | ("sum", DType::Bool) => (dtype, Operator::Max),
            ("min", _) => (dtype, Operator::Min),
            ("sum", _) => (dtype, Operator::Sum),
            _ => {
                let message = format!("op must be 'sum', 'min' or 'max', not '{operator}'");
                return Err(PyValueError::new_err(message).into());
            }
        };
        Ok(Self { input, operator })
    }
}

/// Evaluates `$body` with the type of a [`Fold`]'s items, and its operator.
macro_rules! with_operator {
    ($fold:expr, |$item:ident, $operator:ident| $body:expr) => {{
        use $crate::fold::Operator;
        let fold = $fold;
        match fold.operator {
            Operator::WideningSum => with_type!(
                fold.input, $item in [Bool | U8: u8, U16: u16, U32: u32, I8: i8, I16: i16, I32: i32]
                => with_operator!($operator = WideningSum, $body), else unreachable!()
            ),
            Operator::Sum => with_type!(fold.input, $item => with_operator!($operator = Sum, $body)),
            Operator::Min => with_type!(fold.input, $item => with_operator!($operator = Min, $body)),
            Operator::Max => with_type!(fold.input, $item => with_operator!($operator = Max, $body)),
        }
    }};
    ($operator:ident = $chosen:ident, $body:expr) => {{
        let $operator = warpwise::$chosen;
        $body
    }};
}
pub(crate) use with_operator;

/// How the items are combined as `dtype`, those items, and a new array of this `shape` for the results.
fn operands(
    py: Python<'_>,
    (array, operator, dtype): (&Array, &str, DType),
    shape: &[usize],
) -> Result<(Fold, [Array; 2])> {
    let fold = Fold::new(array.dtype, operator, dtype)?;
    Ok((fold, [cast(py, array, fold.input)?, array.beside(py, shape, dtype)?]))
}

#[pyfunction]
pub fn scan(
    py: Python<'_>,
    array: &Array,
    operator: &str,
    dtype: DType,
    axis: usize,
) -> Result<Array> {
    let (fold, [input, output]) = operands(py, (array, operator, dtype), &array.shape)?;
    with_operator!(fold, |T, operator| scan_along::<T, _>(py, operator, [&input, &output], axis))?;
    Ok(output)
}

fn scan_along<T: Element, O: AxisOperator<T>>(
    py: Python<'_>,
    operator: O,
    [input, output]: [&Array; 2],
    axis: usize,
) -> Result<()> {
    let (device, axis, len) = (input.device(), input.axis(axis)?, input.size());
    if is_one_long_line(axis) {
        return input.with_scratch(py, Scan::<T, O>::scratch_bytes(device, len)?, |scratch| {
            Scan::new_in(scratch, operator, len)?.inclusive(input.items()?, output.items_mut()?)
        });
    }
    input.with_scratch(py, AxisScan::<T, O>::scratch_bytes(device, axis)?, |scratch| {
        AxisScan::new_in(scratch, operator, axis)?.inclusive(input.items()?, output.items_mut()?)
    })
}

#[pyfunction]
pub fn reduce(
    py: Python<'_>,
    array: &Array,
    operator: &str,
    dtype: DType,
    axis: usize,
    shape: Vec<usize>,
) -> Result<Array> {
    let (fold, [input, output]) = operands(py, (array, operator, dtype), &shape)?;
    with_operator!(fold, |T, operator| reduce_along::<T, _>(
        py,
        operator,
        [&input, &output],
        axis
    ))?;
    Ok(output)
}

fn reduce_along<T: Element, O: AxisOperator<T>>(
    py: Python<'_>,
    operator: O,
    [input, output]: [&Array; 2],
    axis: usize,
) -> Result<()> {
    let (device, axis, len) = (input.device(), input.axis(axis)?, input.size());
    if is_one_long_line(axis) {
        return input.with_scratch(py, Reduce::<T, O>::scratch_bytes(device, len)?, |scratch| {
            Reduce::new_in(scratch, operator, len)?.run_into(input.items()?, output.items_mut()?)
        });
    }
    input.with_scratch(py, AxisReduce::<T, O>::scratch_bytes(device, axis)?, |scratch| {
        AxisReduce::new_in(scratch, operator, axis)?.run(input.items()?, output.items_mut()?)
    })
}

#[pyfunction]
pub fn arg_reduce(
    py: Python<'_>,
    array: &Array,
    largest: bool,
    axis: usize,
    shape: Vec<usize>,
) -> Result<Array> {
    let (keys, axis) = (dense(py, array)?, array.axis(axis)?);
    let indices = keys.beside(py, &shape, DType::I64)?;
    with_type!(keys.dtype, K => {
        keys.with_scratch(py, ArgReduce::<K, u64>::scratch_bytes(keys.device(), axis)?, |scratch| {
            let mut plan = ArgReduce::<K, u64>::new_in(scratch, axis)?;
            plan.set_float_order(FloatOrder::Values);
            match largest {
                true => plan.argmax(keys.items()?, indices.items_mut()?),
                false => plan.argmin(keys.items()?, indices.items_mut()?),
            }
        })?
    });
    Ok(indices)
}

/// What a job on segments makes of each.
enum Results {
    Inclusive,
    Exclusive,
    Total,
}

struct OnSegments {
    offsets: Array,
    check: bool,
    results: Results,
}

impl OnSegments {
    fn new((offsets, check): (PyRef<'_, Array>, bool), results: Results) -> Result<Self> {
        require(offsets.size() > 0, "there are no offsets")?;
        Ok(Self { offsets: as_indices(offsets.py(), &offsets)?, check, results })
    }

    fn run(self, py: Python<'_>, job: (&Array, &str, DType), shape: &[usize]) -> Result<Array> {
        let (fold, [input, output]) = operands(py, job, shape)?;
        with_operator!(fold, |T, operator| self.queue::<T, _>(py, operator, [&input, &output]))?;
        Ok(output)
    }

    fn queue<T: Element, O: SegmentedOperator<T>>(
        self,
        py: Python<'_>,
        operator: O,
        [input, output]: [&Array; 2],
    ) -> Result<()> {
        let (device, len, segments) = (input.device(), input.size(), self.offsets.size() - 1);
        let (items, offsets, results) =
            (input.items()?, self.offsets.items::<u64>()?, || output.items_mut());
        if let Results::Total = self.results {
            let bytes = SegmentedReduce::<T, O>::scratch_bytes(device, len, segments)?;
            return input.with_scratch(py, bytes, |scratch| {
                let mut plan = SegmentedReduce::new_in(scratch, operator, len, segments)?;
                plan.defer_checks(!self.check);
                plan.run(items, offsets, results()?)
            });
        }
        input.with_scratch(
            py,
            SegmentedScan::<T, O>::scratch_bytes(device, len, segments)?,
            |scratch| {
                let mut plan = SegmentedScan::new_in(scratch, operator, len, segments)?;
                plan.defer_checks(!self.check);
                match self.results {
                    Results::Exclusive => plan.exclusive(items, offsets, results()?),
                    _ => plan.inclusive(items, offsets, results()?),
                }
            },
        )
    }
}

#[pyfunction]
pub fn segment_scan(
    py: Python<'_>,
    array: &Array,
    operator: &str,
    dtype: DType,
    offsets: (PyRef<'_, Array>, bool),
    exclusive: bool,
) -> Result<Array> {
    let job =
        OnSegments::new(offsets, if exclusive { Results::Exclusive } else { Results::Inclusive })?;
    job.run(py, (array, operator, dtype), &array.shape)
}

#[pyfunction]
pub fn segment_reduce(
    py: Python<'_>,
    array: &Array,
    operator: &str,
    dtype: DType,
    offsets: (PyRef<'_, Array>, bool),
) -> Result<Array> {
    let job = OnSegments::new(offsets, Results::Total)?;
    let segments = job.offsets.size() - 1;
    job.run(py, (array, operator, dtype), &[segments])
}
