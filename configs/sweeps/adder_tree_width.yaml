# How few bits can each product keep? The accumulator is either cut with the products, as in
# NVIDIA's chips, or added whole afterwards.
grids:
  - datapath.group: 1
    datapath.align_accumulator: [true, false]
    datapath.align_bits: [3..16, 18, 20, 25]
