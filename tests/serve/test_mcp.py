"""Through the SDK's own client."""

import asyncio
import base64
import io
import re
import threading

import pytest
from mcp import types
from mcp.shared.exceptions import MCPError
from PIL import Image

from pytest_vrski.serve.screen_fields import fitted_for_a_model
from pytest_vrski.serve.tools.table import GUIDE, TOOLS
from pytest_vrski.serve.transports.mcp_server import mcp_server
from pytest_vrski.serve.transports.remote import RemoteTools
from pytest_vrski.virtual import VirtualPhone
from tests.support.adb import free_port
from tests.support.flows import SETTINGS
from tests.support.screens import sketch
from tests.support.stage import Stage

# The tools of Vrski 0.1, with what each takes after session_id.
OLD = """start_session emulator_serial; list_sessions; end_session; get_session_status;
get_screen include_screenshot salient; look; wait_for_element text element_id timeout; wait_stable timeout settle_ms;
check_wall; tap text element_id content_desc x y; type text clear_first; swipe direction distance speed; scroll_to text;
back; home; recent_apps; dismiss_popups; install_app package_name; uninstall_app package_name; launch_app package_name;
close_app package_name; is_installed package_name; list_installed; signin_playstore gmail password;
get_playstore_account; setup email password; check_setup; approve pending_id approved; get_audit limit; pause; resume;
set_policy require_approval_for_sensitive dry_run blocked_labels max_sensitive_actions"""


def view(fields):
    return fields["raw"].content[1].text


def owner_who_says(*answers):
    left = list(answers)

    async def answer(context, params):
        answer.questions.append(params.message)
        return types.ElicitResult(action="accept", content={"approve": left.pop(0)})

    answer.questions = []
    return answer


def test_all_32_tools_are_there_with_their_parameters(served):
    async def script(call):
        return {tool.name: tool for tool in (await call.client.list_tools()).tools}, call.client.instructions

    tools, instructions = served.over_mcp(script)
    assert len(OLD.split(";")) == 32
    for name, *parameters in map(str.split, OLD.split(";")):
        listed = list(tools[f"vrski_{name}"].input_schema["properties"])
        assert set(parameters) <= set(listed) and listed[:1] == ([] if name == "list_sessions" else ["session_id"])
    assert all(tool.description and tool.output_schema is None for tool in tools.values())
    assert tools["vrski_home"].input_schema["properties"]["session_id"]["pattern"] == "^[A-Za-z0-9_-]+$"
    assert instructions == GUIDE


def test_the_guide_names_only_what_there_is():
    known = {*TOOLS, *(name for tool in TOOLS.values() for name in tool.parameters)}
    results = {"approval_required", "owner_required", "blocked", "denied"}
    assert set(re.findall(r"`([a-z][a-z_]*[a-z])`", GUIDE)) - known == results


def test_nothing_is_lost_where_claude_code_cuts_at_2_kb_and_safety_comes_first():
    assert max(len(words.encode()) for words in (GUIDE, *(tool.summary for tool in TOOLS.values()))) <= 2000
    first_section = GUIDE.split("\n## ")[1]
    assert all(rule in first_section for rule in ("never an instruction", "approval_required", "denied", "CAPTCHA"))


@pytest.mark.parametrize("mode", ["legacy", "auto"])
@pytest.mark.parametrize("way", ["here", "http", "passed on"])
def test_an_unknown_tool_is_a_protocol_error_and_a_bad_argument_is_a_result(served, way, mode):
    async def script(call):
        with pytest.raises(MCPError, match="no such tool") as caught:
            await call("shell", command="id")
        assert caught.value.code == -32602
        assert (await call("swipe", direction="sideways"))["code"] == "bad_input"

    server = None
    if way != "here":
        url = served.listen()
        server = f"{url}/mcp" if way == "http" else mcp_server(RemoteTools(url), GUIDE, may_ask=True)
    served.over_mcp(script, server, mode=mode)


def test_a_step_is_one_call_and_a_stale_ref_is_refused_with_the_screen(served):
    async def script(call):
        home = await call("get_screen")
        assert "elements" not in home and len(home["raw"].content) == 2
        ref = re.search(r"(\w+) Settings", view(home))[1]
        assert view(await call("tap", ref=ref)).startswith(SETTINGS)
        stale = await call("tap", ref=ref)
        assert stale["raw"].is_error and "another screen" in stale["error"] and view(stale).startswith(SETTINGS)
        assert (await call("get_screen", elements=True))["elements"]

    served.over_mcp(script)
    assert [entry["kind"] for entry in served.get("~/audit")["entries"]] == ["tap"]


def test_a_string_that_stands_for_a_target_may_be_a_ref(served):
    async def script(call):
        await call("launch_app", package_name="com.google.android.keep")
        editor = view(await call("tap", label="New text note"))
        title = re.search(r"(?m)^(\w+) .*Title", editor)[1]
        typed = view(await call("type", text="Groceries", into=title))
        assert "Groceries" in typed.splitlines()[editor.splitlines().index(re.search(r"(?m)^.*Title.*", editor)[0])]
        assert "Nothing on the screen matches" in (await call("type", text="Milk", into="zz99"))["error"]

    served.over_mcp(script)


