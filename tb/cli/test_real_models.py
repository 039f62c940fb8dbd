"""Captured traces and config.json traces, against tiny random models. Skipped without transformers."""

import json
import runpy
import sys
from pathlib import Path

import pytest

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")
tokenizers = pytest.importorskip("tokenizers")
FlopCounterMode = pytest.importorskip("torch.utils.flop_counter").FlopCounterMode
load_file = pytest.importorskip("safetensors.torch").load_file

torch.set_num_threads(1)  # these models are tiny, and waiting threads would spin
SCRIPT = Path(__file__).resolve().parents[2] / "scripts/capture_trace.py"


@pytest.fixture
def capture(mxtc, monkeypatch):
    """Saves a model, captures it on the tokens 1 to 5, and returns the GEMMs that mxtc run finds."""

    def run(model, *options):
        model.save_pretrained("model")
        words = tokenizers.Tokenizer(tokenizers.models.WordLevel({str(i): i for i in range(8)}, unk_token="0"))
        words.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
        transformers.PreTrainedTokenizerFast(tokenizer_object=words).save_pretrained("model")
        monkeypatch.setattr(sys, "argv", ["capture", "model", "--text", "1 2 3 4 5", "-o", "out é", *options])
        assert runpy.run_path(str(SCRIPT))["main"]() == 0
        gemms = json.loads(mxtc("run", "out é/trace.yaml", "--json", "-").stdout)["gemms"]
        return {gemm["name"]: (gemm["m"], gemm["n"], gemm["k"]) for gemm in gemms}

    torch.manual_seed(0)
    return run


def saved(name):
    return load_file(f"out é/tensors/{name}.safetensors")[name]


def test_conv1d_and_a_tied_head(capture, capsys):
    config = transformers.GPT2Config(n_layer=1, n_embd=32, n_head=2, n_positions=16, vocab_size=48)
    model = transformers.GPT2LMHeadModel(config).eval()
    gemms = capture(model)
    assert (len(gemms), gemms["transformer.h.0.attn.c_attn"], gemms["lm_head"]) == (5, (5, 96, 32), (5, 48, 32))
    # A square weight would hide a missing transposition from the shapes.
    assert torch.equal(saved("transformer.h.0.attn.c_proj.weight"), model.transformer.h[0].attn.c_proj.weight.T)
    logits = model(torch.tensor([[1, 2, 3, 4, 5]])).logits[0]
    torch.testing.assert_close(saved("lm_head.input") @ saved("lm_head.weight").T, logits)
    assert "96.4% of the model's 14,336 matrix weights" in capsys.readouterr().out


def test_each_expert_gets_its_own_tokens(capture):
    sizes = {"hidden_size": 32, "intermediate_size": 48, "num_attention_heads": 2, "num_key_value_heads": 1}
    config = transformers.MixtralConfig(num_hidden_layers=1, num_local_experts=4, vocab_size=8, **sizes)
    gemms = capture(transformers.MixtralForCausalLM(config), "--only", "*.experts.*")
    assert sum(m * n * k for m, n, k in gemms.values()) == 5 * 2 * 3 * 48 * 32


EXPERTS = {"moe_intermediate_size": 32, "num_experts": 6, "num_experts_per_tok": 2}
FAMILIES = {
    "gpt2": {},
    "llama": {"head_dim": 16},
    "mistral": {},
    "ministral": {"head_dim": 8},
    "mixtral": {},
    "qwen2": {},
    "qwen3": {},
    "qwen2_moe": {**EXPERTS, "shared_expert_intermediate_size": 40, "decoder_sparse_step": 2},
    "qwen3_moe": {**EXPERTS, "mlp_only_layers": [1]},
    "gpt_oss": {"num_local_experts": 8, "sliding_window": 16},
}


@pytest.mark.filterwarnings("ignore::FutureWarning")
@pytest.mark.parametrize("family", FAMILIES)
def test_a_config_gives_the_macs_that_torch_counts(simulate, family):
    sizes = {"hidden_size": 64, "num_hidden_layers": 4, "num_attention_heads": 8, "vocab_size": 100}
    if family != "gpt2":
        sizes |= {"intermediate_size": 96, "num_key_value_heads": 2}
    config = transformers.AutoConfig.for_model(family, **sizes, **FAMILIES[family])
    config.save_pretrained(".")
    eager = {"attn_implementation": "eager", "experts_implementation": "eager"}
    model = transformers.AutoModelForCausalLM.from_config(config, **eager).eval()

    def forward(tokens, cache=None):
        with torch.no_grad(), FlopCounterMode(display=False) as counter:
            output = model(torch.randint(100, (3, tokens)), past_key_values=cache, logits_to_keep=1)
        rotary = sum(sum(ops.values()) for name, ops in counter.get_flop_counts().items() if "rotary" in name)
        return (counter.get_total_flops() - rotary) // 2, output.past_key_values

    assert simulate(".", "--batch", 3, "--tokens", 11)["total"]["macs"] == forward(11)[0]
    assert simulate(".", "--batch", 3, "--context", 30)["total"]["macs"] == forward(1, forward(29)[1])[0]
