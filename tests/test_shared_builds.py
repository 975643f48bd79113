"""The tests' own sharing of built markets."""

from service import call
from tests.support.markets import tiny


def test_a_copy_needs_no_build_and_changes_no_other_copy(shared_builds, tmp_path, run):
    changed = shared_builds.copy(tiny, tmp_path / "changed")
    assert "Building" not in run("stores", "--market", changed)
    (changed / "stores.csv").write_text("id,lon,lat\nonly,-84.38,33.76\n")
    assert "Building" in run("stores", "--market", changed)

    fresh = shared_builds.copy(tiny, tmp_path / "fresh")
    stores = call("describe_market", market=str(fresh))["stores"]
    assert [store["id"] for store in stores] == ["s1", "s2"]
