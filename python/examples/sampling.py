"""Top-k and top-p sampling of a batch of logits, timed beside plain PyTorch."""

import statistics
import time
from collections.abc import Callable

import torch
from torch import Tensor

import warpwise as ww

BATCH, VOCABULARY = 64, 131_072
K, P = 50, 0.9
CALLS = 50


def draw(tokens: Tensor, running: Tensor, uniform: Tensor) -> Tensor:
    """Picks among the fewest of the best `tokens` whose `running` probability reaches P."""
    last = (running < P).sum(-1, keepdim=True).clamp_(max=running.shape[-1] - 1)
    place = (running < uniform * running.gather(-1, last)).sum(-1, keepdim=True)
    return tokens.gather(-1, place)


def top_k_and_p(logits: Tensor, uniform: Tensor) -> Tensor:
    best, tokens = ww.topk(logits, K)
    return draw(tokens, ww.cumsum(best.softmax(-1, torch.float32), -1), uniform)


def top_k_and_p_in_pytorch(logits: Tensor, uniform: Tensor) -> Tensor:
    best, tokens = logits.topk(K)
    return draw(tokens, best.softmax(-1, torch.float32).cumsum(-1), uniform)


def top_p(logits: Tensor, uniform: Tensor) -> Tensor:
    best, tokens = ww.sort(logits, descending=True, return_index=True)
    return draw(tokens, ww.cumsum(best.softmax(-1, torch.float32), -1), uniform)


def top_p_in_pytorch(logits: Tensor, uniform: Tensor) -> Tensor:
    best, tokens = logits.sort(descending=True)
    return draw(tokens, best.softmax(-1, torch.float32).cumsum(-1), uniform)


def microseconds(call: Callable[[], object]) -> float:
    """The median time from the call until the GPU has finished."""
    times = []
    for _ in range(CALLS):
        torch.cuda.synchronize()
        start = time.perf_counter()
        call()
        torch.cuda.synchronize()
        times.append(time.perf_counter() - start)
    return statistics.median(times) * 1e6


def race(name: str, samplers: list[Callable[[Tensor, Tensor], Tensor]], *inputs: Tensor) -> None:
    # Many logits are equal, and PyTorch takes those in any order.
    torch.testing.assert_close(*(inputs[0].gather(-1, sample(*inputs)) for sample in samplers))
    for is_graph in (False, True):
        ours, theirs = (microseconds(prepared(sample, inputs, is_graph)) for sample in samplers)
        how = "as a CUDA graph" if is_graph else "eagerly"
        print(
            f"{name}, {how}: {ours:.0f} µs, and {theirs:.0f} µs in PyTorch ({theirs / ours:.2f}x)"
        )


def prepared(
    sample: Callable[[Tensor, Tensor], Tensor], inputs: tuple[Tensor, ...], is_graph: bool
) -> Callable[[], object]:
    if not is_graph:
        return lambda: sample(*inputs)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        sample(*inputs)
    return graph.replay


def main() -> None:
    if not torch.cuda.is_available():
        raise SystemExit("this example needs a GPU that PyTorch can use")
    torch.manual_seed(0)
    logits = (3 * torch.randn(BATCH, VOCABULARY, device="cuda")).bfloat16()
    uniform = torch.rand(BATCH, 1, device="cuda")
    race("top-k and top-p", [top_k_and_p, top_k_and_p_in_pytorch], logits, uniform)
    race("top-p alone", [top_p, top_p_in_pytorch], logits, uniform)


if __name__ == "__main__":
    main()
