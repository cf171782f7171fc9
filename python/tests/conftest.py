"""The devices and frameworks that the tests run on."""

import os
import threading

import frameworks
import pytest
from hypothesis import HealthCheck, settings

from warpwise import _devices, _native

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=int(os.environ.get("EXAMPLES", "100")),
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def checked_emulator():
    """Without a GPU, each launch is also checked for races and for unwritten memory."""
    if not frameworks.HAS_GPU:
        _devices.default_queue()
        _devices._thread.emulator = _native.Device.checking(0).queue()


@pytest.fixture
def plain_emulator(monkeypatch):
    """Without a GPU, the one that users get. Unlike the checking one, it takes a cap on memory."""
    monkeypatch.setattr(_devices, "_thread", threading.local())


@pytest.fixture(scope="session", params=["numpy", "torch", "cupy"])
def xp(request):
    """Where the arrays of a comparison with NumPy are put."""
    return frameworks.open_framework(request.param)


@pytest.fixture(scope="session", params=["torch", "cupy"])
def on_gpu(request):
    return frameworks.open_framework(request.param)
