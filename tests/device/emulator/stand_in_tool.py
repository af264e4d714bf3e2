"""Runs as avdmanager, emulator, java or adb: it hands its arguments to the test and does as it is told."""

import json
import os
import socket
import sys

port, tool, *arguments = sys.argv[1:]
with socket.create_connection(("127.0.0.1", int(port))) as test, test.makefile("rw") as talk:
    call = {"tool": tool, "arguments": arguments, "env": dict(os.environ), "stdin": sys.stdin.read()}
    print(json.dumps(call), file=talk, flush=True)
    code, output = json.loads(talk.readline() or '[1, ""]')
print(output)
sys.exit(code)
