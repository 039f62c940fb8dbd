// mxtc_core_top for the rtl engine. model/systemc/rtl_module.h has the C++ side.
/* verilator coverage_off */
module mxtc_core_harness #(
    parameter int Rows = mxtc_cfg::Rows,
    parameter int Columns = mxtc_cfg::Columns,
    parameter int Lanes = mxtc_cfg::Lanes,
    parameter int Blocks = mxtc_cfg::Blocks,
    parameter int StateBits = mxtc_cfg::StateBits,
    parameter int StateStride = (StateBits + 31) / 32 * 32
) (
    input  logic                                clk_i,
    input  logic [                        31:0] control_i,
    input  logic [                        95:0] command_i,
    input  logic [            8*Lanes*Rows-1:0] a_i,
    input  logic [         8*Lanes*Columns-1:0] b_i,
    input  logic [           8*Blocks*Rows-1:0] a_scales_i,
    input  logic [        8*Blocks*Columns-1:0] b_scales_i,
    input  logic [StateStride*Rows*Columns-1:0] state_i,
    output logic [                        31:0] status_o,
    output logic [                        63:0] request_o,
    output logic [StateStride*Rows*Columns-1:0] result_o
);

  localparam int Units = Rows * Columns;

  logic reset, operands_valid, state_valid, result_ready, command_valid, finishes;
  logic command_ready, operands_ready, state_ready, result_valid;
  logic [31:0] blocks, steps, phase;
  logic [mxtc_cfg::ABits*Lanes*Rows-1:0] a;
  logic [mxtc_cfg::BBits*Lanes*Columns-1:0] b;
  logic [8*Blocks*Rows-1:0] a_scales;
  logic [8*Blocks*Columns-1:0] b_scales;
  logic [StateBits*Units-1:0] state, result;

  mxtc_harness_input #(Lanes * Rows, mxtc_cfg::ABits) u_a (clk_i, a_i, a);
  mxtc_harness_input #(Lanes * Columns, mxtc_cfg::BBits) u_b (clk_i, b_i, b);
  mxtc_harness_input #(Units, StateBits, StateStride) u_state (clk_i, state_i, state);

  always_ff @(negedge clk_i) begin
    {finishes, command_valid} <= control_i[8:7];
    {result_ready, state_valid, operands_valid, reset} <= control_i[3:0];
    {phase, steps, blocks} <= command_i;
    a_scales <= a_scales_i;
    b_scales <= b_scales_i;
  end

  mxtc_core_top u_top (
      .clk_i           (clk_i),
      .rst_ni          (!reset),
      .command_valid_i (command_valid),
      .command_ready_o (command_ready),
      .blocks_i        (blocks),
      .steps_i         (steps),
      .phase_i         (phase),
      .finishes_i      (finishes),
      .block_o         (request_o[31:0]),
      .step_o          (request_o[63:32]),
      .operands_valid_i(operands_valid),
      .operands_ready_o(operands_ready),
      .a_i             (a),
      .b_i             (b),
      .a_scales_i      (a_scales),
      .b_scales_i      (b_scales),
      .state_valid_i   (state_valid),
      .state_ready_o   (state_ready),
      .state_i         (state),
      .result_valid_o  (result_valid),
      .result_ready_i  (result_ready),
      .result_o        (result)
  );

  assign status_o = 32'({command_ready, result_valid, state_ready, operands_ready});

  for (genvar unit = 0; unit < Units; unit++) begin : g_result
    assign result_o[StateStride*unit+:StateStride] =
        StateStride'(result[StateBits*unit+:StateBits]);
  end

endmodule
