from rulec.front.pipeline import compile_source
from rulec.ir.materials import groups, materials

KITCHEN = compile_source("""
class powder
class liquid
class unused
class deep = water[2..3]
class sweet = sugar | honey
class still = air | pan
state air black { in liquid }
state salt white { in powder }
state water[1..3] blue { in liquid }
state sugar white { in powder }
state honey gold { in liquid }
state pan gray
state lid gray
""")


def test_a_family_is_one_material():
    found = [(each.name, list(each.numbers)) for each in materials(KITCHEN)]
    assert found[1:4] == [("salt", [1]), ("water", [2, 3, 4]), ("sugar", [5])]


def test_only_classes_that_stand_apart_are_headings():
    assert [(name, [each.name for each in members]) for name, members in groups(KITCHEN)] == [
        ("powder", ["salt", "sugar"]),
        ("liquid", ["water", "honey"]),
        ("still", ["pan"]),
        ("", ["air", "lid"]),
    ]
