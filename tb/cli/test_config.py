import json
from pathlib import Path


def test_output_is_a_configuration(mxtc):
    printed = mxtc("config", "--config", "blackwell_fp4", "--set", "operands.format=nvfp4").stdout
    Path("saved.yaml").write_text(printed)
    assert mxtc("config", "--config", "saved.yaml").stdout == printed


def test_derived_widths_of_an_exact_sum(mxtc):
    widths = {"mxfp4": 14, "mxfp6_e2m3": 18, "mxint8": 21, "mxfp6_e3m2": 24, "mxfp8_e4m3": 42, "mxfp8_e5m2": 70}
    for preset, bits in widths.items():
        config = json.loads(mxtc("config", "--config", preset, "--json", "-").stdout)
        assert (config["datapath"]["lanes"], config["derived"]["group_sum_bits"]) == (32, bits)


def test_base_is_relative_to_its_file(mxtc, refused):
    Path("designs").mkdir()
    Path("designs/wide.yaml").write_text("datapath: {lanes: 64}\n")
    Path("designs/mine.yaml").write_text("base: wide.yaml\n")
    assert "lanes: 64" in mxtc("config", "--config", "designs/mine.yaml").stdout
    Path("designs/wide.yaml").write_text("base: mine.yaml\n")
    assert "circular" in refused("config", "--config", "designs/mine.yaml")


def test_output_never_replaces_the_configuration(refused):
    Path("mine.yaml").write_text("base: ada\n")
    assert "is an input" in refused("config", "--config", "mine.yaml", "--json", "./mine.yaml")


def test_bad_usage(refused):
    assert "'config'" in refused("confg")
    assert "--help" in refused("config", "--lanes", "8")
