"""What the manual says of the tree and of an installed copy."""

import re
import shlex
import subprocess
from pathlib import Path

import pytest
from conftest import BUILD, ROOT


def test_a_folder_includes_only_those_above_it():
    table = (ROOT / "docs/architecture.md").read_text().split("## Folders")[1].split("## Rules")[0]
    rows = [re.findall(r"`(\w+)`", line.split("|")[1]) for line in table.splitlines() if line.startswith("| `")]
    level = {folder: index for index, row in enumerate(rows) for folder in row}
    for source in (ROOT / "model").rglob("*"):
        if source.suffix in {".h", ".cpp"}:
            own = source.relative_to(ROOT / "model").parts[0]
            for folder in re.findall(r'#include "(\w+)/', source.read_text()):
                assert folder == own or level[folder] < level[own], f"{source} includes {folder}"


def test_links_in_the_manual_lead_somewhere():
    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        for target, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text()):
            linked = page.parent / target if target else page
            assert linked.exists(), f"{page.name}: {target}"
            if anchor:
                titles = re.findall(r"^#+ (.*)", linked.read_text(), re.MULTILINE)
                assert anchor in [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles], (
                    page.name
                )


@pytest.mark.parametrize("page", ["README.md", "docs/configuration.md", "docs/running.md", "docs/exploring.md"])
def test_the_manuals_commands_run(mxtc, page):
    Path("traces").symlink_to(ROOT / "traces")
    commands = re.findall(r"^(?:mxtc|scripts/run) (\w.*)", (ROOT / page).read_text(), re.MULTILINE)
    assert commands
    # The study on a captured model needs PyTorch and a download.
    for command in (each for each in commands if not re.search("captured|rtl_out", each)):
        mxtc(*shlex.split(command, comments=True))


def test_an_outside_project_builds_against_the_installed_package(tmp_path):
    def run(*command):
        done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path, check=False)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    prefix = tmp_path / "my prefix"
    run("cmake", "--install", BUILD, "--prefix", prefix)
    assert "total" in run(prefix / "bin/mxtc", "run", prefix / "share/mxtc/traces/outliers.yaml")
    run("cmake", "-S", ROOT / "tb/examples/platform", "-B", "platform", "-GNinja", f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", "platform")
    assert run("platform/platform").count("right bits") == 2
