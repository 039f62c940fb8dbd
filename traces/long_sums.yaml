# For sweeps over K. Products of one sign pile up, which is the hard case for truncation.
gemms:
  - {name: same_sign, m: 32, n: 32, k: 4096, a: {distribution: same_sign, seed: 1}, b: {distribution: same_sign, seed: 2}}
  - {name: gaussian, m: 32, n: 32, k: 4096, a: {distribution: normal, seed: 3}, b: {distribution: normal, seed: 4}}
