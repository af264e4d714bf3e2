"""A harness for `vrski eval --agent cmd:...`, with rules where yours has a model.

    vrski eval --agent 'cmd:python examples/mcp_harness.py' --tasks 'messages_text_new_number' --out runs/example

It knows one kind of goal, sending a text, and says that any other needs a human.
"""

import asyncio
import json
import os
import re

from mcp import Client


def plan(goal):
    """The tools to call, with their arguments. A model would choose each from the screen before."""
    asked = re.fullmatch(r'Text "(.+)" to ([\d +()-]+)\.', goal)
    if asked is None:
        return []
    text, number = asked.groups()
    return [
        ("launch_app", {"package_name": "com.google.android.apps.messaging"}),
        ("tap", {"label": "Start chat"}),
        ("type", {"text": number}),
        ("tap", {"label": f"Send to {number}"}),
        ("type", {"text": text, "into": {"element_id": "compose_message_text"}}),
        ("tap", {"label": "Send SMS"}),
    ]


async def main():
    async with Client(os.environ["VRSKI_MCP_URL"]) as client:

        async def call(tool, arguments):
            result = await client.call_tool(f"vrski_{tool}", {"session_id": os.environ["VRSKI_SESSION"], **arguments})
            # The first block holds the fields. The screen follows as text, and sometimes as an image.
            return json.loads(result.content[0].text)

        steps = plan(os.environ["VRSKI_GOAL"])
        status = "done" if steps else "needs_human"
        for tool, arguments in steps:
            fields = await call(tool, arguments)
            if not fields["success"]:
                print(f"{tool}: {fields['error']}")
                status = "needs_human"
                break
        await call("finish", {"status": status})


asyncio.run(main())
