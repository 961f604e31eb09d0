"""Someone at the playground, who uses its controls by their labels."""

import base64
import json
import zlib

from playwright.sync_api import expect

from tests.page.visitor import Visitor

PATIENCE = 60_000  # milliseconds, since the compiler may have to load on a busy machine

_DROP = """([name, base64]) => {
    const dataTransfer = new DataTransfer();
    const bytes = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
    dataTransfer.items.add(new File([bytes], name));
    const drop = new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true });
    document.querySelector(".cm-content").dispatchEvent(drop);
}"""
_MIDDLE_OF = """(word) => {
    const walker = document.createTreeWalker(document.querySelector(".cm-content"), 4);
    const found = [];
    while (walker.nextNode()) if (walker.currentNode.data === word) found.push(walker.currentNode);
    const { x, y, width, height } = found.at(-1).parentElement.getBoundingClientRect();
    return [x + width / 2, y + height / 2];
}"""


def link(text, main="own.rules", **more):
    """Written from the manual's account of the format."""
    record = {"version": 1, "main": main, "files": {main: text}, "seed": "7", **more}
    packed = base64.urlsafe_b64encode(zlib.compress(json.dumps(record).encode()))
    return f"v1.{packed.decode().rstrip('=')}"


class Author:
    def __init__(self, page):
        self.page, self.editor = page, page.get_by_role("textbox", name="Rules")
        page.set_default_timeout(PATIENCE)

    def go(self, hash):
        """To another address in the same tab, which keeps its compiler."""
        self.leaving(lambda: self.page.evaluate("(hash) => { location.hash = hash }", hash))

    def leaving(self, act):
        """Does something that opens other work, and waits for that."""
        old = self.page.locator("#frame").element_handle()
        act()
        self.page.wait_for_function("(frame) => !frame.isConnected", arg=old)

    def open(self, text, **more):
        self.go(link(text, **more))
        self.sees("status", "running")
        return self.world

    @property
    def world(self):
        return Visitor(self.page, self.page.locator("#frame").element_handle().content_frame())

    def sees(self, element, text):
        expect(self.page.locator(f"#{element}")).to_contain_text(text, timeout=PATIENCE)

    def click(self, *names):
        for name in names:
            self.page.get_by_role("button", name=name, exact=True).click()

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def write(self, text, *, after=False):
        self.editor.focus()
        self.press("Control+End" if after else "Control+a")
        self.page.keyboard.insert_text(text)

    def point_at(self, word):
        """The last place where it is highlighted."""
        self.editor.get_by_text(word, exact=True).last.wait_for()
        self.page.mouse.move(*(point := self.page.evaluate(_MIDDLE_OF, word)))
        return point

    def answer(self, text):
        self.page.locator("#answer").fill(text)
        self.press("Enter")

    def download(self, name):
        self.click("Download")
        with self.page.expect_download() as coming:
            self.page.get_by_role("button", name=name).click()
        return coming.value

    def drop(self, name, content):
        self.page.evaluate(_DROP, [name, base64.b64encode(content).decode()])

    def shared(self):
        self.click("Share")
        self.sees("link-note", "This link holds")
        self.page.locator("#link").wait_for()
        address = self.page.locator("#link").input_value()
        self.press("Escape")
        return address.partition("#")[2]
