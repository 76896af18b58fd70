"""Runs the tree's makefiles in a directory under the build directory.

Make cannot handle spaces and other special characters in paths. It therefore sees the source tree,
and the user's folders, through links with plain names inside that directory.
"""

import os
import re
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from tessera.support import files, progress
from tessera.support.errors import TesseraError
from tessera.support.sources import ROOT
from tessera.toolchain import executables

PLAIN_NAME = re.compile(r"\w[\w.+-]*", re.ASCII)
_TREE = "tessera"

# An outer make passes its own variables down in these, and the host's flags do not suit the target.
_NOT_INHERITED = re.compile(
    r"CC|MAKE.*|GNUMAKEFLAGS|MFLAGS|C(XX|PP)?FLAGS|LD(FLAGS|LIBS)|SOURCES|IMPLEMENTATIONS|OBJECT_DIR"
    r"|COMMON_DIR|IMAGE|FLAVOUR|DEFINES|PARAMETERS|OPTIMISE|RUNTIME|UNCHECKED|CORE_F.*|GUEST_ISA"
)


def variables(makefile: Path, folder: Path, **given: str) -> dict[str, str]:
    """Ask make for the variables that a makefile sets, when it is read in a folder."""
    executables.require("make")
    show = "$(if $(filter file override,$(origin $(name))),$(info = $(name) $(strip $($(name)))))"
    command = [
        *("make", "--silent", "--no-builtin-variables", f"--file={makefile}", f"TESSERA={ROOT}"),
        *(f"{name}={value}" for name, value in given.items()),
        *(f"--eval=.settings: ; @: $(foreach name,$(.VARIABLES),{show})", ".settings"),
    ]
    environment = {"PATH": os.environ["PATH"]}
    done = subprocess.run(
        command, cwd=folder, env=environment, capture_output=True, text=True, errors="replace"
    )
    if done.returncode:
        raise TesseraError(f"cannot read the settings in {folder}: {done.stderr.strip()}")
    lines = (line.split(" ", 2) for line in done.stdout.splitlines() if line.startswith("= "))
    return {name: value for _, name, value in lines}


@dataclass(frozen=True)
class Make:
    """One makefile of the tree, with its variables and the directory in which it works."""

    makefile: str
    directory: Path
    variables: Mapping[str, str] = field(default_factory=dict)
    links: Mapping[str, Path] = field(default_factory=dict)

    def run(self, what: str, *targets: str, slow: bool = False) -> str:
        """Bring the targets up to date, and return the warnings."""
        with files.locked(self.directory):
            self._link()
            if slow and self._make("--question", *targets).returncode == 0:
                return ""
            with progress.working(what, slow=slow):
                done = self._make(f"--jobs={os.cpu_count() or 1}", *targets)
        log = self._for_user(done.stdout)
        if done.returncode:
            raise TesseraError(f"{what} failed:\n{log}")
        return log

    def _make(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        variables = [f"{k}={v}" for k, v in {"TESSERA": _TREE, **self.variables}.items()]
        options = ["--silent", "--no-builtin-rules", f"--file={_TREE}/{self.makefile}"]
        return subprocess.run(
            ["make", *options, *variables, *arguments],
            cwd=self.directory,
            env={k: v for k, v in os.environ.items() if not _NOT_INHERITED.fullmatch(k)},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
        )

    def _link(self) -> None:
        for name, target in {_TREE: ROOT, **self.links}.items():
            link = self.directory / name
            if link.is_symlink():
                if link.readlink() == target.absolute():
                    continue
                link.unlink()
            link.parent.mkdir(exist_ok=True)
            link.symlink_to(target.absolute())

    def _for_user(self, log: str) -> str:
        """Put the real paths in place of the links, and drop make's own remarks."""
        links = {_TREE: ROOT, **self.links}
        pattern = r"(?<![\w./-])(" + "|".join(map(re.escape, links)) + r")(?=[/:])"
        lines = [line for line in log.splitlines() if not re.match(r"make: \*\*\* (\[|Wait)", line)]
        return re.sub(pattern, lambda match: str(links[match[1]]), "\n".join(lines))
