"""Records the commit in a built package, so that results can name it outside a checkout."""

import runpy
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class SourcesHook(BuildHookInterface):  # type: ignore[type-arg]
    """Adds the RTL, the firmware and the commit to a wheel, and the commit to an sdist."""

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        """Name the extra files. An editable install uses the checkout itself."""
        if version == "editable":
            return
        root = Path(self.root)
        self._scratch = tempfile.TemporaryDirectory()
        record = Path(self._scratch.name) / "COMMIT"
        sources = runpy.run_path(str(root / "tools/tessera/support/sources.py"))
        record.write_text(sources["commit"]())
        wheel = self.target_name == "wheel"
        build_data["force_include"][str(record)] = "tessera/data/COMMIT" if wheel else "COMMIT"
        for folder in sources["FOLDERS"] if wheel else ():
            build_data["force_include"][str(root / folder)] = f"tessera/data/{folder}"
