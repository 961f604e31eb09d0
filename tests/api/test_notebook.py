import io
import re
from base64 import b64decode

import nbclient
import nbformat
import numpy as np
from PIL import Image

import rulec
from tests.worlds import DRIFT


def test_a_real_kernel_shows_a_picture_and_an_animation(tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    sources = [
        f"import rulec\nworld = rulec.loads({DRIFT!r}).world(seed=1, engine='reference')\nworld",
        "world.animate(3, every=2, scale=1)",
    ]
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(s) for s in sources])
    nbclient.NotebookClient(notebook, timeout=120, kernel_name="python3").execute()
    still, moving = (cell.outputs[0].data for cell in notebook.cells)

    world = rulec.loads(DRIFT).world(seed=1, engine="reference")
    picture = np.asarray(Image.open(io.BytesIO(b64decode(still["image/png"]))))
    assert np.array_equal(picture, world.rgb().repeat(71, axis=0).repeat(71, axis=1))
    gif = Image.open(io.BytesIO(b64decode(re.search('base64,(.*)"', moving["text/html"])[1])))
    assert gif.n_frames == 3
    for frame in range(3):
        world.step(2)
        gif.seek(frame)
        assert np.array_equal(gif.convert("RGB"), world.rgb())