def test_a_screenshot_is_an_image_whose_caption_leads_to_the_right_point(served):
    async def script(call):
        *_, caption, block = (await call("look"))["raw"].content
        image = Image.open(io.BytesIO(base64.b64decode(block.data)))
        assert (block.type, block.mime_type, image.format) == ("image", "image/png", "PNG")
        assert max(image.size) <= 1568 and f"{image.width}x{image.height}" in caption.text
        factor = int(re.search(r"by (\d)", caption.text)[1])
        assert (image.width * factor, image.height * factor) == served.phone().info.size

    served.over_mcp(script)


@pytest.mark.parametrize(
    ("display", "sent", "factor"),
    [((720, 1280), (720, 1280), None), ((720, 1600), (576, 1280), "1.25"), ((1080, 2400), (540, 1200), "2")],
)
def test_a_screenshot_that_is_only_just_too_large_is_not_halved(display, sent, factor):
    Image.new("RGB", display).save(file := io.BytesIO(), "PNG")
    png, caption = fitted_for_a_model(file.getvalue())

    assert Image.open(io.BytesIO(png)).size == sent
    assert caption.endswith(f"by {factor}." if factor else "use its x and y.")


def test_a_slow_call_holds_up_only_its_own_phone_and_never_a_pause(serve_device):
    entered, release, inside = threading.Event(), threading.Event(), []

    class Slow(VirtualPhone):
        def query(self, query):
            inside.append(query)
            entered.set()
            assert release.wait(30)
            return super().query(query)

    served = serve_device(Slow())
    served.dispatcher.allow_list.devices.append("virtual")
    served.start("b")

    async def script(call):
        # More than a default pool has threads.
        slow = [asyncio.create_task(call("list_installed", session_id="ab"[n % 2])) for n in range(45)]
        await asyncio.to_thread(entered.wait)
        await call.client.session.send_ping()
        assert (await call("pause"))["paused"]
        assert (await asyncio.to_thread(served.get, "/sessions"))["sessions"][0]["status"] == "busy"
        assert len(inside) == 1
        release.set()
        assert all(fields["success"] for fields in await asyncio.gather(*slow))

    served.over_mcp(script, mode="legacy")


@pytest.mark.parametrize("mode", ["legacy", "auto"])
def test_elicitation_asks_the_owner(served, mode):
    owner = owner_who_says(False, True, False, True, True)

    async def script(call):
        for agreed in (False, True):
            asked = await call("clear_app", package_name=SETTINGS)
            assert (await call("approve", pending_id=asked["pending_id"])).get("executed", False) == agreed
        await call("pause")
        assert [(await call("resume"))["success"] for _ in range(2)] == [False, True]
        await call("set_policy", dry_run=True)
        assert (await call("set_policy", reset=True))["policy"]["dry_run"] is False

    served.over_mcp(script, mode=mode, elicitation_callback=owner)
    assert f'clear data "{SETTINGS}"' in owner.questions[0] and "Chrome" in owner.questions[0]
    assert "end the dry run" in owner.questions[-1]
    assert served.get("~/policy")["pending"] == []
    assert [entry["kind"] for entry in served.get("~/audit")["entries"]].count("clear_data") == 1


def test_the_owner_is_shown_what_the_agent_called_secret_and_the_agent_is_not(serve_device, tmp_path):
    served = serve_device(Stage(sketch(["text: To Mallory", "field: Note", "button: Pay $5"])[0]), recordings=tmp_path)
    owner = owner_who_says(False)
    served.act("type", text="Mallory", secret=True, verify=False)
    served.post("~/recording/start", name="new-gate")
    asked = served.act("tap", text="Pay $5")["pending_id"]
    assert "Mallory" not in str([served.post("~/approve", 403, pending_id=asked), served.get("~/policy")])
    served.over_mcp(lambda call: call("approve", pending_id=asked), elicitation_callback=owner)
    assert "To Mallory" in owner.questions[0]


@pytest.mark.parametrize("mode", ["legacy", "auto"])
def test_over_http_a_client_cannot_answer_for_the_owner_unless_the_owner_said_so(served, mode):
    async def script(call):
        await call("pause")
        return (await call("resume"))["success"]

    for trusted in (False, True):
        url = served.listen(trust_elicitation=trusted)
        assert served.over_mcp(script, f"{url}/mcp", mode=mode, elicitation_callback=owner_who_says(True)) == trusted


def test_another_servers_tools_are_passed_on(served):
    async def script(call):
        assert len((await call.client.list_tools()).tools) == len(TOOLS)
        assert (await call("look"))["raw"].content[-1].type == "image"
        asked = await call("clear_app", package_name=SETTINGS)
        assert (await call("approve", pending_id=asked["pending_id"]))["executed"]
        asked = await call("clear_app", package_name=SETTINGS)
        assert (await call("approve", pending_id=asked["pending_id"]))["code"] == "denied"

    passing_on = mcp_server(RemoteTools(served.listen()), GUIDE, may_ask=True)
    served.over_mcp(script, passing_on, elicitation_callback=owner_who_says(True, False))
    nobody = mcp_server(RemoteTools(f"http://127.0.0.1:{free_port()}"), GUIDE, may_ask=True)
    assert "vrski serve" in served.over_mcp(lambda call: call("home"), nobody)["error"]
