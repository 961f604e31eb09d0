"""The module in the tools that web developers put it through."""

import shutil
import subprocess

import pytest
from playwright.sync_api import sync_playwright

from tests.building.hosts import HERE, built
from tests.building.samples import TUNED
from tests.commands import needs

pytestmark = needs("npm")

PACKAGES = [
    "typescript@5.9.3",
    "old-typescript@npm:typescript@5.4.5",  # whose typed arrays take no type argument
    "@babel/core@7.29.21",
    "@babel/preset-env@7.29.20",
    "@vue/reactivity@3.5.49",
]
TYPED = """\
import { World } from "./w.mjs";

const world = await World.create();
const image = new ImageData(world.rgba(), world.width);
new ImageData(world.rgba(image.data), world.width);
new Blob([world.cells(), world.quantity("heat")]);
world.restore(world.snapshot());
// @ts-expect-error
const text: string = world.cells();
"""
WRAPPED = """\
import assert from "node:assert/strict";
import { ref } from "@vue/reactivity";
import { World } from "./w.mjs";

const [plain, first, second] = await Promise.all([1, 2, 3].map(() => World.create()));
const worlds = [plain, ref(first).value, new Proxy(second, {})];
for (const world of worlds) {
  world.seed = 3;
  world.reset();
  world.step(2);
}
for (const world of worlds) assert.deepEqual([world.generation, world.rgba()], [2, plain.rgba()]);
"""
BABEL = """\
const options = { presets: [["@babel/preset-env", { modules: false }]] };
const { code } = require("@babel/core").transformFileSync("w.mjs", options);
require("node:fs").writeFileSync("babel.mjs", code);
"""
CROWD = """async (text) => {
    const module = new Blob([text], { type: "text/javascript" });
    const { World } = await import(URL.createObjectURL(module));
    const create = (_, n) => World.create({ seed: n % 2 });
    const worlds = await Promise.all(Array.from({ length: 2000 }, create));
    for (const world of worlds) world.step(3);
    return new Set(worlds.map((world) => world.cells().join())).size;
}"""


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    built(TUNED, "node", folder)
    flags = "--prefer-offline", "--ignore-scripts", "--no-audit", "--no-fund"
    subprocess.run(["npm", "install", "--prefix", folder, *flags, *PACKAGES], check=True)
    return folder


def node(project, *arguments):
    subprocess.run(["node", *arguments], cwd=project, check=True)


@pytest.mark.parametrize("package", ["typescript", "old-typescript"])
def test_the_types_suit_the_browser_s_own(project, package):
    (project / "typed.mts").write_text(TYPED)
    flags = "--strict", "--noEmit", "--module", "nodenext", "--target", "es2022"
    node(project, f"node_modules/{package}/bin/tsc", *flags, "typed.mts")


def test_a_world_works_through_a_proxy(project):
    node(project, "--input-type=module", "--eval", WRAPPED)


def test_the_module_works_after_babel(project):
    node(project, "--eval", BABEL)
    node(project, HERE / "mistakes.mjs", "babel.mjs")


@needs("chromium")
def test_a_browser_holds_thousands_of_small_worlds(project):
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        assert page.evaluate(CROWD, (project / "w.mjs").read_text()) == 2  # one for each seed
