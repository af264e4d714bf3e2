"""Writing a cassette so that a kill at any moment leaves the old one or the new one, whole.

Every file but steps.jsonl is named by its content, so the new files can lie beside the old ones until
one rename switches over. Only then does http.yaml get its plain name.
"""

import codecs
import hashlib
import re
import uuid
import zlib
from contextlib import suppress
from pathlib import Path

import msgspec

from pytest_vrski.cassette import blobs
from pytest_vrski.cassette.model import (
    BLOB_NAME,
    FORMAT,
    MAX_STEPS,
    MAX_UNPACKED_BYTES,
    NO_ANSWER,
    Header,
    Packed,
    Recording,
    Step,
)
from pytest_vrski.errors import BadInput

STEPS_FILE = "steps.jsonl"
HTTP_FILE = "http.yaml"
BLOBS_FOLDER = "blobs"

_OURS = re.compile(rf"dumps-[0-9a-f]{{12}}\.zst|http-[0-9a-f]{{12}}\.yaml|{BLOB_NAME}|\.[0-9a-f]{{32}}\.tmp")


def check_replaceable(folder: Path) -> None:
    """Refuse a place that holds anything but a cassette, whole or half written."""
    if not folder.exists():
        return
    if folder.is_dir():
        steps = folder / STEPS_FILE
        if steps.is_file():
            # A damaged cassette may be recorded again; someone else's steps.jsonl may not be.
            with steps.open("rb") as lines:
                if b'"pytest-vrski"' in lines.readline(4096) or any(folder.glob("dumps-*.zst")):
                    return
        elif all(_OURS.fullmatch(path.name) or path == folder / BLOBS_FOLDER for path in folder.rglob("*")):
            return
    raise BadInput(f"{folder} exists and is not a cassette, so it is left alone. Choose a new or empty folder.")


def save(recording: Recording, folder: Path) -> None:
    check_replaceable(folder)
    if len(recording.steps) - len(recording.phones) > MAX_STEPS:
        raise BadInput(f"The recording is past the limit of {MAX_STEPS:,} steps. Split the test.")
    files, had_calls = files_of(recording), _has_calls(folder)
    try:
        for name, content in files.items():
            _write(folder / name, content)
        for name in (name for name in files if name.startswith("http-")):
            (folder / name).replace(folder / HTTP_FILE)
    except OSError as error:
        raise BadInput(
            f"The cassette {folder} could not be written: {error.strerror or error}. Any old one is unchanged."
        ) from None
    if had_calls and not recording.calls:
        (folder / HTTP_FILE).unlink(missing_ok=True)
    _sweep(folder, kept={folder / name for name in files})


def delete(folder: Path) -> None:
    """Removes a cassette's own files, and its folder if that leaves it empty."""
    if _has_calls(folder):
        (folder / HTTP_FILE).unlink(missing_ok=True)
    (folder / STEPS_FILE).unlink()
    _sweep(folder, kept=set())
    with suppress(OSError):
        folder.rmdir()


def http_digest(content: bytes) -> str:
    """The same after a checkout has changed the line endings."""
    return hashlib.sha256(content.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n").rstrip()).hexdigest()[:12]


def _has_calls(folder: Path) -> bool:
    with suppress(OSError), (folder / STEPS_FILE).open("rb") as lines:
        return b',"http":"' in lines.readline()
    return False


def _sweep(folder: Path, kept: set[Path]) -> None:
    for path in (*folder.iterdir(), *folder.glob(f"{BLOBS_FOLDER}/*")):
        if _OURS.fullmatch(path.name) and path not in kept:
            path.unlink(missing_ok=True)
    with suppress(OSError):
        (folder / BLOBS_FOLDER).rmdir()


def line_check(line: bytes) -> int:
    return zlib.crc32(line.strip())


def header_check(header: Header, line: bytes) -> int:
    """The header names the compressed file by its content, so that name cannot be part of the check."""
    return line_check(line.replace(header.dumps.encode(), b""))


def files_of(recording: Recording) -> dict[str, bytes]:
    """Each file's name and content, with steps.jsonl last."""
    encode = msgspec.json.encode
    header = Header(
        FORMAT, "pytest-vrski", recording.origin, recording.phones, len(recording.steps), recording.task,
        recording.inherited, recording.author, dumps="dumps-000000000000.zst",
    )  # fmt: skip
    files = {}
    if recording.calls:
        from pytest_vrski.cassette.traffic import file

        header.http = http_digest(calls := file.encode(recording.calls))
        files[f"http-{header.http}.yaml"] = calls
    lines = [encode(_readable_part(step)) for step in recording.steps]
    checks = [header_check(header, encode(header)), *map(line_check, lines)]
    unpacked = msgspec.msgpack.encode(Packed(checks, [step.timeline for step in recording.steps], recording.frames))
    if len(unpacked) > MAX_UNPACKED_BYTES:
        raise BadInput("The recording is past the limit of 2 GB. Split the test.")
    header.dumps = f"dumps-{hashlib.sha256(unpacked).hexdigest()[:12]}.zst"
    files[header.dumps] = blobs.pack(unpacked)
    for name in recording.blob_names():
        content = recording.blob(name)
        files[f"{BLOBS_FOLDER}/{name}"] = blobs.pack(content) if name.endswith(".zst") else content
    return files | {STEPS_FILE: b"\n".join([encode(header), *lines, b""])}


def _readable_part(step: Step) -> Step:
    # Only the default itself is left out of a line, not its equals.
    return msgspec.structs.replace(step, track=None, answer=NO_ANSWER if step.answer == NO_ANSWER else step.answer)


def _write(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        temporary.write_bytes(content)
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)
