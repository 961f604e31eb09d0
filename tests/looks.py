"""A program with a little of everything that scenes and colours can do."""

LOOKS = """\
size 75 x 21
edges wrap, wall rock
param share = 40%
param glow = 60.0 in 1..500
field heat in -10.0..10 * glow = 20
field age in 0..1000
layer damp in -3..9 = 1
state air  '.' grainy #101010 #111111
state sand 's' grainy #ff0000 #00ff0040 #0000ff { heat = glow }
state rock '#' steady #808080 #707070 { age = 7 }
state fire 'f' #ffff00 #ff800080 #ff4000
state hue[0..17] red blue
shade sand by heat - heat(1, -1) in 0..glow if age < 4: own red #12345678
shade rock | air by count(rock, region(rock)) + t in 3..16777217 if y % 3 == 0: own white
shade air by sqrt(damp) + x / 70.0 in 0..4: #000000 own #00ffff
rule fall { [sand | fire]; air -> move (0, 1) with age = age + 1 }
init first {
    fill share sand | rock | fire with age = random(0..9), damp = x % 13 - 4
    fill rock if noise(7) > 0.6
    draw at (width / 2, 1) "s*f" "#s."
    fill hue[count(sand, moore(2))] if at(0, 1) is rock and noise(1 + y) < 0.5
    fill with heat = random() * glow if count(sand, region(!air)) > 3
    fill at(-1, 0) if x == 0 or chance(share / 2)
}
init bare {}
"""
