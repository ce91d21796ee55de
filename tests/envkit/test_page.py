"""`report --html`, in a real browser."""

import os
import shlex
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from saved_runs import GEO_RUN, PANDAS_RUN, altered, episodes, geo_run

NASTY = (
    "\n</pre></script><script>document.title='ran'</script>"
    "<img src=x onerror=\"document.title='ran'\"> {{ 7 * 7 }} &amp; \"'"
)


@pytest.fixture(scope="module")
def browser():
    program = next(
        filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
    )
    if not program and not os.environ.get("ENVKIT_REQUIRE_BROWSER"):
        pytest.skip("there is no Chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def visit(browser, envkit, tmp_path):
    """Opens the report of some runs, and checks that it fetched nothing and logged no error."""
    page, file, noise = browser.new_page(offline=True), tmp_path / "report.html", []
    page.on("request", lambda request: noise.append(request.url))
    page.on("console", lambda message: noise.append(message.text))
    page.on("pageerror", noise.append)

    def opened(*runs):
        envkit("report", *runs, "--html", file)
        page.goto(file.as_uri())
        return page

    yield opened
    page.close()
    assert {str(line).partition("#")[0] for line in noise} == {file.as_uri()}


@pytest.fixture
def sweep(tmp_path):
    solved = {"step-0": [0, 1, 0], "step-100": [1, 0, 0], "step-50": [1, 1, 0]}
    return [geo_run(tmp_path / name, enumerate(hits)) for name, hits in solved.items()]


def listed(page):
    return page.locator(".rollout:visible > :first-child")


def choose(page, **filters):
    for name, value in filters.items():
        page.locator(f"select[name={name}]").select_option(value)


def test_filters_and_a_transcript(visit, envkit):
    page = visit(PANDAS_RUN)
    expect(page.get_by_role("row", name="all 8 8 0 0.500")).to_be_visible()
    expect(listed(page)).to_have_count(8)
    expect(page.get_by_text("sample")).to_have_count(0)

    choose(page, outcome="failed")
    expect(listed(page)).to_have_text(["0.1", "1.1", "4.1", "7.1"])
    choose(page, kind="reconcile")
    expect(listed(page)).to_have_text(["1.1", "7.1"])
    expect(page.get_by_text("2 of the 8 rollouts")).to_be_visible()

    listed(page).first.click()
    opened = page.get_by_role("dialog")
    expect(opened.locator(".differences td")).to_contain_text(["Lighting.sum", "241.94", "241.95"])
    expect(opened.locator("[data-label=command]")).to_contain_text("python3 -c 'import json")
    command = shlex.split(opened.locator("code").inner_text())
    assert "Reward 0.000: wrong sum" in envkit(*command[1:])

    page.get_by_role("button", name="Close").click()
    choose(page, failure="no file")
    expect(listed(page)).to_have_text(["7.1"])
    page.get_by_role("button", name="Clear").click()
    expect(listed(page)).to_have_count(8)
    page.get_by_role("link", name="refunds ignored: 1").click()
    expect(listed(page)).to_have_text(["4.1"])
    expect(listed(page)).to_be_in_viewport()
    expect(page.locator("#rollouts")).to_be_focused()


def test_links_back_and_the_keyboard(visit):
    page = visit(PANDAS_RUN)
    opened, lines = page.get_by_role("dialog"), page.locator(".rollout:visible")
    choose(page, outcome="failed")
    lines.nth(1).press("Enter")
    expect(opened).to_contain_text("Task 1: reconcile")
    page.get_by_role("button", name="Next").press("Enter")
    expect(opened).to_contain_text("Task 4: settle")
    link = page.url
    page.keyboard.press("Escape")
    expect(lines.nth(2)).to_be_focused()
    assert page.url.endswith("#outcome=failed")

    for title in ("Task 4", "Task 1"):
        page.go_back()
        expect(opened).to_contain_text(title)
    page.go_back()
    expect(lines.nth(1)).to_be_focused()
    page.go_back()
    expect(lines).to_have_count(8)

    page.goto("about:blank")
    page.goto(link)
    expect(opened).to_contain_text("Task 4: settle")
    expect(lines).to_have_count(4)
    page.goto(link.replace("4.1", "<b>"))
    expect(opened).to_contain_text("pandas-run/<b> is not on this page")


def test_tasks_that_changed_open_side_by_side(visit, sweep):
    page = visit(*sweep)
    pair = page.locator(".pair:visible")
    expect(page.locator(".curve circle")).to_have_count(3)
    expect(page.locator(".ticks > span")).to_have_text(["step-0", "step-50", "step-100"])
    expect(pair.locator("section")).to_have_text(["Gained: 1 0", "Lost: 1 1", "Still failed: 1 2"])
    expect(pair).to_contain_text("step-100 minus step-0: +0.0 points")
    choose(page, compare="step-50 → step-100")
    expect(pair).to_contain_text("step-100 minus step-50: -33.3 points")

    pair.get_by_role("link", name="1").click()
    columns = page.locator(".attempt > summary")
    expect(columns).to_have_text(["step-0 1.1 solved", "step-50 1.1 solved", "step-100 1.1 failed"])
    assert len({column.bounding_box()["y"] for column in columns.all()}) == 1
    page.keyboard.press("Escape")
    expect(pair.get_by_role("link", name="1")).to_be_focused()


def test_a_wrong_table_is_beside_its_key(visit, tmp_path):
    def spoil(trace):
        header, *rows = (line.split(",") for line in trace["task"]["data"]["key"].splitlines())
        rows[40][1] = "<b>Zoë"
        trace["info"]["artifact"] = "\r\n".join(map(",".join, [header, *rows[:-1]]))

    header, *rows = (
        line.split(",")
        for episode in episodes(PANDAS_RUN)
        for line in episode["task"]["data"]["key"].splitlines()
        if episode["task"]["data"]["idx"] == 0
    )
    page = visit(altered(PANDAS_RUN, tmp_path, 0, spoil))
    listed(page).first.click()
    ours, key = page.locator(".sheets section").all()
    expect(ours.locator("thead th")).to_have_text(["", *header])
    expect(ours.locator("tr:has(mark) :is(th, mark)")).to_have_text(["41", "<b>Zoë"])
    expect(key.locator("mark")).to_have_text([rows[40][1], *rows[-1]])
    assert ours.bounding_box()["y"] == key.bounding_box()["y"]


def test_a_models_text_stays_text(visit, tmp_path):
    def garble(trace):
        trace["nodes"][-1]["message"]["content"] = f"{NASTY}\u202e\ud800 1\xa02\r\n"
        trace["agent"]["config"]["model"] = NASTY
        trace["task"]["data"] |= {"prompt": NASTY, "steps": [NASTY, "\ud800"]}
        trace["info"] |= {"artifact": NASTY, "reason": NASTY, "failure": NASTY}

    page = visit(altered(PANDAS_RUN, tmp_path / '<b>"run&', 0, garble))
    choose(page, failure=NASTY.replace("\n", "\\n"), step="\\ud800")
    listed(page).click()
    reply = page.locator("[data-label=reply] pre")
    assert reply.text_content() == f"{NASTY}\\u202e\\ud800 1\xa02\n"
    assert page.locator("#shown > .entry pre").text_content() == NASTY
    assert page.title().endswith('<b>"run&: envkit report')
    assert (page.locator("script:not([type])").count(), page.locator("img").count()) == (1, 0)


def test_errors_stand_in_the_headline(visit, tmp_path):
    page = visit(geo_run(tmp_path / "run", enumerate([True] * 2 + [None] * 20)))
    expect(page.locator(".headline")).to_have_text("Solved 2 of 22 rollouts, and 20 errored.")


def test_runs_of_any_sizes_are_whole_if_they_fit(visit, tmp_path, monkeypatch):
    monkeypatch.setattr("envkit.runs.page.rollouts.ROLLOUTS_SHOWN", 38)
    page = visit(geo_run(tmp_path / "large", enumerate([True] * 30)), GEO_RUN)
    expect(page.get_by_text("38 of the 38 rollouts")).to_be_visible()


def test_a_sample_says_so_and_keeps_the_rare_and_the_changed(visit, tmp_path, monkeypatch):
    monkeypatch.setattr("envkit.runs.page.rollouts.ROLLOUTS_SHOWN", 20)
    before = geo_run(tmp_path / "a", enumerate([False] * 3 + [True] * 97))
    after = geo_run(tmp_path / "b", enumerate([True] * 99 + [None]))
    page = visit(before, after)
    expect(page.get_by_text("This page holds a sample: 20 of the 200 rollouts")).to_be_visible()
    choose(page, outcome="errored")
    expect(listed(page)).to_have_text(["99.1"])
    expect(page.get_by_text("1 of the 20 in this page's sample")).to_be_visible()
    page.locator(".chips").get_by_role("link", name="2").click()
    expect(page.locator(".attempt > summary")).to_have_text(["a 2.1 failed", "b 2.1 solved"])


def test_plots_on_a_phone_in_the_dark(visit, sweep):
    page = visit(*sweep)
    page.set_viewport_size({"width": 360, "height": 800})
    page.emulate_media(color_scheme="dark")
    page.get_by_text("step-0 in full").click()
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    for chart in (".curve", ".guesses"):
        label = page.locator(f"{chart} text").first
        assert label.bounding_box()["height"] >= 12
        expect(label).to_have_css("fill", "rgb(163, 174, 191)")
