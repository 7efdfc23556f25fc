"""From a model's entry in the experiment to the provider that serves it."""

from pathlib import Path

from evenhand.core.errors import InputError, unknown
from evenhand.models.anthropic import Anthropic
from evenhand.models.batches import BatchDialect, BatchModel
from evenhand.models.endpoint import presets
from evenhand.models.function import FunctionModel
from evenhand.models.hf import LocalModel
from evenhand.models.http import HttpModel
from evenhand.models.installed import ENTRY_POINTS, InstalledModel
from evenhand.models.openai import OpenAI
from evenhand.models.protocol import Model
from evenhand.models.service import ServiceModel
from evenhand.models.spec import APPS, ModelSpec
from evenhand.util import installed

_NO_BATCHES = "only openai and anthropic take `batch`. Remove it."


def open_model(spec: ModelSpec, batch_jobs: Path) -> Model:
    """Nothing is loaded or connected to until the model is used."""
    if spec.provider == "hf":
        return LocalModel(spec)
    if spec.is_app:
        return FunctionModel(spec) if spec.provider == "python" else ServiceModel(spec)
    if spec.provider not in presets():
        return _open_installed(spec)
    preset = presets()[spec.provider]
    dialect: BatchDialect = Anthropic(spec) if preset.protocol == "anthropic" else OpenAI(spec)
    if not spec.batch:
        return HttpModel(spec, dialect)
    if not preset.batch:
        raise InputError(f"{spec.label}: {_NO_BATCHES}")
    return BatchModel(spec, dialect, batch_jobs)


def _open_installed(spec: ModelSpec) -> Model:
    offered = installed.names(ENTRY_POINTS)
    if spec.provider not in offered:
        known = ["hf", *presets(), *APPS, *offered]
        raise InputError(f"{spec.label}: {unknown('provider', spec.provider, known)}")
    if spec.batch:
        raise InputError(f"{spec.label}: {_NO_BATCHES}")
    return InstalledModel(spec, installed.load(ENTRY_POINTS, spec.provider))
