// Runs one tile through mxtc_core_top from zero states, and prints each block's result.
// Line block * Steps + step of operands.hex is {b_scales, a_scales, b, a}.
module icarus_bench #(
    parameter int TileBlocks = 1,
    parameter int Steps = 1
);
  localparam int Rows = mxtc_cfg::Rows;
  localparam int Columns = mxtc_cfg::Columns;
  localparam int ABits = Rows * mxtc_cfg::Lanes * mxtc_cfg::ABits;
  localparam int BBits = Columns * mxtc_cfg::Lanes * mxtc_cfg::BBits;
  localparam int ScalesBits = 8 * mxtc_cfg::Blocks;
  localparam int StateBits = Rows * Columns * mxtc_cfg::StateBits;

  logic clk = 1'b0, rst_n = 1'b0, command_valid = 1'b0, result_ready = 1'b0;
  logic result_valid;
  logic [31:0] block, step;
  logic [ABits+BBits+ScalesBits*(Rows+Columns)-1:0] operands[0:TileBlocks*Steps-1];
  logic [ABits-1:0] a;
  logic [BBits-1:0] b;
  logic [ScalesBits*Rows-1:0] a_scales;
  logic [ScalesBits*Columns-1:0] b_scales;
  logic [StateBits-1:0] result;
  int results = 0;

  assign {b_scales, a_scales, b, a} = operands[block*Steps+step];

  mxtc_core_top u_core (
      .clk_i           (clk),
      .rst_ni          (rst_n),
      .command_valid_i (command_valid),
      .command_ready_o (),
      .blocks_i        (TileBlocks),
      .steps_i         (Steps),
      .phase_i         (32'd0),
      .finishes_i      (1'b1),
      .block_o         (block),
      .step_o          (step),
      .operands_valid_i(1'b1),
      .operands_ready_o(),
      .a_i             (a),
      .b_i             (b),
      .a_scales_i      (a_scales),
      .b_scales_i      (b_scales),
      .state_valid_i   (1'b1),
      .state_ready_o   (),
      .state_i         ({StateBits{1'b0}}),
      .result_valid_o  (result_valid),
      .result_ready_i  (result_ready),
      .result_o        (result)
  );

  always #5 clk = !clk;

  always @(posedge clk) begin
    rst_n <= 1'b1;
    command_valid <= !rst_n;
    result_ready <= !result_ready;
    if (result_valid && result_ready) begin
      $display("result %h", result);
      results <= results + 1;
    end
    if (results == TileBlocks) $finish;
  end

  initial begin
    $readmemh("operands.hex", operands);
    #100000 $fatal(1, "the tile did not finish");
  end
endmodule
