// Checks mxfp4_dot through DPI-C, with the model's stimulus, random stalls and resets in flight.
//
//   KIT=/usr/local/share/mxtc
//   env verilator --binary --top-module bench -LDFLAGS -lmxtc $KIT/*.sv bench.sv mxfp4_dot.sv
//   obj_dir/Vbench +results=100000
//
// +seed=S picks the stimulus, +probes also checks inside the unit, and +fault=N breaks it.
module bench;

  import mxtc_dpi::*;

  localparam string Config = "mxfp4";
  localparam string Settings = "accumulator.promote_every=32; output.format=bf16";
  localparam int MostSteps = 8;

  logic clk = 1'b0, rst_n = 1'b0;
  logic [1:0] fault = 0;
  logic valid = 1'b0, ready, last, result_valid, result_ready = 1'b0;
  logic [127:0] a, b;
  logic [7:0] a_scale, b_scale;
  logic [31:0] c;
  logic [15:0] d;
  int checked, pending, errors;

  mxfp4_dot u_dot (
      .clk_i    (clk),
      .rst_ni   (rst_n),
      .fault_i  (fault),
      .valid_i  (valid),
      .ready_o  (ready),
      .last_i   (last),
      .a_i      (a),
      .b_i      (b),
      .a_scale_i(a_scale),
      .b_scale_i(b_scale),
      .c_i      (c),
      .valid_o  (result_valid),
      .ready_i  (result_ready),
      .d_o      (d)
  );

  // The unit has its own NaN, and keeps the sign of a sum that rounds to zero.
  mxtc_scoreboard #(
      .Config    (Config),
      .Settings  (Settings),
      .Ignore    (IgnoreNanPayload | IgnoreZeroSign),
      .OutputBits(16)
  ) u_scoreboard (
      .clk_i     (clk),
      .rst_ni    (rst_n),
      .step_i    (valid && ready),
      .last_i    (last),
      .a_i       (a),
      .b_i       (b),
      .a_scales_i(a_scale),
      .b_scales_i(b_scale),
      .c_i       (c),
      .result_i  (result_valid && result_ready),
      .d_i       (d),
      .checked_o (checked),
      .pending_o (pending),
      .errors_o  (errors)
  );

  chandle model;
  int results = 20000, seed = 1;
  bit probes;

  initial begin
    void'($value$plusargs("results=%d", results));
    void'($value$plusargs("seed=%d", seed));
    void'($value$plusargs("fault=%d", fault));
    probes = $test$plusargs("probes") != 0;
    model  = open_model(Config, Settings);
    must(model, mxtc_seed(model, 64'(seed), MostSteps, 1));
    forever #1 clk = !clk;
  end

  task automatic draw_step();
    /* verilator lint_off UNUSEDSIGNAL */  // these are wider than any one design
    codes_t next_a, next_b;
    scales_t next_a_scales, next_b_scales;
    /* verilator lint_on UNUSEDSIGNAL */
    int unsigned next_c;
    int next_last;
    must(model, mxtc_draw(model, next_a, next_b, next_a_scales, next_b_scales, next_c, next_last));
    {a, b} <= {128'(next_a), 128'(next_b)};
    {a_scale, b_scale} <= {8'(next_a_scales), 8'(next_b_scales)};
    {c, last} <= {next_c, next_last != 0};
  endtask

  // Holds a signal inside the unit against the model's, which finds the stage at fault.
  task automatic probe_step();
    state_t unused_state = '0;
    int exponent = int'(a_scale) + int'(b_scale) - 256;
    must(model, mxtc_step_packed(model, codes_t'(a), codes_t'(b), scales_t'(a_scale),
                                 scales_t'(b_scale), unused_state));
    must(model, mxtc_probe(model, "tree_sum", 0, exponent, 32, value_t'(u_dot.block_sum)));
    if (mxtc_first_difference(model) != "") $fatal(1, "%s", mxtc_first_difference(model));
  endtask

  always @(posedge clk) begin
    if (probes && valid && ready) probe_step();
    rst_n <= $urandom_range(499) != 0;
    result_ready <= $urandom_range(3) != 0;
    if (!valid || ready) begin
      if (checked < results && $urandom_range(7) != 0) begin
        draw_step();
        valid <= 1'b1;
      end else begin
        valid <= 1'b0;
      end
    end
    if (errors != 0) $fatal(1, "FAIL");
    if (checked >= results && pending == 0) begin
      $display("PASS");
      $finish;
    end
  end

endmodule
