"""Renders a lesson with what each of them says of the set."""

from codegen.explain import layout
from codegen.schemes.mlkem import MlKem
from rlwe_ref.mlkem import KemParams


def page(template: str, params: KemParams, **facts: object) -> str:
    return layout.page(template, params=params, scheme=MlKem(params), **facts)
