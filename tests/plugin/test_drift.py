NEWER_APP = """
import pytest
from pytest_vrski.virtual import VirtualPhone

@pytest.fixture(autouse=True)
def newer_app(monkeypatch):
    dump = VirtualPhone.dump
    monkeypatch.setattr(VirtualPhone, "dump", lambda phone: dump(phone).replace(b"Data Saver", b"Data Diet"))
"""


def test_the_ini_files_patterns_keep_a_change_from_failing_the_run(suite):
    pytester = suite("""
        def test_network(vrski):
            vrski.launch(SETTINGS)
            vrski.tap("Network & internet")
    """)
    live = ("--vrski-device=virtual", "--vrski-drift=fail")
    assert pytester.runpytest(*live).ret == 0
    pytester.makeconftest(NEWER_APP)
    failed = pytester.runpytest(*live)
    assert failed.ret == 1
    failed.stdout.fnmatch_lines(['*step 2: "Data Saver" is now "Data Diet"'])
    pytester.makeini("[pytest]\nvrski_drift_ignore =\n  Data \\w+")
    assert pytester.runpytest(*live).ret == 0
