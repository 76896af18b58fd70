"""Compiles a cipher's circuit into a variant's folder under the build directory."""

import hashlib
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path

from tessera.compiler import frontend, yosys
from tessera.compiler.circuit import Circuit
from tessera.compiler.protection import Protection
from tessera.firmware.catalog import CIRCUIT, Compiled, Implementation
from tessera.firmware.sliced import glue, simd
from tessera.firmware.sliced import operations as lift
from tessera.firmware.sliced.signature import Parameter, Signatures, signature
from tessera.support import files, progress
from tessera.support.errors import TesseraError

_RECORD = "compiled.json"
_YOSYS = "circuits"
_GENERATORS = [Path(frontend.__file__).parent, Path(__file__).parent]


def ready(build: Path, implementation: Implementation) -> Implementation:
    """Give a sliced variant its sources and its operations. Any other has them already."""
    protection = implementation.protection
    if protection is None or implementation.compiled:
        return implementation
    folder = build / "sliced" / implementation.name
    with _naming(implementation):
        with files.locked(folder):
            digest = _digest(build, implementation)
            signatures = _recorded(folder, digest)
            if signatures is None:
                with progress.working(f"Compiling {implementation.name}"):
                    signatures = _compile(build, implementation, protection, folder, digest)
        cipher = lift.lift(implementation.description, signatures, protection, implementation.harts)
        if implementation.harts > 1:
            cipher = simd.holding_arrays(cipher, signatures)
    return replace(implementation, compiled=Compiled(folder, cipher))


def operation_names(build: Path, implementation: Implementation) -> list[str]:
    """Name the operations of any implementation, without compiling it."""
    if implementation.protection is None:
        return [each.name for each in implementation.cipher.operations]
    with _naming(implementation):
        found = {each.name: signature(each.ports, {}) for each in _read(build, implementation)}
        return lift.operation_names(implementation.description, found)


@contextmanager
def _naming(implementation: Implementation) -> Iterator[None]:
    try:
        yield
    except TesseraError as error:
        raise TesseraError(f"{implementation.name}: {error}") from error


def _read(build: Path, implementation: Implementation) -> list[Circuit]:
    return frontend.read(implementation.folder.parent / CIRCUIT, build / _YOSYS)


def _digest(build: Path, implementation: Implementation) -> str:
    """Hash the circuit, the files that it includes, and the code that compiles them."""
    paths = list(yosys.parse(implementation.folder.parent / CIRCUIT, build / _YOSYS).paths)
    paths += implementation.folder.glob("variant.mk")
    paths += [path for folder in _GENERATORS for path in folder.iterdir() if path.is_file()]
    hashes = [(path.name, hashlib.sha256(path.read_bytes()).hexdigest()) for path in paths]
    return hashlib.sha256(repr(sorted(hashes)).encode()).hexdigest()


def _recorded(folder: Path, digest: str) -> Signatures | None:
    try:
        record = json.loads((folder / _RECORD).read_text())
    except (FileNotFoundError, ValueError):
        return None
    if record["digest"] != digest or not all((folder / name).exists() for name in record["files"]):
        return None
    return {name: [Parameter(**p) for p in each] for name, each in record["functions"].items()}


def _compile(
    build: Path, implementation: Implementation, protection: Protection, folder: Path, digest: str
) -> Signatures:
    from tessera.compiler.program import compile_circuits

    name, harts = re.sub(r"\W", "_", implementation.folder.parent.name), implementation.harts
    circuits = _read(build, implementation)
    suffix = simd.INTERLEAVED * (harts > 1)
    renamed = [replace(each, name=each.name + suffix) for each in circuits]
    program = compile_circuits(renamed, protection, name + suffix, harts)
    signatures = {
        key.removesuffix(suffix): signature(f.ports, f.words)
        for key, f in program.functions.items()
    }
    texts = {
        f"{name}{suffix}.S": program.assembly,
        f"{name}{suffix}.h": program.header,
        "variant.mk": f"SHARES := {protection.shares}\n",
    }
    if harts > 1:
        texts |= simd.sources(name, signatures, harts)
    else:
        texts[f"{name}{glue.SUFFIX}.c"] = glue.source(name, signatures, protection)
        texts[f"{name}{glue.SUFFIX}.h"] = glue.header(name, signatures)
    functions = {key: [asdict(p) for p in each] for key, each in signatures.items()}
    record = {"digest": digest, "files": list(texts), "functions": functions}
    # The record goes first and returns last, so an interruption cannot leave it with other sources.
    (folder / _RECORD).unlink(missing_ok=True)
    for file, text in {**texts, _RECORD: json.dumps(record)}.items():
        files.write_text(folder / file, text)
    return signatures
