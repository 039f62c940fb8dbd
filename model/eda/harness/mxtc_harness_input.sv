// Takes fields that C++ holds at a convenient stride, and packs them as the clock falls. Verilator
// evaluates logic behind a port on both edges, but logic behind this register only on one.
/* verilator coverage_off */
module mxtc_harness_input #(
    parameter int Fields = 1,
    parameter int Bits   = 8,
    parameter int Stride = 8
) (
    input  logic                     clk_i,
    input  logic [Stride*Fields-1:0] fields_i,
    output logic [  Bits*Fields-1:0] packed_o
);

  always_ff @(negedge clk_i) begin
    if (Bits == Stride) packed_o <= (Bits * Fields)'(fields_i);
    else for (int i = 0; i < Fields; i++) packed_o[Bits*i+:Bits] <= fields_i[Stride*i+:Bits];
  end

endmodule
