"""Which cassettes a full run has proved to be unused. In any doubt, one is not."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

# A long name is cut short in a folder's name.
_TELLING_LENGTH = 30


class Use(NamedTuple):
    root: Path
    cassettes: Path
    #: The folders in which pytest looked for tests.
    places: list[Path]
    #: The cassettes, or folders of them, that were used or that a skipped test would have used.
    wanted: set[Path]
    #: The files that gave tests.
    modules: set[Path]
    skipped_fixtures: set[str]
    skipped_module: bool

    def unused(self) -> tuple[list[Path], bool]:
        """Also whether tests outside `places` have cassettes."""
        unused, others_have_some = [], False
        for folder in _cassettes_in(self.cassettes):
            if folder in self.wanted or not self.wanted.isdisjoint(folder.parents):
                continue
            from pytest_vrski.cassette.load import author_of

            author = author_of(folder)
            if author is None or self.cassettes / author.folder != folder.parent:
                continue  # An import, a script's recording, or another variant's.
            module = self.root / author.module
            if not any(place in module.parents for place in self.places):
                others_have_some |= module.exists()
            # A module that is there but gave no tests may have been skipped, or be for another platform.
            elif (module in self.modules or not module.exists()) and not self._may_serve_the_skipped(folder, module):
                unused.append(folder)
        return unused, others_have_some

    def _may_serve_the_skipped(self, folder: Path, module: Path) -> bool:
        """A fixture's cassette, or one that a marker names, can be any test's."""
        fixture = folder.name.partition("fixture.")[2]
        named = folder.parent != self.cassettes / module.relative_to(self.root).with_suffix("")
        if (fixture or named) and self.skipped_module:
            return True
        return bool(fixture) and any(fixture.startswith(name[:_TELLING_LENGTH]) for name in self.skipped_fixtures)


def remove(folder: Path, name: str, cassettes: Path) -> str:
    """Returns a line for the summary."""
    from pytest_vrski.cassette.save import delete

    try:
        delete(folder)
        for parent in folder.parents:
            if parent == cassettes or any(parent.iterdir()):
                break
            parent.rmdir()
    except OSError as error:
        return f"could not prune {name}: {error.strerror}"
    return f"pruned {name}"


def _cassettes_in(root: Path) -> Iterator[Path]:
    for place, folders, files in os.walk(root):
        if "steps.jsonl" in files:
            folders[:] = [name for name in folders if name != "blobs"]
            yield Path(place)
        folders.sort()
