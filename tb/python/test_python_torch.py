"""PyTorch's tensors, and mxtc.torch on PyTorch's own layers. Skipped without torch."""

import copy
import pickle

import mxtc
import numpy as np
import pytest

torch = pytest.importorskip("torch")
nn = torch.nn


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


@pytest.fixture
def quantized(monkeypatch):
    """The shapes of the weights that have been quantized."""
    shapes = []

    def quantize(weight, *args, **options):
        shapes.append(tuple(weight.shape))
        return mxtc.quantize(weight, *args, **options)

    monkeypatch.setattr("mxtc._layer.quantize", quantize)
    return shapes


def mlp():
    return nn.Sequential(nn.Linear(40, 64), nn.ReLU(), nn.Linear(64, 8, bias=False))


@pytest.mark.parametrize("dtype", ["float32", "float64", "float16", "bfloat16", "float8_e4m3fn", "float8_e5m2"])
def test_tensors_of_each_type_and_layout(dtype):
    x = torch.randn(3, 6, 80, requires_grad=True).to(getattr(torch, dtype))
    for view in (x, x[1].T, x[:, 1:, ::2], x[0].expand(2, 6, 80), x[:, :0]):
        plain = view.detach().float().contiguous().numpy()
        assert mxtc.quantize(view, "mxint8") == mxtc.quantize(plain, "mxint8")
        np.testing.assert_array_equal(mxtc.gemm(view, view, view[..., :1]), mxtc.gemm(plain, plain, plain[..., :1]))


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_a_tensor_is_read_where_it_lies(dtype):
    x = nn.Parameter(torch.randn(4, 8, dtype=dtype))
    for view in (x, x.T):
        assert mxtc._arrays.float_array(view, "x")[0].ctypes.data == x.data_ptr()


def test_wrong_tensors():
    x = torch.ones(2, 32)
    for wrong in (x.int(), x.bool(), x.to(torch.complex64), x.to("meta"), x.to_sparse(), x.to(torch.float8_e4m3fnuz)):
        with pytest.raises(TypeError):
            mxtc.gemm(x, wrong)


def test_flushing_subnormals_changes_no_bit():
    a, b = np.full((4096, 256), 2.0**-135, np.float64), np.ones((2, 256), np.float32)
    torch.set_flush_denormal(True)
    try:
        d = mxtc.gemm(a, b, config="mxfp8_e4m3")
        assert np.float32(2.0**-100) * np.float32(2.0**-30) == 0  # and the caller's mode is back
    finally:
        torch.set_flush_denormal(False)
    assert (d == 2.0**-127).all()


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
@pytest.mark.parametrize("shape", [(40,), (5, 40), (2, 3, 40), (0, 40)])
def test_a_linear_layer_is_one_gemm(dtype, shape):
    config = mxtc.Config({"operands": {"a": "mxfp8_e4m3", "b": "mxfp4"}, "accumulator.mantissa_bits": 5})
    layer, x = nn.Linear(40, 7, dtype=dtype), torch.randn(shape, dtype=dtype)
    expected = mxtc.gemm(x.reshape(-1, 40), layer.weight, layer.bias, config)
    assert mxtc.torch.convert(layer, config) is layer
    assert layer(x).dtype == dtype
    assert torch.equal(layer(x), torch.from_numpy(expected).to(dtype).reshape(*shape[:-1], 7))


@pytest.mark.parametrize(("format", "element"), [("mxfp4", "float4_e2m1fn_x2"), ("mxfp8_e4m3", "float8_e4m3fn")])
def test_an_exact_accumulator_agrees_with_torchao(format, element):
    to_mx = pytest.importorskip("torchao.prototype.mx_formats.mx_tensor").MXTensor.to_mx
    layer, x = nn.Linear(576, 192).requires_grad_(False), torch.randn(64, 576)
    a, b = (to_mx(each, getattr(torch, element), 32) for each in (x, layer.weight))
    emulated = nn.functional.linear(a, b, layer.bias)
    ours = mxtc.torch.convert(layer, mxtc.Config(format, {"accumulator.kind": "exact"}))(x)
    a, b = a.dequantize().double(), b.dequantize().double()
    assert torch.equal(ours, (a @ b.T + layer.bias).float())
    # torchao adds in float32, which errs in proportion to the sum of the magnitudes.
    assert ((ours - emulated).abs() <= 2**-22 * (a.abs() @ b.abs().T)).all()


