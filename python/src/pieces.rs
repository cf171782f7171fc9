//! The library's calls on host data, for the arrays that do not fit the GPU.

use pyo3::buffer::PyBuffer;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use warpwise::__private::{Offload, Ranking, ScanKind};
use warpwise::{Element, FloatOrder, Histogram};

use crate::device::Queue;
use crate::dtype::{DType, with_type};
use crate::error::{Result, require};
use crate::fold::{Fold, with_operator};
use crate::order::order;
use crate::transfer::contents;

/// Items on the host, one after another.
#[pyclass(frozen, module = "warpwise._native")]
pub struct HostLine {
    queue: Py<Queue>,
    bytes: PyBuffer<u8>,
    dtype: DType,
}

/// Results on the host, which NumPy takes over as bytes, with no copy.
#[pyclass(frozen, module = "warpwise._native")]
pub struct HostBytes {
    address: usize,
    len: usize,
    _items: Box<dyn Send + Sync>,
}

impl<T: Element> From<Vec<T>> for HostBytes {
    fn from(mut items: Vec<T>) -> Self {
        let (address, len) = (items.as_mut_ptr().expose_provenance(), size_of_val(&items[..]));
        Self { address, len, _items: Box::new(items) }
    }
}

#[pymethods]
impl HostBytes {
    #[getter]
    fn __array_interface__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let (interface, is_read_only) = (PyDict::new(py), false);
        interface.set_item("version", 3)?;
        interface.set_item("typestr", "|u1")?;
        interface.set_item("shape", (self.len,))?;
        interface.set_item("data", (self.address, is_read_only))?;
        Ok(interface)
    }
}

type Pair = (HostBytes, HostBytes);

fn pair<T: Element>((values, numbers): (Vec<T>, Vec<u64>)) -> Pair {
    (values.into(), numbers.into())
}

#[pymethods]
impl HostLine {
    #[new]
    fn new(queue: Py<Queue>, bytes: PyBuffer<u8>, dtype: DType) -> Self {
        Self { queue, bytes, dtype }
    }

    fn sort(&self, py: Python<'_>, descending: bool, wanted: [bool; 2]) -> Result<Pair> {
        let ranking = Ranking { order: order(descending), floats: FloatOrder::NansLast };
        with_type!(self.dtype, K => self.run(py, |offload, keys: &[K]| {
            let counts = wanted.map(|is_wanted| if is_wanted { keys.len() } else { 0 });
            offload.first_sorted(keys, ranking, counts).map(pair)
        }))
    }

    fn top_k(&self, py: Python<'_>, k: usize, largest: bool) -> Result<Pair> {
        let ranking = Ranking { order: order(largest), floats: FloatOrder::Values };
        with_type!(self.dtype, K => {
            self.run(py, |offload, keys: &[K]| offload.top_k(keys, k, ranking).map(pair))
        })
    }

    #[staticmethod]
    fn folded_as(items: DType, operator: &str, dtype: DType) -> Result<DType> {
        Ok(Fold::new(items, operator, dtype)?.input)
    }

    fn scan(&self, py: Python<'_>, operator: &str, dtype: DType) -> Result<HostBytes> {
        with_operator!(self.fold(operator, dtype)?, |T, operator| {
            self.run(py, |offload, items: &[T]| offload.scan(items, operator, ScanKind::Inclusive))
                .map(Into::into)
        })
    }

    fn reduce(&self, py: Python<'_>, operator: &str, dtype: DType) -> Result<HostBytes> {
        with_operator!(self.fold(operator, dtype)?, |T, operator| {
            let total = self.run(py, |offload, items: &[T]| offload.reduce(items, operator))?;
            Ok(Vec::from_iter(total).into())
        })
    }

    fn run_lengths(&self, py: Python<'_>) -> Result<Pair> {
        with_type!(self.dtype, K => self.run(py, |offload, keys: &[K]| offload.run_lengths(keys).map(pair)))
    }

    fn flag_indices(&self, py: Python<'_>) -> Result<HostBytes> {
        self.run(py, Offload::flag_indices).map(Into::into)
    }

    fn count_between(&self, py: Python<'_>, edges: Vec<f64>) -> Result<HostBytes> {
        with_type!(self.dtype, T => self.run(py, |offload, items: &[T]| {
            offload.histogram(items, |stream| Histogram::with_edges(stream, &edges)).map(Into::into)
        }))
    }
}

impl HostLine {
    fn fold(&self, operator: &str, dtype: DType) -> Result<Fold> {
        let fold = Fold::new(self.dtype, operator, dtype)?;
        require(fold.input == self.dtype, "the items have not been converted").map(|()| fold)
    }

    /// Lets other threads run meanwhile.
    fn run<T: Element, R: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&Offload, &[T]) -> warpwise::Result<R> + Send,
    ) -> Result<R> {
        let (offload, items) = (self.queue.get().offload()?, contents(&self.bytes)?);
        Ok(py.detach(|| work(offload, items))?)
    }
}
