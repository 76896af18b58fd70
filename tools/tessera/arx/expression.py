"""Integer expressions, with Python's syntax and precedence."""

import ast
import operator
import re
import warnings
from collections.abc import Callable, Mapping
from functools import lru_cache

from tessera.arx.source import StatementError

_BITS = 64
_UNARY: Mapping[type[ast.AST], Callable[[int], int]] = {
    ast.UAdd: operator.pos,
    ast.USub: operator.neg,
    ast.Invert: operator.invert,
}
_BINARY: Mapping[type[ast.AST], Callable[[int, int], int]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.floordiv,
    ast.Mod: operator.mod,
    ast.LShift: operator.lshift,
    ast.RShift: operator.rshift,
    ast.BitAnd: operator.and_,
    ast.BitOr: operator.or_,
    ast.BitXor: operator.xor,
}


def evaluate(text: str, symbols: Mapping[str, int]) -> int:
    """Return the value of an expression over the names that `.set` gave."""
    try:
        return _value(_parse(text), symbols)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise StatementError(f"{text[:40]!r} is not an integer expression") from None
    except ZeroDivisionError:
        raise StatementError(f"{text[:40]!r} divides by zero") from None


@lru_cache(4096)
def _parse(text: str) -> ast.expr:
    # The underscore keeps names such as `in` from being Python's keywords.
    with warnings.catch_warnings(action="ignore"):
        return ast.parse(re.sub(r"\b(?=[^\W\d])", "_", text), mode="eval").body


def _value(node: ast.expr, symbols: Mapping[str, int]) -> int:
    match node:
        case ast.Constant(value=int(number)):
            value = number
        case ast.Name(id=name):
            if name[1:] not in symbols:
                raise StatementError(f"{name[1:]} is not a number that .set has defined")
            value = symbols[name[1:]]
        case ast.UnaryOp(op=op, operand=operand) if type(op) in _UNARY:
            value = _UNARY[type(op)](_value(operand, symbols))
        case ast.BinOp(left=left, op=op, right=right) if type(op) in _BINARY:
            a, b = _value(left, symbols), _value(right, symbols)
            if isinstance(op, ast.LShift | ast.RShift) and not 0 <= b < _BITS:
                raise StatementError(f"a shift must be by 0 to {_BITS - 1} bits, not {b}")
            value = _BINARY[type(op)](a, b)
        case _:
            raise SyntaxError
    if value.bit_length() > _BITS:
        raise StatementError(f"a value has more than {_BITS} bits")
    return value
