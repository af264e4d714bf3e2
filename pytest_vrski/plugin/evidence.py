"""What a failure leaves behind: the screen in its report, and files in the artifacts folder."""

import io
from pathlib import Path
from typing import Any

from pytest_vrski.api.takes import Replayed, Take
from pytest_vrski.cassette import pictures
from pytest_vrski.cassette.model import MAIN_PHONE
from pytest_vrski.cassette.save import save
from pytest_vrski.cassette.scrub import clean_dump, secret_boxes
from pytest_vrski.errors import DeviceError, VrskiError
from pytest_vrski.plugin.naming import safe_name
from pytest_vrski.redaction import Redactor


def keep(take: Take, folder: Path, failure: BaseException | None) -> list[tuple[str, str]]:
    """Returns the report's sections. Trouble here is told there too, and never replaces the failure."""
    sections = []
    if isinstance(take, Replayed) and take.mismatch not in (None, failure):
        sections.append(("vrski: cassette mismatch", str(take.mismatch)))
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name in take.drivers:
            title = "vrski: the screen" + f" of {name}" * (len(take.drivers) > 1)
            dump, screenshot = take.showing(name, reachable=not isinstance(failure, DeviceError))
            sections.append((title, _compact_view(take, name, dump)))
            _write_screen(take, name, folder, dump, screenshot)
        if recording := take.so_far():
            save(recording, folder / "cassette")
        sections.append(("vrski: files", str(folder)))
    except (OSError, VrskiError) as error:
        sections.append(("vrski: files", f"They could not be written to {folder}: {error}"))
    return sections


def _compact_view(take: Take, name: str, dump: bytes | None) -> str:
    driver = take.drivers[name]
    screen = driver.reader.read_if_legible(dump and clean_dump(dump, take.setup.redactor), driver.gate.info.size)
    return screen.render() if screen else "It could not be read."


def _write_screen(take: Take, name: str, folder: Path, dump: bytes | None, screenshot: bytes | None) -> None:
    from PIL import Image

    stem = "screen" if name == MAIN_PHONE else f"screen-{safe_name(name)}"
    xml, png = folder / f"{stem}.xml", folder / f"{stem}.png"
    for earlier in (xml, png):
        earlier.unlink(missing_ok=True)
    if dump is None:
        return
    clean = clean_dump(dump, take.setup.redactor)
    xml.write_bytes(clean)
    if screenshot is not None:
        boxes = secret_boxes(dump, clean, take.drivers[name].gate.info.size)
        Image.open(io.BytesIO(pictures.blacked_out(screenshot, boxes))).save(png, compress_level=3)


def redact_report(report: Any, redactor: Redactor) -> None:
    """A traceback quotes source lines and arguments, and captured output is whatever the test printed."""
    report.sections = [(title, redactor(content)) for title, content in report.sections]
    report.longrepr = _redacted(report.longrepr, redactor, set())
    if hasattr(report, "wasxfail"):
        report.wasxfail = redactor(report.wasxfail)


def redact_error(error: object, redactor: Redactor) -> None:
    if isinstance(error, Exception):
        error.args = tuple(redactor(part) if isinstance(part, str) else part for part in error.args)


def _redacted(value: Any, redactor: Redactor, seen: set[int]) -> Any:
    if isinstance(value, str):
        return redactor(value)
    if type(value) in (list, tuple):
        return type(value)(_redacted(item, redactor, seen) for item in value)
    if hasattr(value, "toterminal") and id(value) not in seen:
        seen.add(id(value))
        for name, inner in vars(value).items():
            if name not in ("style", "path"):
                vars(value)[name] = _redacted(inner, redactor, seen)
    return value