def test_weights_are_quantized_once_for_each_format(quantized):
    model, x = mlp(), torch.randn(3, 40)
    plain = copy.deepcopy(model)
    configs = [mxtc.Config("mxfp4", {"accumulator.mantissa_bits": bits}) for bits in (23, 2)]
    results = [mxtc.torch.convert(model, config)(x) for config in configs for _ in range(2)]
    assert quantized == [(64, 40), (8, 64)]
    assert not torch.equal(results[0], results[2])
    for config in (configs[1], {"operands.scale_rule": "rceil"}, "nvfp4"):
        expected = mxtc.torch.convert(copy.deepcopy(plain), config)(x)
        assert torch.equal(mxtc.torch.convert(model, config)(x), expected)


def test_new_weights_are_noticed():
    model, other, x = mxtc.torch.convert(mlp()), mxtc.torch.convert(mlp()), torch.randn(3, 40)
    assert not torch.equal(model(x), other(x))
    model.load_state_dict(other.state_dict())
    assert torch.equal(model(x), other(x))
    fresh = mxtc.torch.convert(mxtc.torch.restore(other).bfloat16().float())
    assert torch.equal(model.bfloat16().float()(x), fresh(x))


def test_copies_are_converted_and_restore_undoes_it():
    model, x = mlp(), torch.randn(3, 40)
    before, keys = model(x), list(model.state_dict())
    converted = mxtc.torch.convert(model, "nvfp4")(x)
    copies = copy.deepcopy(model), pickle.loads(pickle.dumps(model))
    assert list(model.state_dict()) == keys
    assert torch.equal(mxtc.torch.restore(model)(x), before)
    assert not model[0]._forward_pre_hooks
    assert all(torch.equal(each(x), converted) for each in copies)


def test_skip_and_the_report(capsys):
    model = nn.ModuleDict({"table": nn.Embedding(10, 40), "body": mlp(), "head": nn.Linear(8, 10)})
    mxtc.torch.convert(model, skip="head")["body"](torch.randn(3, 40))
    report = mxtc.torch.report(model)
    assert report.share == pytest.approx(3072 / 3552)
    assert report.macs == {"body.0": 3 * 2560, "body.2": 3 * 512}
    assert report.left_out == {"table.weight": 400, "head.weight": 80}
    assert "converted 2 layers, with 86.5% of the model's 3,552 matrix weights" in capsys.readouterr().err
    for skip, layers in ((["body"], ["head"]), (["2", "h*"], ["body.0"]), ([], ["body.0", "body.2", "head"])):
        assert list(mxtc.torch.report(mxtc.torch.convert(model, skip=skip, quiet=True)).macs) == layers
    assert capsys.readouterr().err == ""


def test_a_refusal_leaves_the_model_alone():
    model = mlp()
    with pytest.raises(mxtc.InputError, match="no module is called 'lm_head'"):
        mxtc.torch.convert(model, skip="lm_head")
    model[2].to("meta")
    with pytest.raises(mxtc.InputError, match="2 must be on the CPU"):
        mxtc.torch.convert(model)
    assert mxtc.torch.report(model).share == 0


def test_there_is_no_gradient():
    x = torch.randn(3, 40, requires_grad=True)
    with pytest.raises(RuntimeError, match="has no gradient"):
        (mxtc.torch.convert(mlp())(x).sum() + x.sum()).backward()


def test_a_fused_parent_does_not_bypass_its_layers():
    model = mxtc.torch.convert(nn.TransformerEncoderLayer(32, 2, 64, batch_first=True).eval())
    with torch.inference_mode():
        model(torch.randn(1, 5, 32))
    report = mxtc.torch.report(model)
    assert report.macs == {"linear1": 5 * 2048, "linear2": 5 * 2048}
    assert list(report.left_out) == ["self_attn.in_proj_weight", "self_attn.out_proj.weight"]


def test_a_layer_that_escapes_says_so():
    class Scaled(nn.Linear):
        def forward(self, x):
            return nn.functional.linear(x, 2 * self.weight)

    with pytest.warns(UserWarning, match="Scaled ran in floating point"):
        mxtc.torch.convert(Scaled(4, 4))(torch.ones(4))
