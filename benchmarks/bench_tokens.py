"""The compact view in GPT-2 tokens. It needs `tokenizers` 1.x, and a download from Hugging Face."""

from statistics import mean

from android_driver import ui
from tokenizers import Tokenizer

from benchmarks.bench_render import real_dumps
from benchmarks.table import report, times
from pytest_vrski import Screen


def main():
    encode, dumps = Tokenizer.from_pretrained("openai-community/gpt2").compile().encode, real_dumps()
    ours = mean(len(encode(Screen.parse(xml).render()).ids) for xml in dumps)
    theirs = mean(len(encode(ui.render(ui.parse(xml))).ids) for xml in dumps)
    report(f"The compact view of each of {len(dumps)} real dumps", ours, "GPT-2 tokens", theirs, times(2))
