// Watches a dot unit's ports and checks its results, which leave in order, against the model. It
// drives nothing and knows no latency. A test passes if, at its end, errors_o and pending_o are
// zero and checked_o is not.
module mxtc_scoreboard #(
    parameter string Config = "mxfp4",  // a preset or a YAML file
    parameter string Settings = "",  // "key=value; key=value"
    parameter int Ignore = 0,  // flags of mxtc_dpi::ignore_e
    // The ports' widths, which are checked against the configuration.
    parameter int Lanes = 32,
    parameter int ABits = 4,
    parameter int BBits = 4,
    parameter int Blocks = 1,  // with no scales, leave this and tie them to zero
    parameter int OutputBits = 32
) (
    input logic clk_i,
    input logic rst_ni,  // low at an edge: the sums in flight are dropped

    input logic                   step_i,      // the unit takes a step at this edge: valid && ready
    input logic                   last_i,      // the step ends its sum
    input logic [ABits*Lanes-1:0] a_i,
    input logic [BBits*Lanes-1:0] b_i,
    input logic [   8*Blocks-1:0] a_scales_i,
    input logic [   8*Blocks-1:0] b_scales_i,
    input logic [           31:0] c_i,         // float32, read with a sum's first step

    input logic                  result_i,  // a result leaves at this edge
    input logic [OutputBits-1:0] d_i,

    output int checked_o,
    output int pending_o,
    output int errors_o
);

  import mxtc_dpi::*;

  localparam int ReportedMismatches = 10;

  chandle model;
  int mismatches = 0;
  bit first = 1'b1;

  function automatic void require(string name, int ports);
    int configured = mxtc_parameter(model, name);
    if (configured != ports && configured != 0) begin
      $fatal(1, "%m: %s is %0d in the configuration, but %0d in the ports", name, configured, ports);
    end
  endfunction

  initial begin
    checked_o = 0;
    pending_o = 0;
    model = open_model(Config, Settings);
    must(model, mxtc_ignore(model, Ignore));
    require("lanes", Lanes);
    require("a_bits", ABits);
    require("b_bits", BBits);
    require("blocks", Blocks);
    require("output_bits", OutputBits);
  end

  always @(posedge clk_i) begin
    if (rst_ni !== 1'b1) begin
      must(model, mxtc_flush(model));
      first <= 1'b1;
    end else begin
      if (step_i) begin
        must(model, mxtc_expect(model, codes_t'(a_i), codes_t'(b_i), scales_t'(a_scales_i),
                                scales_t'(b_scales_i), c_i, int'(last_i)));
        first <= last_i;
      end
      if (result_i) begin
        checked_o <= checked_o + 1;
        if (mxtc_check(model, 32'(d_i)) != Ok) begin
          if (mismatches < ReportedMismatches) $display("%0t: %m: %s", $time, mxtc_message(model));
          mismatches <= mismatches + 1;
        end
      end
    end
    pending_o <= mxtc_parameter(model, "pending");
  end

  final begin
    $display("%m: %0d checked, %0d errors, %0d pending, %0d of %0d functional bins hit", checked_o,
             errors_o, pending_o, mxtc_parameter(model, "bins_hit"), mxtc_parameter(model, "bins"));
    if ($test$plusargs("mxtc_empty_bins")) $display("%s", mxtc_empty_bins(model));
    mxtc_close(model);
  end

  int unknown_control, unknown_step, unknown_c, unknown_result;

  mxtc_known #(2) u_control (
      .clk_i,
      .matters_i(rst_ni),
      .value_i  ({step_i, result_i}),
      .errors_o (unknown_control)
  );
  mxtc_known #(1 + (ABits + BBits) * Lanes + 16 * Blocks) u_step (
      .clk_i,
      .matters_i(rst_ni && step_i),
      .value_i  ({last_i, a_i, b_i, a_scales_i, b_scales_i}),
      .errors_o (unknown_step)
  );
  mxtc_known #(32) u_c (
      .clk_i,
      .matters_i(rst_ni && step_i && first),
      .value_i  (c_i),
      .errors_o (unknown_c)
  );
  mxtc_known #(OutputBits) u_result (
      .clk_i,
      .matters_i(rst_ni && result_i),
      .value_i  (d_i),
      .errors_o (unknown_result)
  );

  assign errors_o = mismatches + unknown_control + unknown_step + unknown_c + unknown_result;

endmodule
