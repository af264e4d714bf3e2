import json
import platform
import shlex
import shutil

import pytest

from pytest_vrski import connect
from pytest_vrski.errors import ScreenUnreadable
from tests.device.emulator.workstation import IMAGE, Workstation


@pytest.fixture
def machine(tmp_path, monkeypatch, capsys):
    with Workstation(tmp_path, monkeypatch, capsys) as made:
        yield made


def examine(machine, *options):
    """The exit code, and the rows that are not ok by check."""
    ran = machine.vrski("doctor", "--json", *options)
    return ran.code, {row["check"]: row for row in json.loads(ran.out) if row["status"] != "ok"}


def statuses(faults):
    return {check: row["status"] for check, row in faults.items()}


def test_a_complete_machine_passes_every_check(machine):
    machine.add_avd()
    emulator = machine.run_emulator()
    ran = machine.vrski("doctor")
    assert ran.code == 0
    assert [line.split()[0] for line in ran.out.splitlines()] == ["ok"] * 12
    assert f"Reads the screen of {emulator.serial}" in ran.out


def test_a_bare_machine_is_given_commands_and_told_what_works_anyway(machine):
    shutil.rmtree(machine.sdk)
    shutil.rmtree(machine.bin)
    machine.adb.stop()
    ran = machine.vrski("doctor")
    assert ran.code == 1
    for fix in ("apt install adb", "adb start-server", "default-jre-headless", "unzip", IMAGE, "vrski avd create"):
        assert any(fix in line for line in ran.out.splitlines() if "fix:" in line), fix
    assert "Replay and the virtual phone need no adb" in ran.err


def test_a_usable_phone_makes_the_emulators_parts_optional_unless_an_avd_is_required(machine):
    shutil.rmtree(machine.sdk)
    machine.run_emulator()
    machine.add_offline_device()
    code, faults = examine(machine)
    assert (code, set(statuses(faults).values())) == (0, {"warn"})
    assert set(faults) == {"device", "SDK", "cmdline-tools", "emulator", "system image", "AVD"}
    code, faults = examine(machine, "--avd", "pixel")
    assert (code, faults["AVD"]["status"], faults["AVD"]["fix"]) == (1, "fail", "vrski avd create pixel")


def test_any_avd_that_can_start_is_enough_even_without_java(machine):
    machine.add_avd("Pixel_8")
    (machine.bin / "java").unlink()
    code, faults = examine(machine)
    assert (code, statuses(faults)) == (0, {"device": "warn", "Java": "warn"})


def test_the_only_device_being_offline_fails(machine):
    machine.add_avd()
    serial = machine.add_offline_device()
    code, faults = examine(machine)
    assert (code, list(faults)) == (1, ["device"])
    assert (faults["device"]["detail"], faults["device"]["fix"]) == (f"{serial} is offline.", "adb reconnect offline")


def test_a_phone_whose_screen_cannot_be_read_is_not_usable(machine):
    def fail():
        raise ScreenUnreadable("locked")

    machine.add_avd()
    machine.run_emulator().phone.dump = fail
    code, faults = examine(machine)
    assert (code, statuses(faults)) == (1, {"uiautomator2": "fail"})


def test_a_phone_in_use_is_left_alone(machine):
    with connect(machine.run_emulator().serial):
        ran = machine.vrski("doctor")
    assert ran.code == 0
    assert "Not tried on emulator-" in ran.out


def test_old_java_and_no_access_to_kvm(machine):
    machine.behaviour["java"] = (0, 'openjdk version "11.0.26"')
    machine.acceleration = (11, "accel:\n11\nThis user doesn't have permissions to use KVM (/dev/kvm).\naccel")
    code, faults = examine(machine)
    assert code == 1
    assert "is Java 11" in faults["Java"]["detail"]
    assert "usermod -aG kvm" in faults["acceleration"]["fix"]


def test_the_image_must_suit_the_cpu(machine, monkeypatch):
    monkeypatch.setattr(platform, "machine", lambda: "arm64")
    fix = shlex.split(examine(machine)[1]["system image"]["fix"])
    sdkmanager = machine.sdk / "cmdline-tools/latest/bin/sdkmanager"
    assert fix == [str(sdkmanager), f"--sdk_root={machine.sdk}", IMAGE.replace("x86_64", "arm64-v8a")]
    machine.add_avd()
    assert examine(machine)[1]["system image"]["fix"] == "vrski avd create --force"


def test_a_state_folder_that_cannot_be_made_fails_even_with_a_phone(machine, monkeypatch):
    machine.run_emulator()
    monkeypatch.setenv("VRSKI_STATE_DIR", str(machine.bin / "adb" / "state"))
    code, faults = examine(machine)
    assert (code, faults["state folder"]["status"]) == (1, "fail")
    assert "VRSKI_STATE_DIR" in faults["state folder"]["fix"]
