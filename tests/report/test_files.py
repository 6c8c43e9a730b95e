import csv
import re

import pytest

from paceline.cli import main
from paceline.records import Ending, Entry, Race, Run
from tests.report.browser import CHROMIUM, open_page
from tests.report.streams import FAST, race, row, stored

MARKUP = '"></td><script>document.title = "ran"</script><img src="x.png">{{ 7 * 7 }}'
WON = row(race((FAST, 1), ({}, 2)), champion=FAST, plain_seconds=2.0)


@pytest.fixture
def page(tmp_path):
    return tmp_path / "new folder" / "report.html"


def written(page, *options):
    assert main(["report", "--out", str(page), *map(str, options)]) == 0
    return page.read_text(encoding="utf-8")


@pytest.mark.skipif(CHROMIUM is None, reason="Chromium is not installed")
def test_in_a_browser_users_text_stays_text_and_nothing_is_fetched(store_path, page):
    config = {MARKUP: MARKUP}
    void = Run(Entry(config, 0), Ending.VOID, 1.0, note=MARKUP)
    rows = [row(race((config, 1), ({}, 2)), MARKUP, champion=config, note=MARKUP)] * 20
    stored([row(Race((void,), ())), *rows], store_path, MARKUP, defaults=config).close()
    stored([WON] * 5, store_path).close()
    written(page)
    document, console = open_page(page)
    assert console == []  # the page's own policy makes the browser log any script or fetch
    assert "<title>paceline report</title>" in document
    assert not re.search("<(script|img)", document)
    assert "&lt;script&gt;document.title" in document
    assert document.count("<svg") == 4


def test_several_streams_share_one_report_unless_one_is_named(store_path, page):
    for name in ("north", "south"):
        stored([WON], store_path, name).close()
    assert re.findall("<h2>(.*)</h2>", written(page)) == ["north", "south"]
    assert re.findall("<h2>(.*)</h2>", written(page, "--stream", "south")) == ["south"]


def test_a_stream_without_races_has_a_report(store_path, page):
    stored([], store_path).close()
    assert "No instance has been answered yet." in written(page)


def test_crashes_and_barred_configs_are_shown_with_their_causes(store_path, page):
    runs = (
        Run(Entry({"risky": 1}, 0), Ending.VOID, 1.0, note="it claims 18, and 17 checks"),
        Run(Entry({"fragile": 2}, 0), Ending.FAILED, 1.0, note="killed by SIGSEGV"),
    )
    stored([row(Race(runs, ()))], store_path).close()
    faults = written(page).partition("Crashes and barred")[2].partition("</section>")[0]
    assert re.search(r"(?s)1 config barred.*risky=1.*17 checks.*fragile=2.*SIGSEGV", faults)


def test_the_page_does_not_grow_with_the_stream_and_the_csv_has_every_race(store_path, page):
    sheet, sizes = page.with_suffix(".csv"), []
    for _ in range(2):
        stored([WON] * 2100, store_path).close()
        sizes.append(len(written(page, "--csv", sheet)))
    assert sizes[1] < 1.05 * sizes[0]
    assert "2.00" in written(page).partition('class="headline"')[2][:50]
    assert len(sheet.read_text(encoding="utf-8").splitlines()) == 1 + 4200


def test_no_cell_of_the_csv_is_a_formula_and_numbers_stay_numbers(store_path, page):
    names = ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "\r=1", " =1"]
    rows = [row(WON.race, name, objective=-2.5, note=name) for name in [*names, 'é,"x"\n']]
    stored(rows, store_path, "=stream").close()
    written(page, "--csv", page.with_suffix(".csv"))
    with page.with_suffix(".csv").open(encoding="utf-8-sig", newline="") as file:
        read = list(csv.DictReader(file))
    expected = [*(f"'{name}" for name in names), 'é,"x"\n']
    assert [each["instance"] for each in read] == [each["note"] for each in read] == expected
    assert {(each["stream"], each["objective"]) for each in read} == {("'=stream", "-2.5")}


def test_the_store_is_never_overwritten(store_path):
    stored([WON], store_path).close()
    before = store_path.read_bytes()
    assert main(["report", "--out", str(store_path)]) == 2
    assert store_path.read_bytes() == before


def test_a_missing_store_is_a_clear_error(page, capsys):
    assert main(["report", "--out", str(page)]) == 2
    assert "solve an instance first" in capsys.readouterr().err
