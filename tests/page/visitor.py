"""Someone at a built page, who uses its controls by their labels and reads its pixels back."""

import io

import numpy as np
from PIL import Image

AIR, SAND, STONE = "#101010", "#ffcc00", "#8080ff"
MARKUP = "</script><!--<script><img src=x onerror=\"document.title='ran'\"> & ${1} `é` \\"
NAME = "<b>'tank\" &amp;<!--<script>"

MATERIALS = """\
state air   '.' #101010
state sand  's' #ffcc00
state stone '#' #8080ff { heat = 40 }
state ember[1..3] #400000 #ff0000
state chaff 'c' grainy #00ff00 #00aa00 #005500
"""
RULES = f"""\
// {MARKUP}
use "materials.rules"
size 40 x 30
edges wall
param slip = 100%
param cover = 50%
param rate = 1
field heat in 0..100 = 10
layer wear in 0.0..1.0
class powder = sand | chaff
class solid = stone
rule fall {{ [powder]; air if chance(slip) -> move (0, 1) }}
rule warm {{ [stone] -> heat = heat + rate, wear = wear + 0.125 }}
init floor {{
    fill stone if y == height - 1
    draw "......"
}}
init storm {{
    fill cover sand | chaff if y < 20
    fill stone if y == height - 1
}}
"""

DESKTOP = {"viewport": {"width": 1000, "height": 700}}
PHONE = {"viewport": {"width": 360, "height": 640}, "has_touch": True, "is_mobile": True}

_PIXELS = """(canvas) => {
    const { width, height } = canvas;
    return [width, canvas.getContext("2d").getImageData(0, 0, width, height).data.join()];
}"""
_FRAMES = "async (count) => { while (count--) await new Promise(requestAnimationFrame); }"


class Visitor:
    def __init__(self, page, frame=None):
        self.page, self.frame = page, frame or page.main_frame
        self.canvas = self.frame.locator("#world")
        self.wait()

    def wait(self):
        """Until the page has started."""
        self.frame.locator("#generation:not(:empty)").wait_for(state="attached")

    def settle(self, frames=2):
        self.frame.evaluate(_FRAMES, frames)

    def text(self, element):
        self.settle()
        return self.frame.locator(f"#{element}").text_content()

    @property
    def generation(self):
        return int(self.text("generation").split()[1].replace(",", ""))

    def pixels(self):
        self.settle()
        width, numbers = self.canvas.evaluate(_PIXELS)
        return np.array(numbers.split(","), np.uint8).reshape(-1, width, 4)[..., :3]

    def cells_of(self, colour):
        same = (self.pixels() == list(bytes.fromhex(colour[1:]))).all(axis=2)
        return {(int(x), int(y)) for y, x in zip(*same.nonzero(), strict=True)}

    def screenshot(self):
        self.settle()
        return Image.open(io.BytesIO(self.page.screenshot())).convert("RGB")

    def point(self, x, y):
        """The middle of a cell, on the screen."""
        box = self.canvas.bounding_box()
        scale = box["width"] / int(self.canvas.get_attribute("width"))
        return box["x"] + (x + 0.5) * scale, box["y"] + (y + 0.5) * scale

    def control(self, role, name):
        return self.frame.get_by_role(role, name=name, exact=True)

    def click(self, *names):
        for name in names:
            self.control("button", name).or_(self.control("radio", name)).click()

    def slide(self, name, key):
        self.frame.get_by_role("slider", name=name).press(key)

    def reading(self, slider):
        self.settle()
        return self.frame.get_by_role("slider", name=slider).get_attribute("aria-valuetext")

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def stroke(self, *cells, button="left"):
        first, *others = (self.point(*cell) for cell in cells)
        self.page.mouse.move(*first)
        self.page.mouse.down(button=button)
        for point in others:
            self.page.mouse.move(*point)
        self.page.mouse.up(button=button)

    def touch(self, *moments):
        """At each moment, where every finger is. Then they all lift."""
        device, fingers = self.page.context.new_cdp_session(self.page), 0
        for points in [*moments, []]:
            kind = "Start" if len(points) > fingers else "Move" if points else "End"
            touches = [{"id": n, "x": x, "y": y} for n, (x, y) in enumerate(points)]
            # All at one time, as far as the page can tell, however slow this machine is.
            event = {"type": f"touch{kind}", "touchPoints": touches, "timestamp": 2e9}
            device.send("Input.dispatchTouchEvent", event)
            fingers = len(points)

    def download(self, *names):
        with self.page.expect_download() as coming:
            self.click(*names)
        return coming.value

    def open(self, path):
        """Gives what the page says of it."""
        self.click("Menu")
        with self.page.expect_file_chooser() as asking:
            self.click("Open a world")
        asking.value.set_files(path)
        self.frame.locator("#notice", has_text=path.name).wait_for()
        return self.text("notice")
