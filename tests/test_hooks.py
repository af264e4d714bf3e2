APP = """
from pytest_vrski.virtual import App, kit

app = App("com.example.hello", "Hello")

@app.home()
def home(ui):
    return kit.Page(ui, "Hello", kit.Note("From a hook"))

def pytest_vrski_apps():
    return [app]
"""
USE = """
from pytest_vrski import connect, expect

def use(phone):
    phone.launch("com.example.hello")
    expect(phone.find("From a hook")).to_be_visible()
"""


def test_a_conftest_can_add_an_app(pytester):
    pytester.makeconftest(APP)
    pytester.makepyfile(USE + "def test_hello(vrski):\n    use(vrski)")
    pytester.runpytest_subprocess("--vrski-device=virtual").assert_outcomes(passed=1)


def test_a_package_can_add_an_app_without_pytest(pytester):
    pytester.makepyfile(hello=APP)
    metadata = pytester.mkdir("hello-1.0.dist-info")
    (metadata / "METADATA").write_text("Metadata-Version: 2.1\nName: hello\nVersion: 1.0\n")
    (metadata / "entry_points.txt").write_text("[vrski]\nhello = hello\n")
    assert pytester.runpython_c(USE + "use(connect('virtual'))").ret == 0
