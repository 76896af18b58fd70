"""Compiles a cipher's circuit into a variant's folder under the build directory."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from functools import cached_property
from pathlib import Path

from tessera.compiler import frontend, size, yosys
from tessera.compiler.program import compile_circuits
from tessera.compiler.protection import Protection
from tessera.firmware.sliced import counter_mode, glue, operations, simd
from tessera.firmware.sliced.signature import Parameter, Signatures, signature
from tessera.spec import Cipher, Operation
from tessera.support import files, progress
from tessera.support.errors import TesseraError
from tessera.support.fingerprint import fingerprint
from tessera.toolchain import versions
from tessera.toolchain.yosys import YOSYS

CIRCUIT = "circuit.v"
_RECORD = "compiled.json"
_GENERATORS = [Path(frontend.__file__).parent, Path(__file__).parent]


class CompiledVariant:
    """The variant that `folder` stands for. It is compiled when first needed, and then kept."""

    def __init__(
        self, folder: Path, description: Cipher, protection: Protection, harts: int, build: Path
    ) -> None:
        self.description, self.protection, self.harts = description, protection, harts
        self._name = f"{folder.parent.name}/{folder.name}"
        self._source, self._parsed = folder.parent / CIRCUIT, build / "circuits"
        self._prefix = re.sub(r"\W", "_", folder.parent.name)
        self._output = build / "sliced" / self._name

    def sources(self) -> Path:
        """Return the folder with its up-to-date sources."""
        with self._naming():
            self._signatures()
        return self._output

    @cached_property
    def cipher(self) -> Cipher:
        """Its operations on all lanes."""
        with self._naming():
            signatures = self._signatures()
            cipher = operations.widen(self.description, signatures, self.protection, self.harts)
            if self.harts > 1:
                return simd.holding_arrays(cipher, signatures)
            return replace(cipher, operations=[*cipher.operations, *self._modes(signatures)])

    def _modes(self, signatures: Signatures) -> list[Operation]:
        lanes = self.protection.lanes
        return counter_mode.operations(self._prefix, self.description, signatures, lanes)

    def operation_names(self) -> list[str]:
        """Name its operations, without compiling it."""
        with self._naming():
            circuits = frontend.read(self._source, self._parsed)
            found = {each.name: signature(each.ports, {}) for each in circuits}
            modes = [each.name for each in self._modes(found) if self.harts == 1]
            return [*operations.operation_names(self.description, found, self.protection), *modes]

    @contextmanager
    def _naming(self) -> Iterator[None]:
        try:
            yield
        except TesseraError as error:
            raise TesseraError(f"{self._name}: {error}") from error

    def _signatures(self) -> Signatures:
        with files.locked(self._output):
            digest = self._digest()
            return self._recorded(digest) or self._compile(digest)

    def _digest(self) -> str:
        """Hash the circuit, the files that it includes, and the code that compiles them."""
        paths, _ = yosys.gather(self._source)
        paths += sorted(p for folder in _GENERATORS for p in folder.iterdir() if p.is_file())
        contents = [fingerprint(path.name, path.read_bytes()) for path in paths]
        functions = sorted({each.call.function for each in self.description.operations})
        return fingerprint(self.harts, functions, versions.of(YOSYS), *contents)

    def _recorded(self, digest: str) -> Signatures | None:
        try:
            record = json.loads((self._output / _RECORD).read_text())
        except (FileNotFoundError, ValueError):
            return None
        whole = all((self._output / name).exists() for name in record["files"])
        if record["digest"] != digest or not whole:
            return None
        return {name: [Parameter(**p) for p in each] for name, each in record["functions"].items()}

    def _compile(self, digest: str) -> Signatures:
        # The record goes first and returns last, so a failure leaves none with other sources.
        (self._output / _RECORD).unlink(missing_ok=True)
        for stale in self._output.glob("*.[cS]"):
            stale.unlink()
        name, protection = self._prefix, self.protection
        suffix = simd.INTERLEAVED if self.harts > 1 else ""
        circuits = frontend.read(self._source, self._parsed)
        renamed = [replace(each, name=each.name + suffix) for each in circuits]
        with progress.working(f"Compiling {self._name}"):
            program = compile_circuits(renamed, protection, name + suffix, self.harts)
            size.measure(program)
        signatures = {
            key.removesuffix(suffix): signature(f.ports, f.words)
            for key, f in program.functions.items()
        }
        texts = {
            f"{name}{suffix}.S": program.assembly,
            f"{name}{suffix}.h": program.header,
            "variant.mk": f"SHARES := {protection.shares}\n",
        }
        if self.harts > 1:
            texts |= simd.sources(name, signatures, self.harts)
        else:
            texts |= glue.source(name, signatures, protection)
            if self._modes(signatures):
                texts |= counter_mode.sources(name, signatures, protection)
            texts[f"{name}{glue.SUFFIX}.h"] = glue.header(name, signatures, protection.shares)
        functions = {key: [asdict(p) for p in each] for key, each in signatures.items()}
        record = {"digest": digest, "files": list(texts), "functions": functions}
        for file, text in {**texts, _RECORD: json.dumps(record)}.items():
            files.write_text(self._output / file, text)
        return signatures
