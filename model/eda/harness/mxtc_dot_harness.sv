// mxtc_dot_top for co-simulation, with a probe on the outputs of each stage. A probe keeps what the
// next register took at the last rising edge. model/cosim/stage_checker.cpp reads them.
/* verilator coverage_off */
module mxtc_dot_harness #(
    parameter int Lanes = mxtc_cfg::Lanes,
    parameter int Blocks = mxtc_cfg::Blocks,
    parameter int StateBits = mxtc_cfg::StateBits,
    parameter int StateStride = (StateBits + 31) / 32 * 32,
    parameter int SumStride = (mxtc_cfg::TreeBits + 31) / 32 * 32
) (
    input  logic                    clk_i,
    input  logic [            31:0] control_i,
    input  logic [     8*Lanes-1:0] a_i,
    input  logic [     8*Lanes-1:0] b_i,
    input  logic [    8*Blocks-1:0] a_scales_i,
    input  logic [    8*Blocks-1:0] b_scales_i,
    input  logic [ StateStride-1:0] state_i,
    output logic [            31:0] status_o,
    output logic [ StateStride-1:0] result_o,
    output logic [   32*Blocks-1:0] scales_o,
    output logic [    32*Lanes-1:0] products_o,
    output logic [SumStride+64-1:0] tree_o
);

  logic reset, step_valid, state_valid, result_ready, first, last, promote;
  logic step_ready, state_ready, result_valid;
  logic [mxtc_cfg::ABits*Lanes-1:0] a;
  logic [mxtc_cfg::BBits*Lanes-1:0] b;
  logic [8*Blocks-1:0] a_scales, b_scales;
  logic [StateBits-1:0] state, result;

  mxtc_harness_input #(Lanes, mxtc_cfg::ABits) u_a (clk_i, a_i, a);
  mxtc_harness_input #(Lanes, mxtc_cfg::BBits) u_b (clk_i, b_i, b);

  always_ff @(negedge clk_i) begin
    {promote, last, first, result_ready, state_valid, step_valid, reset} <= control_i[6:0];
    a_scales <= a_scales_i;
    b_scales <= b_scales_i;
    state <= state_i[StateBits-1:0];
  end

  mxtc_dot_top u_top (
      .clk_i         (clk_i),
      .rst_ni        (!reset),
      .step_valid_i  (step_valid),
      .step_ready_o  (step_ready),
      .first_i       (first),
      .last_i        (last),
      .promote_i     (promote),
      .a_i           (a),
      .b_i           (b),
      .a_scales_i    (a_scales),
      .b_scales_i    (b_scales),
      .state_valid_i (state_valid),
      .state_ready_o (state_ready),
      .state_i       (state),
      .result_valid_o(result_valid),
      .result_ready_i(result_ready),
      .result_o      (result)
  );

  assign status_o = 32'({u_top.u_dot_unit.load, 5'b0, result_valid, state_ready, step_ready});
  assign result_o = StateStride'(result);

  localparam int ScaleSignificandBits = mxtc_cfg::ScaleSignificandBits;
  localparam int ScaleExponentBits = mxtc_cfg::ScaleExponentBits;
  localparam int SignificandBits = mxtc_cfg::ProductSignificandBits;
  localparam int ExponentBits = mxtc_cfg::ProductExponentBits;

  // A product is {special, zero, sign, 12 bits of exponent, 16 bits of significand}.
  always_ff @(posedge clk_i) begin
    for (int i = 0; i < Blocks; i++) begin
      scales_o[32*i+:32] <= {
        {2{u_top.u_dot_unit.scale_nans[i]}},
        u_top.u_dot_unit.scale_zeros[i],
        1'b0,
        12'(u_top.u_dot_unit.scale_exponents[ScaleExponentBits*i+:ScaleExponentBits]),
        16'(u_top.u_dot_unit.scale_significands[ScaleSignificandBits*i+:ScaleSignificandBits])
      };
    end
    for (int i = 0; i < Lanes; i++) begin
      products_o[32*i+:32] <= {
        u_top.u_dot_unit.minus_infinities[i],
        u_top.u_dot_unit.plus_infinities[i],
        u_top.u_dot_unit.product_zeros[i],
        u_top.u_dot_unit.product_signs[i],
        12'(u_top.u_dot_unit.product_exponents[ExponentBits*i+:ExponentBits]),
        16'(u_top.u_dot_unit.product_significands[SignificandBits*i+:SignificandBits])
      };
    end
    tree_o <= {
      SumStride'($signed(u_top.u_dot_unit.tree_sum)),
      32'(u_top.u_dot_unit.tree_exponent),
      32'(u_top.u_dot_unit.tree_special)
    };
  end

endmodule
