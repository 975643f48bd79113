"""What some tests need and a machine may lack. conftest.py turns a skip into a failure in CI."""

import ctypes
import sys

import pytest

from tests.support.files import ROOT

SHARED = ROOT.parent / "shared"
NO_SHARED_FOLDER = "../shared is absent"
ON_WINE = sys.platform == "win32" and hasattr(ctypes.windll.ntdll, "wine_get_version")


def need(found, why):
    if not found:
        pytest.skip(why)
    return found


def sample(name):
    """A genuine reply from an outside source. These are not ours to commit."""
    need(SHARED.exists(), NO_SHARED_FOLDER)
    path = SHARED / "samples" / name
    need(path.exists(), f"../shared/samples/{name} is absent")
    return path
