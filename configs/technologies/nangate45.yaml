# Fitted to a part of the designs of `mxtc refit`. docs/cost.md explains each entry.
library: "NangateOpenCellLibrary"
nand2_area: 0.798
leakage_nw_per_ge: 18.03

parts:
  clock_pin: {area_ge: 0, energy_pj: 0.008384}
  register_bit: {area_ge: 6.142, energy_pj: 0.01326}
  gate: {area_ge: 2.138, energy_pj: 0.005145}
  inversion: {area_ge: 0, energy_pj: 0.007363}
  multiplexer: {area_ge: 0.227, energy_pj: 0}
  element_decoder: {area_ge: 3.021, energy_pj: 0.06336}
  product_gate: {area_ge: 0, energy_pj: 0}
  partial_product: {area_ge: 8.522, energy_pj: 0.01447}
  product_shift: {area_ge: 2.944, energy_pj: 0.006104}
  aligning_shift: {area_ge: 2.075, energy_pj: 0.004616}
  accumulator_shift: {area_ge: 2.634, energy_pj: 0.0008553}
  normalizing_shift: {area_ge: 1.485, energy_pj: 0.008421}
  full_adder: {area_ge: 6.9, energy_pj: 0.02251}
  carry_adder: {area_ge: 4.637, energy_pj: 0}
  carry_select: {area_ge: 0, energy_pj: 0}
  incrementer: {area_ge: 3.905, energy_pj: 0}
  negation: {area_ge: 2.794, energy_pj: 0.02279}
  exponent_adder: {area_ge: 6.715, energy_pj: 0.02231}
  e8m0_scales: {area_ge: 47.15, energy_pj: 0.0798}
  e4m3_scales: {area_ge: 77.84, energy_pj: 0.5178}
  pipeline_control: {area_ge: 28.44, energy_pj: 0.02782}
  sequencer: {area_ge: 1712, energy_pj: 1.305}

delay_ns:
  flip_flop: 0.5811
  gate: 0
  multiplier: 0.1355
  shifter: 0.06977
  normalizer: 0.0279
  full_adder: 0.002422
  carry: 0.1624
  ripple: 0
  second_carry: 0.2417
  negation: 0.03419
  largest: 0.03419
  feedback: 0.5797
  rounder: 0.8479
  handshake: 0.02748
  sequencer: 1.245

# Not fitted: set these for your own memories.
memory:
  scratchpad_source: "public figures, not scaled to this library: 45 nm SRAM, from Horowitz, ISSCC 2014"
  scratchpad_pj_per_byte: 12.5  # at 1 MiB
  scratchpad_size_exponent: 0.47
  dram_source: "a public figure: HBM2 at 3.9 pJ a bit, from Accelergy's hwcomponents-cacti"
  dram_pj_per_byte: 31.2
