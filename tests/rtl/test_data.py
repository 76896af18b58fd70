"""The data beside the RTL says what the RTL does."""

import re

from tessera.toolchain import rtl


def test_every_source_is_in_one_list():
    listed = rtl.files(*(path.stem for path in rtl.FOLDER.glob("*.f") if path.stem != "guest"))
    # Another core's SoC takes a few of the modules of ours.
    listed += set(rtl.files("guest")) - set(rtl.files("soc"))
    found = [str(path.relative_to(rtl.FOLDER)) for path in rtl.FOLDER.rglob("*.sv")]
    assert sorted(listed) == sorted(found)


def test_a_top_without_overrides_is_the_default_configuration():
    package = (rtl.FOLDER / "config_pkg.sv").read_text()
    defaults = {name: int(value) for name, value in re.findall(r"(\w+): (\d+)", package)}
    assert defaults == {**rtl.config("default").parameters, "Debug": 0, "Eval": 0}
