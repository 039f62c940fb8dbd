# One block of a small transformer on 128 tokens. Each activation is generated with the trait that
# makes its real counterpart hard to quantize. docs/traces.md lists the keys.
gemms:
  - name: qkv_proj  # a few channels are much larger than the rest
    m: 128
    n: 2304
    k: 768
    a: {distribution: normal, seed: 1, outliers: {columns: [138, 447], gain: 20}}
    b: {distribution: normal, std: 0.02, seed: 2}

  - name: attention_values  # probabilities have one sign
    m: 128
    n: 64
    k: 128
    count: 12
    a: {distribution: same_sign, std: 0.01, seed: 3}
    b: {distribution: normal, seed: 4}

  - name: out_proj
    m: 128
    n: 768
    k: 768
    a: {distribution: normal, seed: 5}
    b: {distribution: normal, std: 0.02, seed: 6}

  - name: up_proj
    m: 128
    n: 3072
    k: 768
    a: {distribution: heavy_tailed, seed: 7}
    b: {distribution: normal, std: 0.02, seed: 8}

  - name: down_proj  # mostly zeros after a ReLU, and massive values in the first token
    m: 128
    n: 768
    k: 3072
    a:
      distribution: same_sign
      seed: 9
      sparsity: 0.7
      outliers: {rows: [0], column_fraction: 0.005, gain: 100}
    b: {distribution: normal, std: 0.02, seed: 10}

  - {name: lm_head, m: 1, n: 50257, k: 768}  # shapes only: time and cost, but no values
