// Reports X or Z in a value while it matters. DPI-C would turn those bits into zeros, and a check
// of zeros could pass.
module mxtc_known #(
    parameter int Bits = 1
) (
    input  logic            clk_i,
    input  logic            matters_i,
    input  logic [Bits-1:0] value_i,
    output int              errors_o
);

  initial errors_o = 0;

  always @(posedge clk_i) begin
    if (matters_i === 1'b1 && ^value_i === 1'bx) begin
      $display("%0t: %m: X or Z in %h", $time, value_i);
      errors_o <= errors_o + 1;
    end
  end

endmodule
