"""Spells a function of the table in C."""

import textwrap
from collections.abc import Iterator

from codegen.interface import (
    STATUS,
    Access,
    Arg,
    Buffer,
    Callback,
    Constant,
    Counted,
    Function,
    Number,
    Record,
    SizeOf,
)

_WIDTH = 100
_COMMENT_WIDTH = _WIDTH - len("/*  */")
_INDENT = "    "


def parameters(function: Function, prefix: str) -> list[str]:
    return [text for arg in function.args for text in _declarations(arg, prefix)]


def argument_names(function: Function) -> list[str]:
    """Returns the names as a call passes them on."""
    names = []
    for arg in function.args:
        names += [_shown_name(arg), *["io"] * (isinstance(arg, Callback) and not arg.shares_io)]
    return names


def result_type(function: Function) -> str:
    return function.returns.c_type if function.returns else "void"


def prototype(function: Function, prefix: str) -> str:
    """Returns the function's head, without a semicolon or a body."""
    must_check = "RLWE_MUST_CHECK " * (function.returns == STATUS)
    inline = "static inline " * bool(function.draws)
    head = f"{must_check}{inline}{result_type(function)} {prefix}_{function.name}("
    listed = parameters(function, prefix)
    if len(whole := f"{head}{', '.join(listed)})") < _WIDTH:
        return whole
    return f"{head}\n{parameter_lines(function, prefix)})"


def parameter_lines(function: Function, prefix: str) -> str:
    """Returns the parameters on indented lines, none of them split."""
    lines = [""]
    for text in parameters(function, prefix):
        if lines[-1] and len(f"{_INDENT}{lines[-1]}{text});") > _WIDTH:
            lines.append("")
        lines[-1] += f"{text}, "
    return "\n".join(_INDENT + line.rstrip() for line in lines).rstrip(",")


def size_in_c(buffer: Buffer, prefix: str) -> str:
    size = buffer.size
    if isinstance(size, Constant):
        return f"{prefix.upper()}_{size.name}"
    if isinstance(size, SizeOf):
        return f"sizeof({prefix}_{size.c_type})"
    return f"{size.by} {'-' if size.plus < 0 else '+'} {abs(size.plus)}" if size.plus else size.by


def _declarations(arg: Arg, prefix: str) -> Iterator[str]:
    if isinstance(arg, Buffer) and arg.is_far:
        yield f"uint32_t {arg.name}"
    elif isinstance(arg, Buffer):
        c_type = arg.c_type or "uint8_t"
        c_type = c_type if c_type.endswith("_t") else f"{prefix}_{c_type}"
        name = f"{arg.name}[{size_in_c(arg, prefix)}]" if arg.is_array else f"*{arg.name}"
        yield f"{'const ' * (arg.access is Access.READ)}{c_type} {name}"
    elif isinstance(arg, Callback):
        yield f"rlwe_{arg.kind} {arg.verb}"
        yield from () if arg.shares_io else ("void *io",)
    elif isinstance(arg, Record):
        yield f"const {arg.c_type} *{arg.name}"
    else:
        yield f"{arg.c_type} {'*' * arg.by_reference}{arg.name}"


def documentation(function: Function, prefix: str) -> str:
    """Returns the comment that stands above the prototype."""
    if function.variant_of:
        return f"/* This does the same, but {function.comment}. */"
    described = [arg for arg in function.args if arg.about]
    width = max((len(_shown_name(arg)) for arg in described), default=0)
    rows = [f"  {_shown_name(arg):<{width}}  {_role(arg, prefix)}" for arg in described]
    errors = [f"It returns RLWE_{result.name} if {when}." for result, when in function.errors]
    lines = textwrap.wrap(function.comment, _COMMENT_WIDTH)
    for text in (*rows, *errors):
        lines += textwrap.wrap(text, _COMMENT_WIDTH, subsequent_indent=" " * (width + 4))
    if len(lines) == 1:
        return f"/* {lines[0]} */"
    return "\n * ".join(["/*", *lines]) + "\n */"


def _shown_name(arg: Arg) -> str:
    return arg.verb if isinstance(arg, Callback) else arg.name


def _role(arg: Arg, prefix: str) -> str:
    """Returns the rest of the sentence that starts with the argument's name."""
    if isinstance(arg, Callback):
        verb = "is given" if arg.access is Access.WRITE else "has to give"
        return f"{verb} {arg.about}, {prefix.upper()}_{arg.size.name} bytes in all."
    if isinstance(arg, Record):
        return f"holds {arg.about}." + " It may be NULL." * (not arg.hooks)
    if isinstance(arg, Number):
        return f"{'receives' if arg.by_reference else 'is'} {arg.about}."
    text = f"{'receives' if arg.access is Access.WRITE else 'is'} {arg.about}"
    text += ", anywhere in flash" if arg.is_far else ", in flash" * arg.in_flash
    if isinstance(arg.size, Counted):
        text += f" ({size_in_c(arg, prefix)} bytes)"
    elif arg.may_be_null:
        text += ". It may be NULL"
    return (
        f"{text}. It may start where {' or '.join(arg.may_be)} does." if arg.may_be else f"{text}."
    )


FILTERS = (prototype, parameters, parameter_lines, argument_names, size_in_c, documentation)
