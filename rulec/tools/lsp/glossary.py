"""What the language's own words mean, for hovering and completion."""

_NEIGHBOURHOOD = "`neighbourhood knight = (1, 2) (2, 1)` names an area for `count`."

KEYWORDS = {
    "size": "`size 160 x 120` sets the width and the height. The default is 40 x 30.",
    "edges": "`edges wrap`, `wall`, `extend` or `infinite` says what lies beyond the last cell. "
    "Of two, the first is for left and right.",
    "grid": "`grid hex` makes the cells hexagons, with six neighbours. The default is `square`.",
    "conflicts": "`conflicts flow` chooses what happens when moves collide: "
    "`overwrite`, `exclusive`, `flow` or `maxflow`.",
    "param": "`param density = 35%` names a constant, which `-D` can override.",
    "state": "`state sand 's' #e2c275` declares a state, with its glyph and colours. "
    "The first is the empty state. `state heat[0..7]` declares a family.",
    "steady": "A cell's colour is chosen by its position, so that it does not flicker.",
    "class": "`class liquid = water | oil` names a set of states. "
    "With no `=`, states join it by `in liquid` in their blocks.",
    "neighbourhood": _NEIGHBOURHOOD,
    "neighborhood": _NEIGHBOURHOOD,
    "conserve": "`conserve sand, water | ice` promises that the number of cells in each set "
    "never changes. It is proved when the file is checked.",
    "rule": "`rule fall { [sand]; air -> move (0, 1) }` is a picture, any conditions, and "
    "changes. For each cell, the first rule that matches wins.",
    "mirror": "The rule also holds mirrored, left to right.",
    "flip": "The rule also holds upside down.",
    "rotate": "The rule also holds at each quarter turn.",
    "pass": "`pass gravity { ... }` groups rules. A generation runs the passes in order.",
    "repeat": "`repeat 4` runs the pass that many times a generation, with fresh draws.",
    "order": "`pass walk order shuffled { ... }` has cells take turns, each of which sees what "
    "earlier ones did. The orders are `shuffled`, `sampled` and `one`.",
    "until": "`until still` repeats the pass until a repeat changes nothing.",
    "init": "`init dunes { ... }` is a scene to start from. The first is the default.",
    "fill": "`fill 60% sand | water if y < 10` gives cells a state of the set, at random.",
    "draw": '`draw at (3, 4) ".s."` paints rows of glyphs, in the centre unless placed.',
    "test": '`test "name" { given ... after 1 ... }` must hold for each of the seeds 0 to 15.',
    "given": "The start of a test: rows of glyphs, which also set the size, or a scene's name.",
    "after": "`after 3` checks generation 3 against rows, or a condition on `total`.",
    "if": "A condition. Every one must hold.",
    "and": "True if both sides are.",
    "or": "True if either side is. Between rows, it lists what else a test accepts.",
    "not": "True if what follows is false.",
    "in": "`in 2..3` or `in {0, 2, 4..6}`. A range includes both ends.",
    "is": "`at(0, 1) is water` is true if that cell holds a state of the set.",
    "at": "`at(dx, dy)` is the cell at that offset; (0, 1) is the one below. "
    "After `draw`, it places the top-left corner.",
    "stay": "Nothing happens, and later rules are not tried.",
    "move": "`move (dx, dy)` takes the particle there, and its cell becomes empty.",
    "swap": "`swap (dx, dy)` exchanges the occupants of this cell and that one.",
    "set": "`set (dx, dy) fire` changes that cell.",
    "count": "`count(SET)` or `count(SET, AREA)` is how many cells of the area hold a state of "
    "the set. The area is `moore` unless named.",
    "chance": "`chance(5%)` is true with that probability, drawn afresh for each cell and pass.",
    "moved": "`moved(PASS)` is true if that pass moved or swapped this occupant, this generation.",
    "level": "`level` or `level(dx, dy)` is a cell's index in its family, or 0 for other states.",
    "total": "`total(SET)` is the number of such cells in the world, "
    "and `total(E)` is the sum of a number over them all.",
    "abs": "`abs(a)` is `a` without its sign.",
    "min": "`min(a, b)` is the smaller of the two.",
    "max": "`max(a, b)` is the larger of the two.",
    "x": "The cell's column, from 0 at the left. In `size`, it parts the width from the height.",
    "y": "The cell's row, from 0 at the top.",
    "t": "The generation being read: 0 in the first step.",
    "width": "The width of the world.",
    "height": "The height of the world.",
    "use": '`use "powders.rules"` brings in a file, and `use shapes` a bundled library.',
    "let": "`let crowd = count(alive)` names a number, a truth or a state. "
    "At the top level it may take arguments.",
    "property": "`property density = 0` declares a constant that each state's block may change.",
    "field": "`field heat in 0.0..999.0 = 20` declares a number that each particle carries.",
    "layer": "`layer elevation in 0..9000` declares a number that stays with each place.",
    "measure": "`measure warmth = total(heat)` names a number of the whole world.",
    "shade": "`shade metal by heat in 400..1500: own red white` colours states by a number.",
    "forbid": '`forbid solid & liquid: "choose one"` makes each state of a set an error.',
    "by": "In `shade`, the number that picks a colour from the gradient.",
    "grainy": "A particle keeps its choice of colour as it moves.",
    "like": "`like water` takes the items of that state's block, under this block's own.",
    "send": "`send heat to (1, 0) rotate: AMOUNT` passes on some of a field or a layer.",
    "to": "In `send`, the offset of the cell that receives.",
    "with": "`-> steam with heat = heat - 40` assigns to fields and layers.",
    "emit": "`-> air emit boom` makes the event `boom` happen, unless the change is refused.",
    "new": "`-> new fire` makes a fresh particle, with its state's starting values.",
    "then": "`if C then A else B` is `A` where `C` holds.",
    "else": "`if C then A else B` is `B` where `C` does not hold.",
    "within": "`within 100 CONDITION` must hold at some generation up to 100.",
}

