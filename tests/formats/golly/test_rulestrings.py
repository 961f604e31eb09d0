from math import comb

import pytest

from rulec.formats.golly import larger, lifelike, rulestrings
from rulec.formats.golly.naming import recognised
from rulec.formats.rules import imported
from rulec.front.pipeline import compile_source

LIFE_MAP = (
    "MAPARYXfhZofugWaH7oaIDogBZofuhogOiAaIDogIAAgAAWaH7oaIDogGiA6ICAAIAAaIDogIAAgACAAIAAAAAAAA"
)
SPELLINGS = {
    "B3/S23": [
        "b3s23",
        "S23/B3",
        "23/3",
        "s23b3",
        "B3 / S32",
        "B3/S23/C2",
        LIFE_MAP,
        LIFE_MAP + "==",
    ],
    "B2/S": ["/2", "B2", "b2s", "B2aceikn/S"],
    "B/S2": ["2/", "S2"],
    "B2/S23V": ["b2s23v", "23/2V"],
    "B2/S34H": ["34/2h"],
    "345/2/4": ["B2/S345/C4", "B2/S345/4", "B2/S345/G4", "g4b2s345"],
    "/2/3V": ["B2/SV/C3", "B2/S/C3V"],
    "B2-a/S12": ["b2ceikns12", "12/2-a"],
    "1e/2ce/3": ["B2-aikn/S1-c/C3"],
    "W30": ["w30"],
    "R5,C0,M1,S34..58,B34..45,NM": [
        "5,34,45,34,58",
        "R5,C2,S33-57,B34-45",
        "r5,c1,m0,s33..57,b34..45",
    ],
    "R2,C0,S4-7,9-12,B4,11-12,NB": ["R2,C2,S4,5-7,9-12,B4,11,12,NB"],
    "R3,C9,S,B3,N+": [],
    "R2,C0,S,B3,NC": ["R2,C0,M1,S0..0,B3..3,NC"],
    "R2,C0,S3,B4,6,NM": ["R2,C0,S3,B4,6,"],
    "B0/S": [],
}


@pytest.mark.parametrize("usual", SPELLINGS)
def test_spellings(usual):
    for other in [usual, *SPELLINGS[usual]]:
        assert rulestrings.spelling(rulestrings.parse(other)) == usual, other


@pytest.mark.parametrize("rule", [*SPELLINGS, "MAPV79aKA", "MAPV79aKA/5", "B2i3-k/S4qz5y/C256"])
def test_the_imported_program_is_the_rule(rule):
    program = compile_source(imported(f"{rule}:T30,30"))
    assert recognised(program) == rulestrings.parse(rule)


@pytest.mark.parametrize(
    "name", ["Life", "BBM", "Banks-I", "B3/S23x", "Wire", "MAPS", "23", "32S/3"]
)
def test_names_are_not_rule_strings(name):
    assert rulestrings.parse(name) is None


@pytest.mark.parametrize("count", range(9))
def test_hensels_letters_share_out_every_arrangement(count):
    indices = [index for held in lifelike.classes(count).values() for index in held]
    assert len(set(indices)) == len(indices) == comb(8, count)
    assert {index.bit_count() for index in indices} == {count}


def test_the_sizes_of_neighbourhoods():
    sizes = {shape: len(larger.area(shape, 2)) for shape in larger.SHAPES}
    assert list(sizes.values()) == [24, 12, 20, 18, 12, 12, 8, 8, 16, 16]


def test_life_reads_as_a_person_would_write_it():
    assert (
        "rule birth { [dead]  if count(alive) == 3 -> alive }\n"
        "rule death { [alive] if count(alive) not in 2..3 -> dead }\n"
    ) in imported("23/3")
