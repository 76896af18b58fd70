"""Finds implementations, which are compiled into the build directory that all tests share."""

from tessera.firmware import catalog
from tessera.spec import Length
from tests.conftest import BUILD

_BUILD = BUILD / "tests" / "verilator"


def select(only, folders=None):
    return catalog.select(_BUILD, only, folders)


def written():
    """Every built-in variant that has its sources in a folder."""
    return [each for folder in catalog.folders(_BUILD) for each in folder.written]


def is_mode(operation):
    """Whether it takes plain text of any length."""
    free = {each.of for each in operation.arguments if isinstance(each, Length)}
    return any(each.name in free and each.sharing == "none" for each in operation.inputs)
