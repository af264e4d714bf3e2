"""The one table of targets. Each takes any bytes, and raises only if it has found a bug."""

from collections.abc import Callable
from typing import NamedTuple

from fuzz import files, replies, wire


class Target(NamedTuple):
    run: Callable[[bytes], None]
    seeds: list[bytes]


TARGETS = {
    "smart-socket": Target(wire.smart_socket, wire.SMART_SOCKET),
    "adbd": Target(wire.adbd, wire.ADBD),
    "sync": Target(wire.sync, wire.SYNC),
    "http": Target(wire.http, wire.HTTP),
    "json-rpc": Target(wire.json_rpc, wire.JSON_RPC),
    "shell": Target(wire.shell, wire.SHELL),
    "dump": Target(files.dump, files.DUMPS),
    "model-reply": Target(replies.reply, replies.REPLIES),
    "recipe": Target(files.recipe, files.RECIPES),
    "trace": Target(files.trace, files.TRACES),
    "droidbot": Target(files.droidbot, files.DROIDBOT),
    "cassette": Target(files.cassette, files.CASSETTES),
    "http-yaml": Target(files.http_yaml, files.HTTP_YAML),
}
