"""The dashboard as a user meets it. Every wait is on a condition."""

import base64
import re
from contextlib import contextmanager
from types import SimpleNamespace

import openpyxl
from playwright.sync_api import expect

from tests.support.browser import open_tab
from tests.support.files import ROOT
from tests.support.prerequisites import need
from tests.support.results import codes, map_content
from tests.support.servers import until

AXE = ROOT / "node_modules" / "axe-core" / "axe.min.js"
MARKUP = "</script><img src=x onerror=alert(1)>"
BASEMAP = "https://tiles.openfreemap.org"
_FRAMES = "() => new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"

expect.set_options(timeout=60_000)


class Dashboard:
    def __init__(self, tab, server):
        self.tab, self.page, self.server = tab, tab.page, server
        self.asked = []
        """The path and the arguments of each request to the API."""
        self.page.on("request", self._record)

    def _record(self, request):
        if "/api/" in request.url:
            self.asked.append((re.search(r"/api/(\w+)", request.url)[1], request.post_data_json))

    def open(self, link=""):
        self.page.goto(f"{self.server.url}/#{link}" if link else self.server.url)
        return self.settled()

    def reload(self):
        self.page.reload()
        return self.settled()

    def settled(self):
        """Wait until every answer that the page asked for is on it."""
        self.page.wait_for_selector("main[aria-busy=false]", state="attached")
        return self

    def start_over(self, link, *, width=1280, height=720):
        """Undo what a test left behind. A new tab would be slower."""
        self.page.unroute_all(behavior="ignoreErrors")
        self.page.set_viewport_size({"width": width, "height": height})
        self.page.emulate_media(color_scheme="light")
        self.page.evaluate(_FORGET)
        self.open(link)
        self.asked.clear()
        return self

    def check_clean(self):
        """No script failed, and no outside host was asked for."""
        errors, self.tab.errors[:] = list(self.tab.errors), []
        assert [error for error in errors if "Failed to load resource" not in error] == []
        assert self.tab.blocked == []

    def hold(self, path, wanted=lambda args: True):
        """Keep back the matching requests, as a slow network would, in a list of routes."""
        held = []

        def decide(route):
            if wanted(route.request.post_data_json):
                held.append(route)
            else:
                route.fallback()

        self.page.route(f"**/api/{path}", decide)
        return held

    def wait_for(self, condition):
        """Playwright runs routes and listeners only while it is being called."""
        return until(lambda: self.page.evaluate("0") or condition())

    def alert(self):
        return self.page.locator("#notices").get_by_role("alert")

    def button(self, name):
        return self._in_sight("button", name)

    def checkbox(self, name):
        return self._in_sight("checkbox", name)

    def _in_sight(self, role, name):
        """A control that is in a menu of the top row has that menu opened."""
        hidden = self.page.get_by_role(role, name=name, exact=True, include_hidden=True)
        closed = self.page.locator(".menu:not(:popover-open)").filter(has=hidden)
        shown = self.page.get_by_role(role, name=name, exact=True)
        if closed.count() and not shown.count():
            self.page.locator(f"[popovertarget={closed.get_attribute('id')}]").click()
        return shown

    def press(self, name):
        self.button(name).click()
        self.settled()

    def double_click(self, name, first_done=lambda: True):
        """As a person does it: the page has time to answer the first click before the second."""
        self.button(name).hover()
        for count in (1, 2):
            self.page.mouse.down(click_count=count)
            self.page.mouse.up(click_count=count)
            self.wait_for(first_done)
            self.settled()

    def drop(self, *paths, **contents):
        """Drop files on the page, by their paths, or as names with their text or bytes."""
        files = {path.name: path.read_bytes() for path in paths} | contents
        encoded = [
            (name, base64.b64encode(one.encode() if isinstance(one, str) else one).decode())
            for name, one in files.items()
        ]
        assert self.page.evaluate(_DROP, encoded) is False, "the browser must not open them"
        return self.page.locator("#import")

    def pick(self, button, file):
        """Press a button that asks for a file, and give it one."""
        with self.page.expect_file_chooser() as asking:
            self.page.get_by_role("button", name=button).click()
        asking.value.set_files(file)

    def choose_file(self, name, content):
        self.show("sites")
        file = {"name": name, "mimeType": "application/octet-stream", "buffer": content}
        self.pick(re.compile("Choose a(nother)? file"), file)
        named = self.page.locator("#import-title, .list-source .name").filter(has_text=name)
        expect(named.first).to_be_visible()
        if self.settled().page.locator("#import[open]").count():  # it may be of another kind
            self.page.get_by_label("This file holds").select_option("candidates")
            self.press("Rank these sites")

    def show(self, tab):
        """Open a tab by its id, through its question."""
        if not self.page.locator(f"#tab-{tab}").count():
            self.page.locator(f"#ask-{self.page.evaluate(_QUESTION_OF, tab)}").click()
        self.page.locator(f"#tab-{tab}").click()
        self.settled()

    def layer(self, name):
        self.page.get_by_role("combobox", name="Layer").select_option(label=name)
        self.settled()

    def printed(self, title):
        """The frame of the preview that Export opens for the open tab, such as for "plan pack"."""
        self.press(f"Print the {title}")
        frame = self.page.frame_locator("#preview")
        frame.locator(".imprint").first.wait_for()
        return frame

    def enter(self, label, text):
        box = self.page.get_by_label(label, exact=True)
        box.fill(str(text))
        box.press("Enter")
        self.settled()

    def keys(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
        self.settled()

    def add(self, store_format, across=0.55, down=0.4):
        self.press(f"Add {store_format}")
        self.click_map(across, down)

    def spot(self, across, down):
        box = self.page.locator("#surface").bounding_box()
        return round(box["x"] + across * box["width"]), round(box["y"] + down * box["height"])

    def middle_of(self, selector):
        box = self.page.locator(selector).bounding_box()
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def click_map(self, across, down):
        self.drawn()
        self.page.mouse.click(*self.spot(across, down))
        self.settled()

    def drawn(self):
        """Wait until the map is at rest, and has drawn what it was last given."""
        self.page.wait_for_selector("#surface[data-ready]", state="attached")
        self.page.evaluate(_FRAMES)

    def colour_at(self, x, y):
        """The colour of the map's own canvas at a point of the page."""
        self.drawn()
        return tuple(self.page.evaluate(_COLOUR_AT, [x, y]))

    def figure(self, name, within="#outcome"):
        """The exact dollars behind a rounded figure, which must agree with them."""
        found = self.page.locator(f"{within} [data-figure={name}]")
        exact, shown = map(number, found.evaluate("one => [one.title, one.innerText]"))
        assert abs(shown - exact) <= 0.05 * abs(exact)
        return exact

    def copied(self, button):
        self.page.evaluate("navigator.clipboard.writeText('')")
        self.press(button)
        return until(lambda: self.page.evaluate("navigator.clipboard.readText()"))

    def download(self, button):
        if folder := getattr(self.page.context.browser, "downloads", None):
            before = set(folder.iterdir())
            self.button(button).click()
            [file] = self.wait_for(lambda: _finished(set(folder.iterdir()) - before))
            return SimpleNamespace(path=lambda: file, suggested_filename=file.name)
        with self.page.expect_download() as coming:
            self.button(button).click()
        return coming.value

    def args(self):
        """What the address bar holds, as the server reads it."""
        loaded = self.server.call("load_view", link=self.page.url)
        assert loaded["dropped"] == []
        return loaded["args"]

    def agrees_with(self, **args):
        """Check the outcome and every store's row against the API, and return its result."""
        result = self.settled().server.call("what_if", **args)
        unfitted = "unfitted_sales" in codes(result)
        assert self.figure("market") == round(result["scenario"]["market"])
        for name, amount in result["breakdown"].items():
            assert self.figure(name) == round(amount)
        if unfitted:
            sold = sum(store.get("actual_sales", 0) for store in result["stores"])
            assert self.figure("actual_sales") == round(sold)
        else:
            assert self.figure("calendar_revenue") == round(result["scenario"]["calendar_revenue"])
            share = self.page.locator("#outcome [data-figure=share]").inner_text()
            assert share == f"{result['scenario']['share']:.1%}"
        self._change_is("#outcome", result["change"]["revenue"])
        if self.page.locator("#existing").count():
            assert self.page.locator("[data-store]").count() == len(result["stores"])
            for store in result["stores"]:
                row = f"[data-store='{store['id']}']"
                shown = "actual_sales" if unfitted and store["status"] != "new" else "revenue"
                assert self.figure(shown, row) == round(store[shown])
                self._change_is(row, 0 if store["status"] == "new" else store["change"])
        return result

    def _change_is(self, within, change):
        if round(change):
            assert self.figure("change", within) == round(change)
        else:
            assert not self.page.locator(f"{within} [data-figure=change]").count()


_FORGET = """async () => {
    const { app } = await import("/static/js/main.js");
    document.activeElement.blur();
    app.dialog.value = null;
    document.querySelector(":popover-open")?.hidePopover();
    app.arrange({ tab: "stores", last: {}, focus: "normal" });
    app.sites.forgetFile();
    app.importing.close();
    app.forecast.settings.value = { weeks: 26, outage_probability: 0.03 };
    app.map.camera.fit();
    localStorage.clear();
    dispatchEvent(new Event("storage"));
    // A browser does nothing when told to go where it is.
    history.replaceState(null, "", "/");
}"""
_DROP = """(files) => {
    const dataTransfer = new DataTransfer();
    for (const [name, text] of files)
        dataTransfer.items.add(new File([Uint8Array.from(atob(text), c => c.charCodeAt(0))], name));
    const drop = new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true });
    return document.body.dispatchEvent(drop);
}"""
_QUESTION_OF = """async (id) => {
    const { QUESTIONS } = await import("/static/js/shell/questions.js");
    return QUESTIONS.find(({ tabs }) => tabs.some((tab) => tab.id === id)).id;
}"""
_COLOUR_AT = """([x, y]) => {
    const map = document.querySelector("#surface canvas");
    const { left, top } = map.getBoundingClientRect();
    const pen = new OffscreenCanvas(1, 1).getContext("2d");
    pen.drawImage(map, Math.round(left - x), Math.round(top - y));
    return [...pen.getImageData(0, 0, 1, 1).data];
}"""


def _finished(files):
    """Firefox keeps an empty file and a .part file while it saves."""
    return all(file.suffix != ".part" and file.stat().st_size for file in files) and files


def number(text):
    """`+$4.26M` or `$1,234` as a number."""
    sign, digits, unit = re.fullmatch(r"([+-]?)\$([\d,.]+)([kMB]?)", text).groups()
    size = float(digits.replace(",", "")) * {"": 1, "k": 1e3, "M": 1e6, "B": 1e9}[unit]
    return -size if sign == "-" else size


def rows(board, selector):
    """The badge and the name of each row of a list on screen."""
    found = board.page.locator(selector)
    badges, names = (found.locator(part).all_inner_texts() for part in (".badge", ".name"))
    return list(zip(badges, names, strict=True))


def exported(board):
    """The data of the map that the button saves."""
    return content_of(board.download("Map as a web page"))


def sheet(download, name):
    """The rows of a workbook's sheet, by header."""
    with download.path().open("rb") as file:
        head, *rows = openpyxl.load_workbook(file, data_only=True)[name].values
    return [dict(zip(head, row, strict=True)) for row in rows]


def content_of(download):
    return map_content(download.path())


def marked(content, key):
    """The `number` or the `letter` of each of a map's stores that has one, and its name."""
    return [(str(one[key]), one["name"]) for one in content["stores"] if key in one]


def violations(board):
    if not board.page.evaluate("'axe' in window"):
        need(AXE.exists(), "axe-core is absent: run npm install --no-package-lock")
        board.page.evaluate(AXE.read_text("utf-8"))
    found = board.page.evaluate("axe.run({resultTypes: ['violations']})")["violations"]
    return [(one["id"], one["impact"], [node["html"] for node in one["nodes"]]) for one in found]


@contextmanager
def dashboard(browser, server, *, width=1280, height=720, **options):
    """A new tab, which has yet to `open` the page."""
    options |= {
        "permissions": ["clipboard-read", "clipboard-write"],
        "reduced_motion": "reduce",  # a spinner has the page painted again and again
    }
    with open_tab(browser, width=width, height=height, **options) as tab:
        opened = Dashboard(tab, server)
        yield opened
        opened.check_clean()
