"""The examples of the manual."""

import re
from pathlib import Path

import pytest
from frameworks import HAS_GPU

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize(
    "page", ["README.md", "python/README.md", "docs/python.md", "docs/dask.md", "docs/sizes.md"]
)
def test_each_example_runs(page, plain_emulator):
    examples = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)
    assert examples
    for example in examples:
        exec(example if HAS_GPU else example.replace('"cuda"', '"cpu"'), {})  # noqa: S102
