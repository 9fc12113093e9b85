"""Turns one kernel of a PTX file into a shared library that runs it, for the stand-in driver.

Usage: translate_ptx.py FILE.ptx KERNEL OUT.so

Each instruction becomes a C statement. A thread's registers lie in a struct, so that it can return
at a barrier and resume there. An instruction that is not known here is an error.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

INFIX = {"add": "+", "sub": "-", "mul": "*", "and": "&", "or": "|", "xor": "^"}
COMPARISONS = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
FUNCTIONS = {"sqrt": "sqrt", "abs": "fabs", "min": "fmin", "max": "fmax", "fma": "fma"}
SPECIAL = {"%tid.x": "t->id", "%ntid.x": "g->size", "%ctaid.x": "g->id", "%nctaid.x": "g->count"}
ATOMICS = {
    "add": "old + {0}",
    "or": "old | {0}",
    "exch": "{0}",
    "min": "old < {0} ? old : {0}",
    "max": "old > {0} ? old : {0}",
    "cas": "old == {0} ? {1} : old",
}


def c_type(name):
    return "u8" if name == "pred" else name.replace("b", "u")


def bits_of(name):
    return int(name[1:])


class Kernel:
    def __init__(self, ptx, name):
        found = re.search(rf"\.entry {name}\((.*?)\)[^{{]*\{{(.*?)\n\}}", ptx, re.DOTALL)
        self.registers = {}
        self.symbols = {}
        self.sizes = {"param": 0, "shared": 0, "local": 0}
        self.parameters = [self.declare(text.strip()) for text in found[1].split(",")]
        self.barriers = 0
        body = re.sub(r"//.*|^\s*[{}]\s*$|^\s*\{(?=\s*\.reg)", "", found[2], flags=re.MULTILINE)
        pieces = re.findall(r"\$?\w+:(?!:)|[^;\s][^;]*;", body)
        self.statements = [self.translate(piece.rstrip(";").strip()) for piece in pieces]

    def declare(self, text):
        """Places a variable in its space, and gives its offset and its size."""
        space, align, kind, name, length = re.fullmatch(
            r"\.(\w+)\s+(?:\.align (\d+)\s+)?\.(\w+)\s+(?:\.ptr.*\s)?(\w+)(?:\[(\d+)\])?", text
        ).groups()
        align = int(align or bits_of(kind) // 8)
        offset = -(-self.sizes[space] // align) * align
        size = bits_of(kind) // 8 * int(length or 1)
        self.symbols[name] = offset
        self.sizes[space] = offset + size
        return offset, size

    def register(self, name):
        return f"r[{self.registers.setdefault(name, len(self.registers))}]"

    def read(self, operand, kind):
        kind = c_type(kind)
        if operand in SPECIAL or operand in self.symbols:
            return f"({kind}){SPECIAL.get(operand) or self.symbols[operand]}"
        if re.fullmatch(r"0[df][0-9A-F]+", operand, re.IGNORECASE):
            return f"((reg){{.u64 = 0x{operand[2:]}U}}).{kind}"
        if re.fullmatch(r"-?\d\w*", operand):
            return f"({kind}){operand.rstrip('U')}UL"
        return f"{self.register(operand)}.{kind}"

    def write(self, operand, kind, value):
        kind = c_type(kind)
        member = kind if kind[0] == "f" else "u64"
        return f"{self.register(operand)}.{member} = ({kind})({value});"

    def place(self, operand, space, size):
        base, _, offset = operand.strip("[]").partition("+")
        address = self.read(base, "u32" if space == "shared" else "u64")
        return f"at_{space}(g, t, {address} + ({offset or 0}), {size})"

    def translate(self, text):
        if text.endswith(":"):
            return f"{text.lstrip('$')};"
        if text.startswith((".shared", ".local")):
            self.declare(text)
        if text.startswith("."):
            return ""
        negation, guard, opcode, rest = re.fullmatch(
            r"(?:@(!?)(\S+)\s+)?(\S+)\s*(.*)", text, re.DOTALL
        ).groups()
        operands = [each.strip() for each in re.findall(r"\s*\{[^}]*\}|[^,]+", rest)]
        name, *suffixes = opcode.split(".")
        special = getattr(self, f"do_{name}", None)
        code = special(suffixes, *operands) if special else self.compute(name, suffixes, *operands)
        return f"if ({negation}{self.read(guard, 'pred')}) {{ {code} }}" if guard else code

    def do_bra(self, suffixes, label):
        return f"goto {label.lstrip('$')};"

    def do_ret(self, suffixes):
        return "return ENDED;"

    def do_bar(self, suffixes, number):
        self.barriers += 1
        return f"return {self.barriers}; case {self.barriers}:;"

    def lanes(self, suffixes, operand, address):
        """Each register of a load or a store, with the memory that it goes with."""
        (space,) = {"global", "shared", "param", "local"} & set(suffixes)
        names = [name.strip() for name in operand.strip("{}").split(",")]
        place = self.place(address, space, len(names) * bits_of(suffixes[-1]) // 8)
        return f"{c_type(suffixes[-1])} *p = {place};", enumerate(names)

    def do_ld(self, suffixes, to, address):
        find, lanes = self.lanes(suffixes, to, address)
        loads = "".join(self.write(name, suffixes[-1], f"p[{i}]") for i, name in lanes)
        return f"{{ {find} {loads} }}"

    def do_st(self, suffixes, address, value):
        find, lanes = self.lanes(suffixes, value, address)
        stores = "".join(f"p[{i}] = {self.read(name, suffixes[-1])};" for i, name in lanes)
        return f"{{ {find} {stores} }}"

    def do_atom(self, suffixes, to, address, *operands):
        operation, kind = suffixes[-2:]
        find, _ = self.lanes(suffixes, to, address)
        new = ATOMICS[operation].format(*(self.read(each, kind) for each in operands))
        return f"{{ {find} {c_type(kind)} old = *p; *p = {new}; {self.write(to, kind, 'old')} }}"

    def do_mov(self, suffixes, to, value):
        kind = suffixes[-1]
        if kind == "pred":
            return self.write(to, kind, f"{self.read(value, kind)} != 0")
        if "{" not in to + value:
            return self.write(to, kind, self.read(value, kind))
        parts = [part.strip() for part in (to if "{" in to else value).strip("{}").split(",")]
        width = bits_of(kind) // len(parts)
        if "{" in to:
            whole = self.read(value, kind)
            return "".join(
                self.write(part, f"u{width}", f"{whole} >> {i * width}")
                for i, part in enumerate(parts)
            )
        shifted = (f"(u64){self.read(p, f'u{width}')} << {i * width}" for i, p in enumerate(parts))
        return self.write(to, kind, " | ".join(shifted))

    def do_cvta(self, suffixes, to, value):
        assert "global" in suffixes, "only global addresses are generic here"
        return self.write(to, "u64", self.read(value, "u64"))

    def do_cvt(self, suffixes, to, value):
        *modes, kind, source = suffixes
        assert modes in ([], ["rn"]) or (modes == ["rzi"] and kind[0] != "f"), suffixes
        return self.write(to, kind, self.read(value, source))

    def do_setp(self, suffixes, to, a, b):
        test, kind = suffixes
        a, b = self.read(a, kind), self.read(b, kind)
        is_nan = f"({a} != {a} || {b} != {b})"
        if test in ("nan", "num"):
            return self.write(to, "pred", is_nan if test == "nan" else f"!{is_nan}")
        value = f"{a} {COMPARISONS[test[:2]]} {b}"
        if kind[0] == "f":
            value = f"{is_nan} ? {int(test.endswith('u'))} : {value}"
        return self.write(to, "pred", value)

    def do_selp(self, suffixes, to, yes, no, test):
        (kind,) = suffixes
        value = f"{self.read(test, 'pred')} ? {self.read(yes, kind)} : {self.read(no, kind)}"
        return self.write(to, kind, value)

    def multiply(self, suffixes, to, a, b, addend="0"):
        part, kind = suffixes
        width = bits_of(kind)
        result = f"{kind[0]}{2 * width}" if part == "wide" else kind
        product = f"({kind[0]}128){self.read(a, kind)} * {self.read(b, kind)}"
        shift = width if part == "hi" else 0
        return self.write(to, result, f"({product} >> {shift}) + {self.read(addend, result)}")

    def compute(self, name, suffixes, to, *operands):
        kind = suffixes[-1]
        if name in ("mul", "mad") and kind[0] != "f":
            return self.multiply(suffixes, to, *operands)
        assert suffixes[:-1] in ([], ["rn"]), f"{name} {suffixes}"
        counts_from = {"shl": 1, "shr": 1, "bfi": 2}.get(name, len(operands))
        v = [self.read(x, kind if i < counts_from else "u32") for i, x in enumerate(operands)]
        if name in INFIX:
            value = f"{v[0]} {INFIX[name]} {v[1]}"
        elif kind[0] == "f" and name in FUNCTIONS:
            value = f"{FUNCTIONS[name]}{'f' if kind == 'f32' else ''}({', '.join(v)})"
        elif kind[0] == "f":
            value = {"div": "{0} / {1}", "rcp": "1 / {0}", "neg": "-{0}"}[name].format(*v)
        elif kind == "pred":
            value = {"not": "!{0}"}[name].format(*v)
        else:
            value = {
                "neg": "-{0}",
                "not": "~{0}",
                "abs": "{0} < 0 ? -{0} : {0}",
                "min": "{0} < {1} ? {0} : {1}",
                "max": "{0} > {1} ? {0} : {1}",
                "div": "{0} / {1}",
                "rem": "{0} % {1}",
                "shl": "{1} < {bits} ? (u64){0} << {1} : 0",
                "shr": "{1} < {bits} ? {0} >> {1} : {0} >> ({bits} - 1) >> 1",
                "popc": "__builtin_popcountl({0})",
                "clz": "{0} ? __builtin_clzl({0}) - (64 - {bits}) : {bits}",
                "bfi": "insert_bits({0}, {1}, {2}, {3})",
            }[name].format(*v, bits=bits_of(kind))
        return self.write(to, kind, value)

    def as_c(self):
        places = ", ".join(f"{{{offset}, {size}}}" for offset, size in self.parameters)
        sizes = ", ".join(str(self.sizes[space]) for space in ("param", "shared", "local"))
        statements = "\n".join(self.statements)
        return f"""
            #include "translated.h"
            static int run(const group *g, thread *t, reg *r) {{
                switch (t->resume_at) {{ case 0:; {statements} }}
                return ENDED;
            }}
            const translated_kernel kernel = {{
                run, {len(self.registers)}, {sizes}, {len(self.parameters)}, {{{places}}}
            }};
        """


def main(ptx, name, library):
    # Several tests may translate one kernel at once.
    unfinished = f"{library}.{os.getpid()}"
    flags = ["-shared", "-fPIC", "-O0", "-w", "-fwrapv", "-ffp-contract=off"]
    subprocess.run(
        ["cc", *flags, f"-I{Path(__file__).parent}", "-x", "c", "-", "-o", unfinished, "-lm"],
        input=Kernel(Path(ptx).read_text(), name).as_c(),
        text=True,
        check=True,
    )
    os.replace(unfinished, library)


if __name__ == "__main__":
    main(*sys.argv[1:])
