from rulec.front.pipeline import compile_source
from tests.commands import rulec


def test_a_rule_string_goes_to_standard_output():
    done = rulec("import", "B36/S23:T64,32")
    assert compile_source(done.stdout).size == (64, 32)


def test_the_rule_of_a_pattern(tmp_path):
    (tmp_path / "p.rle").write_text("x = 1, y = 1, rule = /2/3\no!")
    rulec("import", "p.rle", "-o", "p.rules", cwd=tmp_path, check=True)
    assert len(compile_source((tmp_path / "p.rules").read_text()).states) == 3


def test_a_refusal_leaves_the_output_alone(tmp_path):
    (tmp_path / "out.rules").write_text("precious")
    done = rulec("import", "Gone.rule", "-o", "out.rules", cwd=tmp_path)
    assert (done.returncode, done.stderr) == (1, "error: Gone.rule: no such file\n")
    assert (tmp_path / "out.rules").read_text() == "precious"
