// A dot unit: one step of `Lanes` products a cycle, shared among up to `Interleave` open sums.
//
// Each stream moves on a rising edge at which its valid and ready are both high. A step marked
// `first` takes one word of the state stream, and any other continues the oldest open sum. A step
// marked `last` gives one result. Reset is synchronous and drops everything in flight.
module mxtc_dot_unit #(
    parameter int Lanes = mxtc_cfg::Lanes,
    parameter int Blocks = mxtc_cfg::Blocks,
    parameter int ABits = mxtc_cfg::ABits,
    parameter int BBits = mxtc_cfg::BBits,
    parameter int StateBits = mxtc_cfg::StateBits
) (
    input logic clk_i,
    input logic rst_ni,

    input  logic                   step_valid_i,
    output logic                   step_ready_o,
    input  logic                   first_i,
    input  logic                   last_i,
    input  logic                   promote_i,
    input  logic [ABits*Lanes-1:0] a_i,
    input  logic [BBits*Lanes-1:0] b_i,
    input  logic [   8*Blocks-1:0] a_scales_i,
    input  logic [   8*Blocks-1:0] b_scales_i,

    input  logic                 state_valid_i,
    output logic                 state_ready_o,
    input  logic [StateBits-1:0] state_i,

    output logic                 result_valid_o,
    input  logic                 result_ready_i,
    output logic [StateBits-1:0] result_o
);

  logic [mxtc_cfg::Registers-1:0] load;
  logic loads_state;

  mxtc_pipeline_control u_control (
      .clk_i         (clk_i),
      .rst_ni        (rst_ni),
      .step_valid_i  (step_valid_i),
      .step_ready_o  (step_ready_o),
      .first_i       (first_i),
      .last_i        (last_i),
      .state_valid_i (state_valid_i),
      .state_ready_o (state_ready_o),
      .result_valid_o(result_valid_o),
      .result_ready_i(result_ready_i),
      .load_o        (load),
      .first_o       (loads_state)
  );

  logic [mxtc_cfg::ScaleSignificandBits*Blocks-1:0] scale_significands;
  logic [mxtc_cfg::ScaleExponentBits*Blocks-1:0] scale_exponents;
  logic [Blocks-1:0] scale_zeros, scale_nans;

  mxtc_scale_decoder u_scale_decoder (
      .a_scales_i    (a_scales_i),
      .b_scales_i    (b_scales_i),
      .significands_o(scale_significands),
      .exponents_o   (scale_exponents),
      .zeros_o       (scale_zeros),
      .nans_o        (scale_nans)
  );

  logic [mxtc_cfg::ProductSignificandBits*Lanes-1:0] product_significands;
  logic [mxtc_cfg::ProductExponentBits*Lanes-1:0] product_exponents;
  logic [Lanes-1:0] product_signs, product_zeros, plus_infinities, minus_infinities;

  mxtc_multiplier_array u_multiplier_array (
      .a_i               (a_i),
      .b_i               (b_i),
      .signs_o           (product_signs),
      .significands_o    (product_significands),
      .exponents_o       (product_exponents),
      .zeros_o           (product_zeros),
      .plus_infinities_o (plus_infinities),
      .minus_infinities_o(minus_infinities)
  );

  logic [mxtc_cfg::TreeBits-1:0] tree_sum;
  logic signed [mxtc_cfg::ExponentBits-1:0] tree_exponent;
  logic [1:0] tree_special;
  logic [mxtc_cfg::InnerBits-1:0] old;

  mxtc_adder_tree u_adder_tree (
      .clk_i                 (clk_i),
      .load_i                (load[mxtc_cfg::TreeRegisters-1:0]),
      .scale_significands_i  (scale_significands),
      .scale_exponents_i     (scale_exponents),
      .scale_zeros_i         (scale_zeros),
      .scale_nans_i          (scale_nans),
      .product_signs_i       (product_signs),
      .product_significands_i(product_significands),
      .product_exponents_i   (product_exponents),
      .product_zeros_i       (product_zeros),
      .plus_infinities_i     (plus_infinities),
      .minus_infinities_i    (minus_infinities),
      .old_i                 (old),
      .sum_o                 (tree_sum),
      .exponent_o            (tree_exponent),
      .special_o             (tree_special)
  );

  mxtc_accumulator u_accumulator (
      .clk_i     (clk_i),
      .load_i    (load),
      .promote_i (promote_i),
      .first_i   (loads_state),
      .state_i   (state_i),
      .old_o     (old),
      .sum_i     (tree_sum),
      .exponent_i(tree_exponent),
      .special_i (tree_special),
      .state_o   (result_o)
  );

endmodule
