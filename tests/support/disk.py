"""Looking at what was really written."""

import zstandard


def everything_in(folder):
    """Each file's name and content, with the compressed ones unpacked."""
    chunks = []
    # Python's bytecode holds the test's own source.
    for path in sorted(path for path in folder.rglob("*") if path.suffix != ".pyc"):
        chunks.append(str(path.relative_to(folder)).encode())
        if path.is_file():
            content = path.read_bytes()
            chunks.append(zstandard.decompress(content) if path.suffix == ".zst" else content)
    return b"\n".join(chunks)


def files_in(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}
