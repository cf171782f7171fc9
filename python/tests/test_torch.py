"""PyTorch's operators, under autograd and its compiler, with tensors on the CPU and on a GPU."""

import pytest
import torch
from frameworks import needs_gpu
from torch.autograd import forward_ad

import warpwise as ww
import warpwise.torch

pytestmark = pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=needs_gpu)])

CALLS = {
    "sort": (lambda a: ww.sort(a, 0), lambda a: a.sort(0).values),
    "sort-flat": (
        lambda a: ww.sort(a, None, descending=True),
        lambda a: a.flatten().sort(descending=True).values,
    ),
    "topk": (lambda a: ww.topk(a, 2).values, lambda a: a.topk(2).values),
    "cumsum": (lambda a: ww.cumsum(a, -2), lambda a: a.cumsum(-2)),
    "cumsum-flat": (ww.cumsum, lambda a: a.flatten().cumsum(0)),
}


def matrix(device, shape=(3, 4), **options):
    generator = torch.Generator().manual_seed(0)
    return (
        torch.randn(shape, generator=generator, dtype=torch.float64)
        .to(device, **options)
        .requires_grad_()
    )


@pytest.mark.parametrize("name", CALLS)
def test_gradients(device, name):
    ours, theirs = CALLS[name]
    a = matrix(device)
    torch.testing.assert_close(ours(a), theirs(a))
    assert torch.autograd.gradcheck(ours, a)
    assert torch.autograd.gradgradcheck(ours, a)


def test_the_operators_keep_pytorchs_rules(device):
    ops, a = torch.ops.warpwise, matrix(device).T
    for op, args in [
        (ops.sort, (a, -1, True)),
        (ops.sort_values, (a.detach(), 0, False)),
        (ops.topk, (a, 2, 0, False)),
        (ops.cumsum, (a, 1, torch.float32)),
    ]:
        assert set(torch.library.opcheck(op.default, args).values()) == {"SUCCESS"}


def test_one_graph_of_any_shape_with_its_gradient(device):
    def ours(a):
        values, indices = ww.topk(ww.sort(a * 2, 0), 3)
        return ww.cumsum(values, -1) * ww.cumsum(indices.int(), 1)

    def theirs(a):
        values, indices = (a * 2).sort(0).values.topk(3)
        return values.cumsum(-1) * indices.cumsum(1)

    backend = "inductor" if device == "cuda" else "aot_eager"
    compiled = torch.compile(ours, fullgraph=True, dynamic=True, backend=backend)
    for shape in (3, 4), (5, 9):
        a = matrix(device, shape)
        found, expected = compiled(a), theirs(a)
        torch.testing.assert_close(found, expected)
        torch.testing.assert_close(*(torch.autograd.grad(it.sum(), a) for it in (found, expected)))


def test_other_functions_run_between_graphs(device):
    compiled = torch.compile(lambda a: ww.unique(a + 1) * 2, backend="eager")
    assert compiled(torch.tensor([2, 0, 2], device=device)).tolist() == [2, 6]


@pytest.mark.skipif(not hasattr(torch.jit, "trace"), reason="this PyTorch has no tracer")
def test_a_trace_holds_the_operator(device):
    traced = torch.jit.trace(lambda a: ww.cumsum(a), torch.ones(2, device=device))
    assert traced(torch.tensor([1.0, 5], device=device)).tolist() == [1, 6]


@pytest.mark.parametrize(
    "call",
    [
        ww.argsort,
        ww.sum,
        ww.median,
        ww.unique,
        ww.cummax,
        lambda a: ww.searchsorted([1.0], a),
        lambda a: ww.quantile([1], a.abs() * 0),
    ],
)
def test_other_functions_do_not_drop_a_gradient(device, call):
    a = matrix(device)
    with pytest.raises(RuntimeError, match="needs a gradient"):
        call(a)
    with torch.no_grad():
        assert call(a) is not None


def test_no_tangent_is_dropped(device):
    with forward_ad.dual_level(), pytest.raises(RuntimeError, match="tangent"):
        ww.cumsum(forward_ad.make_dual(torch.ones(2, device=device), torch.ones(2, device=device)))


def test_tensors_that_are_not_what_their_memory_holds(device):
    negated = torch.tensor([1 + 2j, 3 + 4j], device=device).conj().imag
    assert ww.sort(negated).tolist() == [-4, -2]
    assert ww.sort(torch.empty(2, 3, device="meta")).shape == (2, 3)
    for bad in (
        torch.eye(2, device=device).to_sparse(),
        torch.ones(2, dtype=torch.cfloat, device=device),
    ):
        with pytest.raises(TypeError, match="not supported"):
            ww.sort(bad)


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.bool, torch.uint16])
def test_results_are_tensors_on_the_same_device(device, dtype):
    a = torch.tensor([[1, 0], [0, 1]], device=device).to(dtype).T
    found = ww.sort(a)
    assert (found.tolist(), found.dtype, found.device) == ([[0, 1], [0, 1]], dtype, a.device)
    assert ww.max(a).shape == ()
