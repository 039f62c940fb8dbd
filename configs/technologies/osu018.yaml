# Written by `mxtc refit`. docs/cost.md explains each entry.
library: "osu018_stdcells"
nand2_area: 24
leakage_nw_per_ge: 0.04217

parts:
  clock_pin: {area_ge: 0, energy_pj: 0.2062}
  register_bit: {area_ge: 6.877, energy_pj: 0.5465}
  gate: {area_ge: 1.152, energy_pj: 0.2026}
  inversion: {area_ge: 0, energy_pj: 0.03125}
  multiplexer: {area_ge: 3.393, energy_pj: 0.09972}
  partial_product: {area_ge: 8.223, energy_pj: 0.5209}
  product_shift: {area_ge: 2.276, energy_pj: 0.1758}
  aligning_shift: {area_ge: 1.451, energy_pj: 0.04677}
  accumulator_shift: {area_ge: 1.7, energy_pj: 0}
  normalizing_shift: {area_ge: 1.083, energy_pj: 0.1052}
  full_adder: {area_ge: 5.357, energy_pj: 0.5447}
  carry_adder: {area_ge: 11.36, energy_pj: 0.6702}
  incrementer: {area_ge: 0, energy_pj: 0}
  exponent_adder: {area_ge: 3.51, energy_pj: 0}
  e8m0_scales: {area_ge: 71.85, energy_pj: 7.266}
  e4m3_scales: {area_ge: 73.1, energy_pj: 29.39}
  pipeline_control: {area_ge: 23.42, energy_pj: 0.6318}
  sequencer: {area_ge: 1424, energy_pj: 33.76}

delay_ns:
  flip_flop: 1.526
  gate: 0.2036
  multiplier: 0.5511
  shifter: 0.01792
  normalizer: 0.04232
  full_adder: 0.2567
  carry: 0.3114
  ripple: 0.0897
  largest: 0
  feedback: 0
  rounder: 0
  handshake: 0.1836
  sequencer: 4.022

# Not fitted: set these for your own memories.
memory:
  scratchpad_source: "public figures, not scaled to this library: 45 nm SRAM, from Horowitz, ISSCC 2014"
  scratchpad_pj_per_byte: 12.5  # at 1 MiB
  scratchpad_size_exponent: 0.47
  dram_source: "a public figure: HBM2 at 3.9 pJ a bit, from Accelergy's hwcomponents-cacti"
  dram_pj_per_byte: 31.2
