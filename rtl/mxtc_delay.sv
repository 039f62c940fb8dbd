// Carries a value through some registers of the pipeline, beside the step that it belongs to.
module mxtc_delay #(
    parameter int Bits = 1,
    parameter int Registers = 1
) (
    input  logic                 clk_i,
    input  logic [Registers-1:0] load_i,
    input  logic [     Bits-1:0] value_i,
    output logic [     Bits-1:0] value_o
);

  for (genvar i = 0; i < Registers; i++) begin : g_register
    logic [Bits-1:0] value_d, value_q;

    if (i == 0) begin : g_first
      assign value_d = value_i;
    end else begin : g_later
      assign value_d = g_register[i-1].value_q;
    end

    always_ff @(posedge clk_i) begin
      if (load_i[i]) value_q <= value_d;
    end
  end

  assign value_o = g_register[Registers-1].value_q;

endmodule