FUNCTIONS = {
    "floor": "`floor(n)` is the whole number at or below `n`.",
    "round": "`round(n)` is `floor(n + 0.5)`.",
    "sign": "`sign(n)` is -1, 0 or 1.",
    "exp": "`exp(n)` is e to the power `n`.",
    "log": "`log(n)` is the natural logarithm.",
    "sqrt": "`sqrt(n)` is the square root.",
    "sin": "`sin(n)` is the sine of an angle in radians.",
    "cos": "`cos(n)` is the cosine of an angle in radians.",
    "tanh": "`tanh(n)` is the hyperbolic tangent, which runs from -1 to 1.",
    "atan2": "`atan2(a, b)` is the angle of the point with x = `b` and y = `a`, from -pi to pi.",
    "normal": "`normal()` draws a real from the bell curve with mean 0 and deviation 1.",
    "pow": "`pow(a, b)` is `a` to the power `b`. A negative base needs a whole exponent.",
    "clamp": "`clamp(n, low, high)` is `n`, held between the two.",
    "bit": "`bit(n, i)` is bit `i` of a whole number: 0 or 1.",
    "lookup": "`lookup(n, a, b, ...)` is entry `n` of some whole numbers or states, from 0.",
    "random": "`random()` is a real from 0 to below 1, and `random(1..6)` a whole number.",
    "noise": "`noise(SCALE)`, in a scene, is a smooth random real from 0 to 1.",
    "waits": "`waits(dx, dy)` is true if that cell lies outside the box that a game is stepping.",
    "span": "`span(SET, (dx, dy), N)` is how many cells in a row hold the set, up to `N`.",
    "sum": "`sum(E, AREA)` adds up `E`, worked out at each cell of the area.",
    "least": "`least(E, AREA)` is the smallest `E` among the cells of the area.",
    "most": "`most(E, AREA)` is the largest `E` among the cells of the area.",
    "best": "`let (i, j) = best(E, AREA, CONDITION)` is the offset with the greatest `E`.",
    "pick": "`let (i, j) = pick(E, AREA, CONDITION)` is an offset, drawn with weights `E`.",
    "own": "`own(E)`, inside a sum, is `E` at the cell that asks. "
    "In `shade`, `own` is the colour that the cell would have had.",
    "dx": "Inside a sum, how far to the right the cell is of the one that asks.",
    "dy": "Inside a sum, how far the cell is below the one that asks.",
    "run": "How many times this pass has run before, in this generation.",
}

EDGES = {
    "wrap": "What leaves on one side comes back on the other.",
    "wall": "Nothing can leave. Outside reads as the empty state, or as the state named next.",
    "extend": "A wall whose outside reads as the nearest cell inside, with all its quantities.",
    "infinite": "An unbounded plane, empty outside the scene. `size` is the window shown.",
}

GRIDS = {
    "square": "Cells have four sides, and the default area is `moore`.",
    "hex": "Cells have six sides. The default area is `hex`, and `rotate` gives six images.",
}

ORDERS = {
    "shuffled": "A turn for every occupant, in an order that is drawn anew for each run.",
    "sampled": "As many turns as there are cells, each at a cell drawn with equal chances.",
    "one": "A single turn, for the first rule that matches anywhere, at one of its cells.",
}

ENDS = {"still": "The pass stops after a repeat that changes no cell."}

POLICIES = {
    "overwrite": "Changes are carried out in order and the last wins, so particles can be lost.",
    "exclusive": "A particle moves only into a free cell, and each free cell admits one.",
    "flow": "A particle may also follow one that leaves, so a whole chain advances at once.",
    "maxflow": "As `flow`, but the longest chain wins, so as many particles move as possible.",
}

AREAS = {
    "moore": "The 8 cells around this one. `moore(r)` is the square of radius r.",
    "vonneumann": "The 4 cells beside this one. `vonneumann(r)` is the diamond of radius r.",
    "hex": "`moore` without north-east and south-west. `hex(r)` is the hexagon of radius r.",
    "disc": "`disc(r)` is the cells within the distance r, without this one.",
    "region": "`region(SET)` is this cell, and all that cells of the set join to it. "
    "With `at(0, 0)` for the set, they are the cells of its own state. "
    "With a number, they are those where it is the same, and is not 0.",
    "world": "`least(E, world)` and `most(E, world)` take in every cell.",
}
