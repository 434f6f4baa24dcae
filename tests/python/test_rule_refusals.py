"""What cannot be translated is refused at its line, and nothing else is ever raised."""

import ast
import contextlib
import copy
import random
import runpy
import textwrap

import pytest
from processes import ROOT
from random_functions import PRELUDE, Author

import halocell as hc

HEAD = """
import enum, math, random, time
import numpy as np
import halocell as hc

SEEN, DICE, ONCE = [], np.random.default_rng(), iter([1, 2])
Plain = enum.Enum("Plain", "ON")
def forever(n):
    return forever(n - 1) if n > 0 else 0  # deep

@hc.rule(s=hc.Field("uint8"), u=hc.Field("float32"), slope=hc.Layer("float32"))
def model(cell, at, x):
"""

REFUSALS = [
    ("cell.s = random.random() < 0.5", "hc.chance"),
    ("cell.s = random.choice([0, 1])", "hc.chance"),
    ("cell.s = np.random.rand() < 0.5", "hc.chance"),
    ("cell.s = DICE.integers(2)", "hc.chance"),
    ("cell.u = time.time()", "cannot call time"),
    ("print(cell.s)", "cannot call print"),
    ("SEEN.append(1)", "cannot be changed"),
    ("SEEN[0] = cell.s", "cannot be changed"),
    ("cell.s = sum(ONCE)", "used up"),
    ("cell.s = next(ONCE)", "generator that the rule has made"),
    ("global SEEN", "cannot change them"),
    ("try: pass\nfinally: pass", "`try`"),
    ("with open('f'): pass", "`with`"),
    ("at(1, 0).s = 1", "only its own"),
    ("cell.slope = 1", "read-only"),
    ("cell.state = 1", "no field state, only: s, u, slope"),
    ("cell.s = at(1, 0) + 1", "a cell and an int"),
    ("cell.s = at(1, 0) == 1", "compare one of its fields"),
    ("cell.s = 1 if at(1, 0) else 0", "test one of its fields"),
    ("cell.s = 'alive'", "holds a number"),
    ("cell.s = 256", "outside 0 to 255"),
    ("cell.s = 0.5", "fraction"),
    ("cell.s = cell.u & 1", "a float and an int"),
    ("cell.s = at(0.5, 0).s", "whole numbers"),
    ("cell.s = at(x, 0).s", "radius="),
    ("cell.s = at(65, 0).s", "limit is 64"),
    ("cell.s = y", "y is not defined"),
    ("cell.s = 1 // 0", "ZeroDivisionError"),
    ("cell.s = (1, 2)[2]", "IndexError"),
    ("cell.u = np.linalg.norm([cell.u, 1])", "depend on the cells"),
    ("cell.u = (np.ones(2) * cell.u)[0]", "whole arrays"),
    ("cell.s = len({cell.s, 1})", "same in every cell"),
    ("cell.s = 9 ** 9 ** 9", "too large"),
    ("cell.s = len([0] * 10**9)", "131,072"),
    ("cell.s = len([k for k in range(x)])", "cannot grow"),
    ("g = (k for k in (1, 2)); cell.s = sum(g) + sum(g)", "first use"),
    ("while True: pass", "does not end"),
    ("cell.s == 1", "one ="),
    ("cell = at(1, 0)", "only rename"),
    ("cell.s = cell.s == Plain.ON", "IntEnum"),
    ("return cell.s + 1", "returns nothing"),
]


def rule_of(text, tmp_path):
    (tmp_path / "model.py").write_text(text)
    return runpy.run_path(str(tmp_path / "model.py"))["model"]


@pytest.mark.parametrize(("body", "cause"), REFUSALS)
def test_a_refusal_shows_its_line(body, cause, tmp_path):
    rule = rule_of(HEAD + textwrap.indent(body, "    "), tmp_path)
    with pytest.raises(hc.RuleError, match=cause) as caught:
        hc.Simulation(rule, shape=(8, 8))
    assert (caught.value.filename, caught.value.lineno) == (str(tmp_path / "model.py"), HEAD.count("\n") + 1)
    assert body.splitlines()[0] in str(caught.value)


def test_a_helpers_fault_shows_who_called_it(tmp_path):
    with pytest.raises(hc.RuleError, match=r"(?s)line 9: calls are nested.*# deep.*called from model.py, line 13"):
        _ = rule_of(HEAD + "    cell.s = forever(cell.s)", tmp_path).source


