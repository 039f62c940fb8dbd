"""The package and the command read each other's files, and agree."""

import mxtc
import numpy as np
import pytest

X = np.random.default_rng(0).standard_normal((2, 5, 70), np.float32)


@pytest.fixture
def command(request):
    return request.getfixturevalue("mxtc")


@pytest.mark.parametrize("preset", ["mxfp4", "nvfp4", "hopper"])
def test_the_command_agrees(command, tmp_path, preset):
    config = mxtc.Config(preset, {"operands.factor": "row", "accumulator.mantissa_bits": 6})
    (tmp_path / "core.yaml").write_text(config.to_yaml())
    assert command("config", "--config", "core.yaml").stdout.startswith(config.to_yaml())
    mxtc.save("x é.npy", X)
    command("quantize", "x é.npy", "--config", "core.yaml", "-o", "theirs.npz")
    assert mxtc.load("theirs.npz") == mxtc.quantize(X, config)
    mxtc.save(tmp_path / "ours.npz", mxtc.quantize(X, config))
    command("gemm", "x é.npy", "ours.npz", "--config", "core.yaml", "-o", "d.npy")
    assert np.load("d.npy").tobytes() == mxtc.gemm(X, X, config=config).tobytes()


def test_names_indices_and_swizzled_scales(tmp_path):
    np.savez(tmp_path / "both.npz", w=X, half=X[0].astype(np.float16))
    assert mxtc.inspect(tmp_path / "both.npz") == [
        ("half", (5, 70), "f16", 700, None),
        ("w", X.shape, "f32", 2800, None),
    ]
    np.testing.assert_array_equal(mxtc.load(f"{tmp_path}/both.npz:w[1]"), X[1])

    q = mxtc.quantize(X, "mxfp6_e3m2")
    mxtc.save(tmp_path / "q.npz", q, swizzled=True)
    assert mxtc.load(f"{tmp_path}/q.npz[1]") == mxtc.quantize(X[1], "mxfp6_e3m2")
    with np.load(tmp_path / "q.npz") as saved:
        np.savez(tmp_path / "bare.npz", codes=saved["codes"], scales=saved["scales"])
    assert mxtc.load(tmp_path / "bare.npz", format="mxfp6_e3m2", swizzled=True) == q


def test_a_loaded_tensor_outlives_its_file(tmp_path):
    mxtc.save(tmp_path / "x.npy", X)
    mxtc.save(tmp_path / "q.npz", mxtc.quantize(X))
    x, q = mxtc.load(tmp_path / "x.npy"), mxtc.load(tmp_path / "q.npz")
    for path in tmp_path.iterdir():
        path.write_bytes(b"")
    x *= 2
    np.testing.assert_array_equal(x, 2 * X)
    assert q == mxtc.quantize(X)


def test_refusals_write_nothing(tmp_path):
    with pytest.raises(mxtc.InputError, match=r"missing\.npy"):
        mxtc.load(tmp_path / "missing.npy")
    with pytest.raises(mxtc.InputError, match=r"would hold a \.npz file"):
        mxtc.save(tmp_path / "q.npy", mxtc.quantize(X))
    with pytest.raises(mxtc.InputError, match="no block scales"):
        mxtc.save(tmp_path / "x.npy", X, swizzled=True)
    assert not list(tmp_path.iterdir())
