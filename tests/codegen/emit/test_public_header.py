"""The header is for reading: types and described prototypes, and no machinery."""

import re

import pytest

from codegen.emit.prototypes import documentation
from codegen.interface import Buffer, Callback, Record
from codegen.schemes import scheme_of
from tools.checked_in import ALL_PRESETS, ROOT

every_scheme = pytest.mark.parametrize("name", ["mlkem768", "mldsa44", "rlwe256", "binlwe1"])


@every_scheme
def test_it_has_no_code(name):
    text = (ROOT / name / f"{name}.h").read_text()
    assert not re.search(r"__asm__|#error|\)\s*\{", text)
    assert max(map(len, text.splitlines())) <= 100


@every_scheme
def test_each_function_stands_under_sentences_that_name_its_buffers(name):
    text = (ROOT / name / f"{name}.h").read_text()
    for function in scheme_of(ALL_PRESETS[name]).interface.functions:
        comment = documentation(function, name)
        assert re.fullmatch(r"(?s)/\*[\s*]+[A-Z].*\.\s+\*/", comment), function.name
        assert re.search(rf"{re.escape(comment)}\n.* {name}_{function.name}\(", text)
        pointers = [arg for arg in function.args if isinstance(arg, Buffer | Callback | Record)]
        for arg in () if function.variant_of else pointers:
            assert re.search(rf"\b{getattr(arg, 'verb', arg.name)}\b", comment), function.name
