# Written by `mxtc refit`. docs/cost.md explains each entry.
library: "osu018_stdcells"
nand2_area: 24
leakage_nw_per_ge: 0.04252

parts:
  clock_pin: {area_ge: 0, energy_pj: 0.2107}
  register_bit: {area_ge: 5.986, energy_pj: 0.1573}
  gate: {area_ge: 1.492, energy_pj: 0.1027}
  inversion: {area_ge: 0, energy_pj: 0.2891}
  multiplexer: {area_ge: 1.317, energy_pj: 0}
  element_decoder: {area_ge: 5.09, energy_pj: 1.708}
  product_gate: {area_ge: 0, energy_pj: 0.2292}
  partial_product: {area_ge: 8.363, energy_pj: 0.06221}
  product_shift: {area_ge: 1.956, energy_pj: 0.05697}
  aligning_shift: {area_ge: 1.483, energy_pj: 0.1116}
  accumulator_shift: {area_ge: 2.753, energy_pj: 0.06852}
  normalizing_shift: {area_ge: 1.417, energy_pj: 0.1865}
  full_adder: {area_ge: 6.148, energy_pj: 0.5337}
  carry_adder: {area_ge: 8.335, energy_pj: 0}
  carry_select: {area_ge: 0, energy_pj: 0.2206}
  incrementer: {area_ge: 0.8901, energy_pj: 0.1726}
  negation: {area_ge: 0.6753, energy_pj: 0.7452}
  exponent_adder: {area_ge: 5.204, energy_pj: 0.6307}
  e8m0_scales: {area_ge: 69.04, energy_pj: 0}
  e4m3_scales: {area_ge: 98.53, energy_pj: 61.11}
  pipeline_control: {area_ge: 24.23, energy_pj: 0.487}
  sequencer: {area_ge: 1416, energy_pj: 32.78}

delay_ns:
  flip_flop: 1.319
  gate: 0.1293
  multiplier: 0.328
  shifter: 0.102
  normalizer: 0.03662
  full_adder: 0.1186
  carry: 0.5927
  ripple: 0.06024
  second_carry: 0.7782
  negation: 0.09201
  largest: 0.04005
  feedback: 0.8659
  rounder: 4.208
  handshake: 0.2422
  sequencer: 3.953

# Not fitted: set these for your own memories.
memory:
  scratchpad_source: "public figures, not scaled to this library: 45 nm SRAM, from Horowitz, ISSCC 2014"
  scratchpad_pj_per_byte: 12.5  # at 1 MiB
  scratchpad_size_exponent: 0.47
  dram_source: "a public figure: HBM2 at 3.9 pJ a bit, from Accelergy's hwcomponents-cacti"
  dram_pj_per_byte: 31.2
