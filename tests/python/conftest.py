import pytest
from sheaf import _batches, _combine


@pytest.fixture(params=["whole", "cut", "cut with many cells"])
def batches(request, monkeypatch):
    """Small arrays take each of the paths that long ones do."""
    if request.param != "whole":
        monkeypatch.setattr(_batches, "LONGEST_BATCH", 11)
    if request.param == "cut":
        monkeypatch.setattr(_combine, "LONGEST_BATCH", 11)
