"""MP4, by piping frames to the ffmpeg that imageio-ffmpeg ships."""

import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from rulec.base.errors import RulecError
from rulec.render.pixels import Packed


def find_ffmpeg() -> str:
    try:
        import imageio_ffmpeg

        return imageio_ffmpeg.get_ffmpeg_exe()
    except (ImportError, RuntimeError):
        raise RulecError(
            "writing .mp4 needs the `video` extra; in a checkout of rulec, run: "
            'pip install ".[video]"'
        ) from None


class Mp4:
    def __init__(self, encoder: subprocess.Popen[bytes], complaints: IO[bytes]) -> None:
        self._encoder, self._complaints = encoder, complaints

    def add(self, packed: Packed) -> None:
        assert self._encoder.stdin
        try:
            self._encoder.stdin.write(packed.astype("<u4", copy=False).tobytes())
        except BrokenPipeError:
            raise self._failure() from None

    def finish(self) -> None:
        self._encoder.communicate()
        if self._encoder.returncode:
            raise self._failure()

    def _failure(self) -> OSError:
        status = self._encoder.wait()
        self._complaints.seek(0)
        said = self._complaints.readline(300).decode(errors="replace").strip()
        return OSError(f"ffmpeg failed: {said or f'it ended with status {status}'}")


@contextmanager
def encoding(path: Path, size: tuple[int, int], scale: int, fps: float) -> Iterator[Mp4]:
    filters = [
        f"scale=iw*{scale}:ih*{scale}:flags=neighbor",
        "format=rgb24",
        "pad=ceil(iw/2)*2:ceil(ih/2)*2",  # some players refuse a video with an odd side
        "scale=out_color_matrix=bt709:flags=area+accurate_rnd",
        "format=yuv420p",
        "setparams=colorspace=bt709:color_primaries=bt709:color_trc=iec61966-2-1",
    ]
    command = [
        *(find_ffmpeg(), "-y", "-v", "error", "-f", "rawvideo", "-pix_fmt", "rgb0"),
        *("-s", "{}x{}".format(*size), "-r", str(fps), "-i", "-", "-vf", ",".join(filters)),
        *("-c:v", "libx264", "-preset", "veryfast", "-crf", "16", "-movflags", "+faststart"),
        *("-f", "mp4", f"file:{path}"),
    ]
    with tempfile.TemporaryFile() as complaints:
        # In a session of its own, so that Ctrl-C reaches only us, and we can end the video.
        encoder = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=complaints,
            start_new_session=True,
        )
        try:
            yield Mp4(encoder, complaints)
        finally:
            encoder.kill()
            with suppress(OSError), encoder:
                pass  # closes the pipe, and waits
