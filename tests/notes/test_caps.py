import random
from collections import Counter

import pytest

from repo_notes.notes.caps import cut_to_cap, pointer_line


def random_blocks(rng):
    for number in range(rng.randint(30, 80)):
        rows = [f"{number}.{row}" for row in range(rng.randint(1, 8))]
        yield rng.choice(
            [
                f"{'#' * rng.randint(2, 4)} Heading {number}",
                f"- item {number}" + "".join(f"\n  - {row}" for row in rows[1:]),
                "```\n" + "".join(f"# code {row}\n\n" for row in rows) + "```",
                f"| head {number} |\n|---|" + "".join(f"\n| {row} |" for row in rows),
                "\n".join(f"Prose {row}" for row in rows),
            ]
        )


@pytest.mark.parametrize("seed", range(60))
def test_capping_loses_no_line_splits_no_block_and_keeps_the_newest(seed):
    rng = random.Random(seed)
    blocks = ["# Title", *random_blocks(rng)]
    blocks.insert(rng.randint(1, len(blocks)), "- just written")
    body = "\n\n".join(blocks) + "\n"
    cut = cut_to_cap(body, 60, set(body.split("\n")) - {"- just written"}, "archive/x.md")
    assert len(cut.kept.splitlines()) <= 60
    assert cut.kept.startswith("# Title\n")
    assert cut.kept.endswith(pointer_line("archive/x.md") + "\n")
    assert "- just written" in cut.kept
    assert not Counter(filter(None, body.split("\n"))) - Counter((cut.kept + cut.moved).split("\n"))
    assert all(block in cut.kept or block in cut.moved for block in blocks)
