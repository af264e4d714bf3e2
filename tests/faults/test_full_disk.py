import subprocess
import sys

import pytest

from pytest_vrski import BadInput, connect
from pytest_vrski.settings import state_dir
from tests.support.cli import VRSKI

resource = pytest.importorskip("resource")


def test_no_action_is_done_if_its_audit_entry_is_cut_short():
    with connect("virtual") as phone:
        phone.home()
        [log] = state_dir().glob("devices/*/audit.jsonl")
        home, limits = phone.screen().package, resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.setrlimit(resource.RLIMIT_FSIZE, (log.stat().st_size + 10, limits[1]))
        try:
            with pytest.raises(BadInput, match="unaudited"):
                phone.tap("Settings")
            with pytest.raises(BadInput, match="The pause holds"):
                phone.owner.pause()
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        assert phone.screen().package == home and phone.owner.paused


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_output_to_a_full_disk_is_a_plain_error():
    with open("/dev/full", "wb") as full:  # noqa: PTH123
        done = subprocess.run([*VRSKI, "recipe", "list"], stdout=full, stderr=subprocess.PIPE, encoding="utf-8")
    assert (done.returncode, done.stderr.count("\n"), "Free some space" in done.stderr) == (2, 1, True)
