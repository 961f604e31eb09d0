"""The systems and processors that a world can be built for."""

import platform
from typing import NamedTuple

from rulec.backends.numba.machine import Target

ARCHITECTURES = {"x86-64": "x86_64", "arm64": "aarch64"}
LIBRARIES = {".so": "unknown-linux-gnu", ".dylib": "apple-macos11", ".dll": "pc-windows-msvc"}

# In the order of `processor_version` in `host/world.c`. Look-ups go by the features named here.
_X86_VERSIONS = (
    ("x86-64-v2", "+ssse3", 16),
    ("x86-64-v3", "+ssse3,+avx2", 32),
    ("x86-64-v4", "+ssse3,+avx2,+avx512bw,+avx512vbmi", 64),
)


class Platform(NamedTuple):
    suffix: str  # of what the linker makes
    targets: tuple[Target, ...]  # the versions of its kernels, from the least demanding

    @property
    def triple(self) -> str:
        return self.targets[0].triple


def own_architecture() -> str:
    return "arm64" if platform.machine().lower() in ("arm64", "aarch64") else "x86-64"


def library_platform(suffix: str, architecture: str) -> Platform:
    triple = f"{ARCHITECTURES[architecture]}-{LIBRARIES[suffix]}"
    versions = _X86_VERSIONS if architecture == "x86-64" else (("generic", "+neon", 32),)
    return Platform(suffix, tuple(Target(triple, *each, linked=True) for each in versions))
