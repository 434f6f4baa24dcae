"""Seeded random Python functions of three whole numbers, in the part of the language that a rule may use."""

import random

SETS = ("{1, 4}", "range(7, -3, -3)")


class Author:
    """A careful one writes nothing that can raise an exception or grow past 64 bits."""

    def __init__(self, seed, is_careful=True, has_floats=True):
        self.dice = random.Random(seed)
        self.is_careful, self.has_floats = is_careful, has_floats
        self.names = 0

    def pick(self, *choices):
        choice = self.dice.choice(choices)
        return choice() if callable(choice) else choice

    def constant(self):
        large = () if self.is_careful else (2**31 - 1, -(2**31), 2**32, 2**62, -(2**63), 2**64 - 1, 10**22)
        return f"({self.pick(0, 1, 1, 2, 2, 3, 4, 5, 7, 8, 10, 255, -1, -2, -3, -8, *large)})"

    def guarded(self, plain, careful):
        return careful if self.is_careful or self.dice.random() < 0.8 else plain

    def real(self, known, depth):
        def n():
            return self.number(known, depth - 1)

        def r():
            return self.real(known, depth - 1) if depth > 1 else f"({n()} * 0.25)"

        return self.pick(
            lambda: f"({n()} / {self.guarded(n(), f'({n()} or 3)')})",
            lambda: f"({r()} {self.pick('+', '-')} {self.pick(r, n)})",
            lambda: f"({r()} {self.pick('%', '//')} {self.pick('1.5', '-0.75', '2')})",
            lambda: f"{self.pick('min', 'max')}({r()}, {self.pick(r, '0.5')})",
            lambda: f"{self.pick('abs', '-')}({r()})",
            lambda: f"math.sqrt({self.guarded(r(), f'abs({r()})')})",
        )

    def sequence(self, known, depth):
        def n():
            return self.number(known, depth - 1)

        item = f"i{self.dice.randrange(1000)}"
        return self.pick(
            lambda: f"[{n()}, {n()}, {n()}]",
            lambda: f"({n()}, {n()})",
            "TABLE",
            "items",
            lambda: f"range({n()} % 4)",
            lambda: (
                f"[{self.number([*known, item], depth - 1)} for {item} in ({n()}, {n()}, 2) "
                f"if {self.truth([*known, item], depth - 1)}]"
            ),
        )

    def truth(self, known, depth):
        def n():
            return self.number(known, depth - 1)

        def t():
            return self.truth(known, depth - 1) if depth > 1 else n()

        def sign():
            return self.pick("<", "<=", "==", "!=", ">", ">=")

        return self.pick(
            lambda: f"({n()} {sign()} {n()})",
            lambda: f"({self.pick(*known)} {sign()} {self.constant()})",
            lambda: f"({n()} {sign()} {n()} {sign()} {n()})",
            lambda: f"({t()} {self.pick('and', 'or')} {t()})",
            lambda: f"(not {t()})",
            lambda: f"({n()} {self.pick('in', 'not in')} {self.pick(self.sequence(known, depth), *SETS)})",
            lambda: f"{self.pick('any', 'all')}(k {sign()} {n()} for k in {self.sequence(known, depth)})",
            lambda: f"(({n()}, {n()}) {sign()} ({n()}, {n()}))",
        )

    def number(self, known, depth):
        if depth <= 0 or self.dice.random() < 0.15:
            return self.pick(*known, *known, self.constant, self.constant)

        def n():
            return self.number(known, depth - 1)

        def s():
            return self.sequence(known, depth)

        def rounded():
            name = self.pick("int", "round", "math.floor", "math.ceil")
            return f"{name}({self.real(known, depth)})" if self.has_floats else n()

        return self.pick(
            lambda: f"({n()} {self.pick('+', '-', '&', '|', '^')} {n()})",
            lambda: f"({n()} {self.pick('+', '-', '*')} {n()})",
            lambda: f"({n()} {self.pick('//', '%')} {self.guarded(n(), f'({n()} or -2)')})",
            lambda: f"({n()} {self.pick('//', '%')} {self.pick(2, 3, 4, 7, -2, -3)})",
            lambda: f"({n()} >> {self.guarded(n(), f'({n()} % 70)')})",
            lambda: f"({n()} << ({n()} % {self.guarded(70, 4)}))",
            lambda: f"(({n()} % 5 - 2) ** ({n()} % 4))",
            lambda: f"({self.pick('-', '~', '+', 'abs')}({n()}))",
            lambda: f"({n()} if {self.truth(known, depth)} else {n()})",
            lambda: f"({n()} {self.pick('and', 'or')} {n()})",
            lambda: self.truth(known, depth),
            lambda: f"{self.pick('min', 'max')}({n()}, {n()})",
            lambda: f"{self.pick('min', 'max')}({s()}, default=9{self.pick('', ', key=abs', ', key=lambda k: k % 3')})",
            lambda: f"{self.pick('sum', 'len')}({s()})",
            lambda: f"{self.pick('TABLE', 'items', 'sorted(items)')}[{self.guarded(n(), f'{n()} % 6 - 3')}]",
            lambda: f"ROWS[{n()} % 2][{n()} % 3]",
            lambda: f"NAMED.get({n()}, {n()})",
            lambda: f"next((k for k in {s()} if k % 2), {n()})",
            lambda: f"helper({n()}, {n()})",
            rounded,
        )

    def kept(self, known):
        value = self.number(known, self.pick(1, 2, 2, 3))
        return self.guarded(value, f"{value} % {self.pick(5, 16, 101)} - {self.pick(0, 0, 7)}")

    def block(self, known, depth, in_loop):
        return [f"    {line}" for _ in range(self.pick(1, 2, 3)) for line in self.statement(known, depth, in_loop)]

    def loop(self, known, depth):
        self.names += 1
        name = f"j{self.names}"
        values = self.pick(
            "range(3)",
            "range(40)" if depth == 2 else "(4, -1)",
            lambda: f"range({self.number(known, 1)} % 3, {self.number(known, 1)} % 7)",
            lambda: f"range({self.number(known, 1)} % 7, -1, -2)",
            lambda: self.sequence(known, 2),
            None,
        )
        head = [f"for {name} in {values}:"]
        if values is None:
            head = [f"{name} = {self.number(known, 1)} % {self.pick(3, 50)}", f"while {name} > 0:", f"    {name} -= 2"]
        ending = ["else:", f"    a = {self.kept(known)}"] if self.dice.random() < 0.2 else []
        return [*head, *self.block([*known, name], depth - 1, True), *ending]

    def statement(self, known, depth, in_loop):
        def condition():
            return self.truth(known, 2)

        simple = [
            lambda: [f"{self.pick('a', 'b', 'c')} = {self.kept(known)}"],
            lambda: [f"{self.pick('a', 'b', 'c')} {self.pick('+=', '-=', '^=')} {self.number(known, 1)} % 9"],
            lambda: [f"a, b, c = b, {self.kept(known)}, a"],
            lambda: [f"items[{self.number(known, 1)} % 3] {self.pick('=', '+=')} {self.kept(known)}"],
            lambda: [
                f"if {condition()}:",
                "    " + self.pick(f"return {self.kept(known)}", *["break", "continue"] * in_loop),
            ],
        ]
        nested = [
            lambda: [f"if {condition()}:", *self.block(known, depth - 1, in_loop)],
            lambda: [
                *(f"if {condition()}:", *self.block(known, depth - 1, in_loop)),
                *(self.pick(f"elif {condition()}:", "else:"), *self.block(known, depth - 1, in_loop)),
            ],
            lambda: self.loop(known, depth),
            lambda: self.loop(known, depth),
        ]
        return self.pick(*simple, *nested * (depth > 0))

    def function(self, name, depth=2):
        body = self.block(["a", "b", "c"], depth, False)
        ending = "    return a + 3 * b - 5 * c + items[0] - 2 * items[1] + 7 * items[2]"
        return "\n".join([f"def {name}(a, b, c):", "    items = [c, 1, a]", *body, ending, ""])


PRELUDE = """
import math

import halocell as hc

TABLE = (3, -1, 40)
ROWS = [[1, 2, 3], [-4, 5, 6]]
NAMED = {0: 5, 3: -2, -1: 8}


def helper(m, n):
    if m > n:
        return m - n
    for k in range(3):
        if (n + k) % 3 == 0:
            return k

"""
