// Rows x Columns dot units in lock step. A row shares a step of A, and a column a step of B.
//
// After a command, the array asks for operands by block_o and step_o. It takes one word of state
// for each block and gives one result, both in the order of the blocks. In those words the unit at
// (row, column) is field row * Columns + column.
module mxtc_array #(
    parameter int Rows = mxtc_cfg::Rows,
    parameter int Columns = mxtc_cfg::Columns,
    parameter int AStepBits = mxtc_cfg::ABits * mxtc_cfg::Lanes,
    parameter int BStepBits = mxtc_cfg::BBits * mxtc_cfg::Lanes,
    parameter int ScalesBits = 8 * mxtc_cfg::Blocks,
    parameter int StateBits = mxtc_cfg::StateBits
) (
    input logic clk_i,
    input logic rst_ni,

    input  logic        command_valid_i,
    output logic        command_ready_o,
    input  logic [31:0] blocks_i,
    input  logic [31:0] steps_i,
    input  logic [31:0] phase_i,
    input  logic        finishes_i,

    output logic [                  31:0] block_o,
    output logic [                  31:0] step_o,
    input  logic                          operands_valid_i,
    output logic                          operands_ready_o,
    input  logic [    AStepBits*Rows-1:0] a_i,
    input  logic [ BStepBits*Columns-1:0] b_i,
    input  logic [   ScalesBits*Rows-1:0] a_scales_i,
    input  logic [ScalesBits*Columns-1:0] b_scales_i,

    input  logic                              state_valid_i,
    output logic                              state_ready_o,
    input  logic [StateBits*Rows*Columns-1:0] state_i,

    output logic                              result_valid_o,
    input  logic                              result_ready_i,
    output logic [StateBits*Rows*Columns-1:0] result_o
);

  logic busy, first, last, promote;
  logic [Rows*Columns-1:0] steps_ready, states_ready, results_valid;
  logic unused_handshakes;

  mxtc_sequencer u_sequencer (
      .clk_i          (clk_i),
      .rst_ni         (rst_ni),
      .command_valid_i(command_valid_i),
      .command_ready_o(command_ready_o),
      .blocks_i       (blocks_i),
      .steps_i        (steps_i),
      .phase_i        (phase_i),
      .finishes_i     (finishes_i),
      .busy_o         (busy),
      .advance_i      (operands_valid_i && operands_ready_o),
      .block_o        (block_o),
      .step_o         (step_o),
      .first_o        (first),
      .last_o         (last),
      .promote_o      (promote)
  );

  for (genvar row = 0; row < Rows; row++) begin : g_row
    for (genvar column = 0; column < Columns; column++) begin : g_column
      localparam int Unit = row * Columns + column;

      mxtc_dot_unit u_dot_unit (
          .clk_i         (clk_i),
          .rst_ni        (rst_ni),
          .step_valid_i  (operands_valid_i && busy),
          .step_ready_o  (steps_ready[Unit]),
          .first_i       (first),
          .last_i        (last),
          .promote_i     (promote),
          .a_i           (a_i[AStepBits*row+:AStepBits]),
          .b_i           (b_i[BStepBits*column+:BStepBits]),
          .a_scales_i    (a_scales_i[ScalesBits*row+:ScalesBits]),
          .b_scales_i    (b_scales_i[ScalesBits*column+:ScalesBits]),
          .state_valid_i (state_valid_i),
          .state_ready_o (states_ready[Unit]),
          .state_i       (state_i[StateBits*Unit+:StateBits]),
          .result_valid_o(results_valid[Unit]),
          .result_ready_i(result_ready_i),
          .result_o      (result_o[StateBits*Unit+:StateBits])
      );
    end
  end

  // Flow control never depends on the data, so one unit speaks for all.
  assign operands_ready_o = steps_ready[0] && busy;
  assign state_ready_o = states_ready[0];
  assign result_valid_o = results_valid[0];
  assign unused_handshakes = ^{steps_ready, states_ready, results_valid};

endmodule
