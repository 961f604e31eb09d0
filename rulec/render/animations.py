"""GIF and WebP, a frame at a time.

Pillow compresses each frame. Its own animation writers keep every frame in memory, so the few
bytes of container around the frames are written here.
"""

import io
import struct
from typing import IO

import numpy as np
from PIL import GifImagePlugin, Image

from rulec.base.errors import RulecError
from rulec.render.pixels import CLEAR, Packed, channels_of, enlarged, unpack
from rulec.world.grid import Block, Box


def image_of(packed: Packed, scale: int) -> Image.Image:
    """It has an alpha channel only if some pixel has transparency."""
    large = enlarged(packed, scale)
    return Image.fromarray(channels_of(large ^ CLEAR) if (packed & CLEAR).any() else unpack(large))


class _Animation:
    """Each frame holds only the box in which it differs from the one before."""

    def __init__(self, file: IO[bytes], scale: int, ticks_per_frame: float) -> None:
        self._file, self._scale, self._ticks_per_frame = file, scale, ticks_per_frame
        self._previous: Packed | None = None
        self._frames = 0

    def _changed(self, packed: Packed) -> Box:
        if self._previous is None:
            return Box(0, 0, packed.shape[1], packed.shape[0])
        differing = Block(0, 0, packed != self._previous).trimmed()
        return differing.box if differing else Box(0, 0, 1, 1)

    def _advance(self, packed: Packed) -> int:
        """The frame's duration in ticks, rounded so that the errors do not add up."""
        self._previous, self._frames = packed.copy(), self._frames + 1
        end = self._frames * self._ticks_per_frame
        return int(end + 0.5) - int(end - self._ticks_per_frame + 0.5)


class Gif(_Animation):
    def __init__(self, file: IO[bytes], size: tuple[int, int], scale: int, fps: float) -> None:
        # Browsers slow a frame that is shorter than two hundredths of a second to ten.
        super().__init__(file, scale, max(100 / fps, 2))
        file.write(b"GIF89a" + struct.pack("<HHBBB", size[0] * scale, size[1] * scale, 0x70, 0, 0))
        file.write(b"!\xff\x0bNETSCAPE2.0\x03\x01\0\0\0")  # loop for ever

    def add(self, packed: Packed) -> None:
        box, previous = self._changed(packed), self._previous
        patch = box.within(Box(0, 0, 0, 0))
        indices, colours = _indexed(packed[patch])
        options = {"duration": 10 * self._advance(packed), "disposal": 1}
        forms = [self._encoded(indices, colours, box, options)]
        if previous is not None and len(colours) < 768:
            # Leaving what did not change transparent is shorter for sand, and longer for noise.
            clear = len(colours) // 3
            holed = np.where(packed[patch] == previous[patch], np.uint8(clear), indices)
            options["transparency"] = clear
            forms.append(self._encoded(holed, colours + bytes(3), box, options))
        self._file.write(min(forms, key=len))

    def _encoded(
        self, indices: np.ndarray, colours: bytes, box: Box, options: dict[str, int]
    ) -> bytes:
        image = Image.fromarray(enlarged(indices, self._scale))
        image.putpalette(colours)
        offset = box.x * self._scale, box.y * self._scale
        pieces = GifImagePlugin.getdata(image, offset, include_color_table=True, **options)
        data = b"".join(pieces)
        pieces.clear()  # or Pillow's list lives on until a garbage collection
        return data

    def finish(self) -> None:
        self._file.write(b";")


def _indexed(packed: Packed) -> tuple[np.ndarray, bytes]:
    """Indices and their palette. They are exact up to the 256 colours that a GIF frame holds."""
    colours = np.unique(packed)
    if len(colours) <= 256:
        return np.searchsorted(colours, packed).astype(np.uint8), unpack(colours).tobytes()
    reduced = image_of(packed, 1).quantize(256, dither=Image.Dither.NONE)
    return np.asarray(reduced), bytes(reduced.getpalette() or ())


class Webp(_Animation):
    def __init__(self, file: IO[bytes], size: tuple[int, int], scale: int, fps: float) -> None:
        # Browsers slow a frame of ten milliseconds or less to a hundred.
        super().__init__(file, scale, max(1000 / fps, 11))
        file.write(b"RIFF\0\0\0\0WEBP")
        self._chunk(b"VP8X", b"\x02\0\0\0" + _triples(size[0] * scale - 1, size[1] * scale - 1))
        self._chunk(b"ANIM", b"\0\0\0\xff\0\0")  # a black canvas; loop for ever

    def add(self, packed: Packed) -> None:
        box = self._changed(packed)
        box = box.union(Box(box.x & ~1, box.y & ~1, 1, 1))  # a frame starts at even coordinates
        image, still = image_of(packed[box.within(Box(0, 0, 0, 0))], self._scale), io.BytesIO()
        image.save(still, "WEBP", lossless=True, method=2, quality=50)
        x, y = box.x * self._scale // 2, box.y * self._scale // 2
        place = _triples(x, y, image.width - 1, image.height - 1, self._advance(packed))
        # The flag says not to blend. The picture's own chunk follows its 12-byte file header.
        self._chunk(b"ANMF", place + b"\x02" + still.getvalue()[12:])
        if self._file.tell() >= 2**32:
            raise RulecError("a WebP file holds at most 4 GiB; write fewer frames, or an .mp4")

    def _chunk(self, kind: bytes, data: bytes) -> None:
        self._file.write(kind + struct.pack("<I", len(data)) + data)

    def finish(self) -> None:
        length = self._file.tell() - 8
        self._file.seek(4)
        self._file.write(struct.pack("<I", length))


def _triples(*numbers: int) -> bytes:
    return b"".join(number.to_bytes(3, "little") for number in numbers)
