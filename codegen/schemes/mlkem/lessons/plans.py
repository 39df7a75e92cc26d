"""The plans of the `fast` profile, which the lessons and the report show."""

from codegen.kernels.module.assembly import ModulePlan
from codegen.kernels.module.transforms import MergedPlan
from codegen.kernels.parts import plan_among
from codegen.schemes.mlkem import MlKem
from rlwe_ref.mlkem import KemParams


def fast_plan(params: KemParams) -> ModulePlan:
    plan = plan_among(MlKem(params).design("fast").sources, ModulePlan)
    assert plan
    return plan


def fast_transforms(params: KemParams) -> MergedPlan:
    transforms = fast_plan(params).transforms
    assert isinstance(transforms, MergedPlan)
    return transforms
