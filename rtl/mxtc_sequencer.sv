// Takes a tile's command and names its steps in order. Blocks go in passes of `Interleave`; within
// a pass they take turns, a step each.
module mxtc_sequencer #(
    parameter int Interleave = mxtc_cfg::Interleave,
    parameter int PromotionSteps = mxtc_cfg::PromotionSteps  // 0: never
) (
    input logic clk_i,
    input logic rst_ni,

    input  logic        command_valid_i,
    output logic        command_ready_o,
    input  logic [31:0] blocks_i,         // at least 1
    input  logic [31:0] steps_i,          // of each block; at least 1
    input  logic [31:0] phase_i,          // steps since the last promotion
    input  logic        finishes_i,       // promote after the last step

    output logic        busy_o,
    input  logic        advance_i,
    output logic [31:0] block_o,
    output logic [31:0] step_o,
    output logic        first_o,
    output logic        last_o,
    output logic        promote_o
);

  localparam int TurnBits = $clog2(Interleave + 1);
  localparam int PhaseBits = $clog2(PromotionSteps + 2);

  logic [31:0] blocks_q, steps_q, next_block, next_step;
  logic [PhaseBits-1:0] first_phase_q, phase_q;
  logic [TurnBits-1:0] turn_q;
  logic finishes_q, last_block, last_turn, promotion_due;
  logic unused_phase;

  assign unused_phase = ^phase_i;
  assign next_block = block_o + 32'd1;
  assign next_step = step_o + 32'd1;
  assign last_block = next_block == blocks_q;
  assign last_turn = turn_q == TurnBits'(Interleave - 1) || last_block;
  assign promotion_due = PromotionSteps != 0 && phase_q == PhaseBits'(PromotionSteps - 1);

  assign command_ready_o = !busy_o;
  assign first_o = step_o == '0;
  assign last_o = next_step == steps_q;
  assign promote_o = promotion_due || last_o && finishes_q;

  always_ff @(posedge clk_i) begin
    if (!rst_ni) busy_o <= 1'b0;
    else if (!busy_o) busy_o <= command_valid_i;
    else if (advance_i && last_block && last_o) busy_o <= 1'b0;
  end

  always_ff @(posedge clk_i) begin
    if (!busy_o) begin
      blocks_q      <= blocks_i;
      steps_q       <= steps_i;
      first_phase_q <= PhaseBits'(phase_i);
      finishes_q    <= finishes_i;
      block_o       <= '0;
      step_o        <= '0;
      turn_q        <= '0;
      phase_q       <= PhaseBits'(phase_i);
    end else if (advance_i && !last_turn) begin
      block_o <= next_block;
      turn_q  <= turn_q + 1'b1;
    end else if (advance_i && !last_o) begin  // the pass's next step
      block_o <= block_o - 32'(turn_q);
      step_o  <= next_step;
      turn_q  <= '0;
      phase_q <= promotion_due ? '0 : phase_q + 1'b1;
    end else if (advance_i) begin  // the next pass
      block_o <= next_block;
      step_o  <= '0;
      turn_q  <= '0;
      phase_q <= first_phase_q;
    end
  end

endmodule
