"""The manual's Python examples."""

import re
import subprocess
import sys
from textwrap import dedent

import pytest

from tests.actors import ROOT

BLOCK = re.compile(r"^ *```python\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)
BLOCKS = {
    str(page.relative_to(ROOT)): BLOCK.findall(page.read_text(encoding="utf-8"))
    for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))
}


@pytest.mark.parametrize("page", [page for page, blocks in BLOCKS.items() if blocks])
def test_the_examples_of_a_page_run_in_order_in_an_empty_folder(page, tmp_path):
    (script := tmp_path / "examples_of_page.py").write_text(
        "\n".join(map(dedent, BLOCKS[page])), encoding="utf-8"
    )
    (folder := tmp_path / "empty").mkdir()
    ran = subprocess.run([sys.executable, script], cwd=folder, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
