import random
from collections import Counter

import pytest

from repo_notes.notes.caps import cut_to_cap, pointer_line


def random_blocks(rng):
    """Headings, list items, code, tables and prose, each with a number that makes it unique."""
    for number in range(rng.randint(30, 80)):
        rows = [f"{number}.{row}" for row in range(rng.randint(1, 8))]
        heading = f"{'#' * rng.randint(2, 4)} Heading {number}"
        item = f"- item {number}" + "".join(f"\n  - {row}" for row in rows[1:])
        code = "```\n" + "".join(f"# code {row}\n\n" for row in rows) + "```"
        table = f"| head {number} |\n|---|" + "".join(f"\n| {row} |" for row in rows)
        prose = "\n".join(f"Prose {row}" for row in rows)
        yield rng.choice([heading, item, code, table, prose])


@pytest.mark.parametrize("seed", range(60))
def test_capping_loses_no_line_splits_no_block_and_keeps_the_newest(seed):
    rng = random.Random(seed)
    blocks = ["# Title", *random_blocks(rng)]
    blocks.insert(rng.randint(1, len(blocks)), "- just written")
    body = "\n\n".join(blocks) + "\n"
    old_lines = set(body.split("\n")) - {"- just written"}

    cut = cut_to_cap(body, 60, old_lines, "archive/x.md")

    assert len(cut.kept.splitlines()) <= 60
    assert cut.kept.startswith("# Title\n")
    assert cut.kept.endswith(pointer_line("archive/x.md") + "\n")
    assert "- just written" in cut.kept
    lines_before = Counter(line for line in body.split("\n") if line)
    lines_after = Counter((cut.kept + cut.moved).split("\n"))
    lost_lines = lines_before - lines_after
    assert not lost_lines
    assert all(block in cut.kept or block in cut.moved for block in blocks)
