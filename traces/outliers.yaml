# Four tokens through a 4096 x 4096 layer. Three activation channels are 35 times the others, and
# set the scale of the blocks that they fall in.
gemms:
  - name: outliers
    m: 4
    n: 4096
    k: 4096
    a: {distribution: normal, seed: 1, outliers: {columns: [128, 512, 2048], gain: 35}}
    b: {distribution: normal, std: 0.02, seed: 2}
