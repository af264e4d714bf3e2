"""The compact view of real dumps, against android-driver 0.1.0's: size, time, and what is kept.

With `--tokens` it also counts GPT-2 tokens, which needs `tokenizers` 1.x and a download from Hugging Face.
"""

import re
import sys
from statistics import mean

from android_driver import ui
from lxml import etree

from benchmarks.common import corpus, medians_ms, report
from pytest_vrski import Screen

# The system's bars are left out on purpose, as in the peer.
NOT_THE_APP = "com.android.systemui"


def visible_nodes(xml):
    """Read apart from our own parser, so that it cannot excuse itself."""
    root = etree.fromstring(xml.encode())
    for node in root.iter("node"):
        left, top, right, bottom = map(int, re.findall(r"-?\d+", node.get("bounds")))
        if left < right and top < bottom and right > 0 and bottom > 0 and node.get("package") != NOT_THE_APP:
            yield node


def plain(text):
    return "".join(character for character in text if character.isprintable() and not character.isspace())


def lost_labels(xml, view):
    said = (text for node in visible_nodes(xml) for text in (node.get("text"), node.get("content-desc")))
    labels, view = {" ".join(text.split()) for text in said if text and plain(text)}, plain(view)
    return len(labels), [label for label in labels if plain(label[:58]) not in view]


def main():
    texts = (path.read_bytes().decode(errors="replace") for path in sorted(corpus().glob("screens/*/*.xml")))
    dumps = [text for text in texts if "<node" in text]

    def theirs():
        return [ui.render(ui.parse(xml)) for xml in dumps]

    def ours():
        return [Screen.parse(xml).render() for xml in dumps]

    print(f"{len(dumps)} dumps")
    report("characters a screen", mean(map(len, theirs())), mean(map(len, ours())), "chars", 2)
    if "--tokens" in sys.argv:
        from tokenizers import Tokenizer

        encode = Tokenizer.from_pretrained("openai-community/gpt2").compile().encode
        report(
            "GPT-2 tokens a screen", *(mean(len(encode(v).ids) for v in side()) for side in (theirs, ours)), "tokens", 2
        )
    report("parse and render a screen", *(ms / len(dumps) for ms in medians_ms(theirs, ours, rounds=15)), "ms", 1)
    for side in (theirs, ours):
        counts = [lost_labels(xml, view) for xml, view in zip(dumps, side(), strict=True)]
        total, lost = sum(count for count, _ in counts), [label for _, labels in counts for label in labels]
        print(f"visible labels kept, {side.__name__}: {1 - len(lost) / total:.2%} of {total:,} (target 99.5%)")
    if "--lost" in sys.argv:
        print(*lost, sep="\n")


if __name__ == "__main__":
    main()
