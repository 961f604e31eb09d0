"""HashLife against Golly's, on patterns that Debian's golly package installs."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import PeerMissing, Result, in_turns, require_same, seconds, speed
from benchmarks.worlds import Golly, population
from rulec.api.launch import Launch

GOLLY = Path("/usr/share/golly")
GOLLY_MEMORY = 4096  # MiB: enough that it never collects garbage
# Pattern, generations, our engine, Golly's algorithm.
CASES = [
    ("HashLife/metapixel-galaxy.mc.gz", 2**20, "hashlife", "HashLife"),
    ("HashLife/metapixel-p216-gun.mc.gz", 2**20, "hashlife", "HashLife"),
    ("Life/Signal-Circuitry/Turing-Machine-3-state.rle", 2**20, "hashlife", "HashLife"),
    ("WireWorld/primes.mc", 2**18, "hashlife", "RuleLoader"),
    ("Loops/Evoloop.rle", 20_000, "auto", "RuleLoader"),
]


def compare(path: Path, generations: int, engine: str, algorithm: str) -> Result:
    options = {"rule_dirs": [GOLLY / "Rules"], "threads": 1}
    Launch.open(path, engine="hashlife", **options).simulation().step(1)  # compiles
    launch, populations = Launch.open(path, engine=engine, **options), set()

    def jump() -> float:
        world = launch.simulation()
        return seconds(lambda: (world.step(generations), populations.add(population(world))))

    # Left to itself, Golly takes the fewest powers of two. Shorter steps are sometimes quicker.
    strides = None, (generations & -generations) // (16 if generations >> 16 else 1)
    flags = ["-a", algorithm, "-M", GOLLY_MEMORY, "-s", f"{GOLLY / 'Rules'}/"]
    ours, theirs = in_turns(jump, golly := Golly(path, flags, generations, strides=strides))
    require_same("population", populations, {golly.population})
    work = f"{path.name.partition('.')[0]}, {generations:,} generations, `{engine}`"
    return speed(work, ours, algorithm, theirs, 1)


def measure() -> Iterator[Result]:
    for name, *case in CASES:
        if not (path := GOLLY / "Patterns" / name).exists():
            raise PeerMissing(f"{path} is missing; it comes with Debian's golly")
        yield compare(path, *case)
