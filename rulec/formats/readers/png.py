"""Decoding a PNG with all of its bits."""

import io
import warnings
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rulec.base.errors import RulecError

PNG = b"\x89PNG\r\n\x1a\n"
_MOST_PIXELS = 1 << 26
# Pillow keeps only the high bytes of these layouts. Decoded again under another layout, the file
# gives its low bytes, in the channels listed.
_LOW_BYTES = {
    "RGB;16B": ("RGB;16L", [0, 1, 2]),
    "RGBA;16B": ("RGBA;16L", [0, 1, 2, 3]),
    "LA;16B": ("RGBA", [1, 1, 1, 3]),
}
# Pillow stretches these greys to 8 bits, and from 13.1 on also the one marked as transparent.
_STRETCH = {"L;2": 85, "L;4": 17}


class Picture(NamedTuple):
    """Each channel is indexed [y, x], and goes from 0 to `white`."""

    red: NDArray[Any]
    green: NDArray[Any]
    blue: NDArray[Any]
    alpha: NDArray[Any]

    @property
    def white(self) -> int:
        return int(np.iinfo(self.red.dtype).max)

    @property
    def in_colour(self) -> NDArray[np.bool_]:
        return (self.red != self.green) | (self.red != self.blue)


def decoded(data: bytes, name: str) -> Picture:
    from PIL import Image, UnidentifiedImageError

    try:
        with warnings.catch_warnings(action="ignore"):
            return _channels(data)
    except Image.DecompressionBombError:
        raise RulecError(
            f"{name}: the picture is past the limit of {_MOST_PIXELS:,} pixels"
        ) from None
    except UnidentifiedImageError as error:
        raise RulecError(f"{name}: this PNG is damaged: its header cannot be read") from error
    except (OSError, SyntaxError, ValueError) as error:
        raise RulecError(f"{name}: this PNG is damaged: {error}") from error


def _channels(data: bytes) -> Picture:
    from PIL import Image

    image = Image.open(io.BytesIO(data), formats=["PNG"])
    if image.width * image.height > _MOST_PIXELS:
        raise Image.DecompressionBombError
    layout = str(image.tile[0].args) if image.tile else ""
    if layout in _LOW_BYTES:
        other, order = _LOW_BYTES[layout]
        again = Image.open(io.BytesIO(data), formats=["PNG"])
        again.tile = [again.tile[0]._replace(args=other)]
        samples = np.asarray(image).astype(np.uint16) << 8 | np.asarray(again)[..., order]
    elif image.mode in ("L", "I;16"):
        samples = np.asarray(image)[..., None]
    else:
        samples = np.asarray(image.convert("RGBA"))
    channels = list(np.moveaxis(samples, 2, 0))
    if len(channels) == 4:
        return Picture(*channels)
    alpha = np.full_like(channels[0], np.iinfo(samples.dtype).max)
    if (clear := image.info.get("transparency")) is not None:
        if stretch := _STRETCH.get(layout):
            # Stretched or not, its lowest bits are those of the file.
            clear = (clear & 255 // stretch) * stretch
        alpha[(samples == clear).all(axis=2)] = 0
    red, green, blue = (channels * 3)[:3]
    return Picture(red, green, blue, alpha)
