"""Small rule files for the tests of running and drawing, which the gallery's edits leave alone."""

LIFE = """
size 12 x 10
param density = 35%
state dead  '.' black
state alive 'o' white
rule birth { [dead]  if count(alive) == 3        -> alive }
rule death { [alive] if count(alive) not in 2..3 -> dead }
init soup { fill density alive }
init glider { draw at (1, 1) ".o."
                             "..o"
                             "ooo" }
"""

# Random moves, a steady palette and a flickering one.
DRIFT = """
size 9 x 7
edges wall
param wind = 30%
state air  '.' #102030
state sand 's' steady #e2c275 #d4b15f #c9a24d
state fire 'f' red orange
conserve sand
rule fall   { [sand]; air -> wind: move (1, 0) -> 50%: move (0, 1) }
rule wander rotate { [fire] air if chance(50%) -> move (1, 0) }
init { fill 40% sand | fire }
"""

GLIDER_RLE = "x = 3, y = 3, rule = B3/S23\nbo$2bo$3o!\n"


def write_samples(folder):
    for name, text in {"l.rules": LIFE, "d.rules": DRIFT, "glider.rle": GLIDER_RLE}.items():
        (folder / name).write_text(text)