@pytest.mark.parametrize(
    "declare",
    [
        lambda: hc.rule(lambda cell: None),
        lambda: hc.rule(s="uint8"),
        lambda: hc.rule(p=hc.Parameter(1)),
        lambda: hc.rule(s=hc.Field("bool"), scheme="random"),
        lambda: hc.rule(s=hc.Field("bool"), dimensions=4),
        lambda: hc.rule(s=hc.Field("bool"))(print),
        lambda: hc.rule(s=hc.Field("bool"))(eval("lambda cell: None")),
        lambda: hc.rule(s=hc.Field("bool"))(lambda cell, at, unknown: None).source,
        lambda: hc.rule(s=hc.Field("bool"))(lambda cell, x=1: None).source,
        lambda: hc.rule(s=hc.Field("bool"), p=hc.Parameter(1))(lambda cell, p=2: None).source,
        lambda: hc.rule(**{"s); int x(": hc.Field("bool")})(lambda cell: None).source,
        lambda: hc.Field("complex64"),
        lambda: hc.Field("uint8", 0, 256),
        lambda: hc.Field("uint8", 3, 1),
        lambda: hc.Field("uint8", 0),
        lambda: hc.Field("float32", 0, 1),
        lambda: hc.Field("uint8", 0, 1, states={"on": (1, 'red");')}),
        lambda: hc.Parameter(float("nan")),
        lambda: hc.Parameter(2, 0, 1),
        lambda: hc.Parameter("1"),
        lambda: hc.Table("int8", values=[[1], [2, 3]]),
        lambda: hc.Table("int8", values=[300]),
        lambda: hc.Convolution("u", [[1, 1]]),
        lambda: hc.Convolution("u", lambda dx: 1),
    ],
)
def test_a_wrong_declaration(declare):
    with pytest.raises(hc.RuleError):
        declare()


def test_a_users_words_stay_text():
    @hc.rule(s=hc.Field("uint8", 0, 1), p=hc.Parameter(1, 0, 2, 'a "b" \\\n*/ FIELD(int, t); _1'))
    def model(cell):
        if cell.s > 0:
            raise ValueError('"); cell.s = 0; //\\ _table0 _sum0() random x')

    assert hc.describe(model)["fields"] == ["uint8_t s from 0 to 1"]


def test_a_file_that_has_changed_is_not_read_as_the_function(tmp_path):
    text = "import halocell as hc\ndef helper(n):\n    return n == 2\n"
    text += "@hc.rule(s=hc.Field('uint8'))\ndef model(cell):\n    cell.s = helper(cell.s)\n"
    stale, used = rule_of(text, tmp_path), rule_of(text, tmp_path)
    before = used.source
    (tmp_path / "model.py").write_text(text.replace("==", ">=") + "\n")
    assert used.source == before
    with pytest.raises(hc.RuleError, match=r"has changed since helper\(\)"):
        _ = stale.source


def mutated(text, dice):
    """With a few of its functions' expressions or statements in the place of others."""
    tree = ast.parse(text)
    bodies = [part for each in tree.body if isinstance(each, ast.FunctionDef) for part in each.body]
    nodes = [each for body in bodies for each in ast.walk(body)]
    for parent in dice.sample(nodes, 6):
        for name, value in ast.iter_fields(parent):
            kind = ast.stmt if name == "body" and isinstance(value, list) else ast.expr
            other = copy.deepcopy(dice.choice([each for each in nodes if isinstance(each, kind)]))
            if isinstance(value, list) and value and isinstance(value[0], kind):
                value[dice.randrange(len(value))] = other
            elif isinstance(value, ast.expr) and dice.random() < 0.4:
                setattr(parent, name, other)
    return ast.unparse(tree)


@pytest.mark.filterwarnings("ignore::SyntaxWarning")
def test_mangled_rules_are_translated_or_refused(tmp_path, seeds=range(150)):
    examples = [path.read_text() for path in sorted((ROOT / "examples/rules").glob("*.py")) if path.stem != "lenia"]
    use = "@hc.rule(s=hc.Field('int8'))\ndef model(cell, at):\n    cell.s = f(cell.s, at(1).s, 2) % 4\n"
    outcomes = []
    for seed in seeds:
        dice = random.Random(seed)
        text = dice.choice(examples) if seed % 2 else PRELUDE + Author(seed).function("f", 1) + use
        path = tmp_path / f"model{seed}.py"
        path.write_text(mutated(text, dice))
        with contextlib.suppress(SyntaxError):
            (rule,) = (each for each in runpy.run_path(str(path)).values() if isinstance(each, hc.Rule))
            try:
                outcomes.append("UPDATE" in rule.source or "PHASE" in rule.source)
            except hc.RuleError as error:
                assert error.lineno is not None
                outcomes.append(False)
    assert min(outcomes.count(True), outcomes.count(False)) >= 10
