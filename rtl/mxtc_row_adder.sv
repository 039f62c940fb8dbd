// The sum of some rows, modulo 2^Bits.
module mxtc_row_adder #(
    parameter int Rows = 4,  // at least 2
    parameter int Bits = 8
) (
    input  logic [Bits*Rows-1:0] rows_i,
    output logic [     Bits-1:0] sum_o
);

  logic [2*Bits-1:0] pair;

  mxtc_compressor #(
      .Rows(Rows),
      .Kept(2),
      .Bits(Bits)
  ) u_compressor (
      .rows_i(rows_i),
      .rows_o(pair)
  );

  mxtc_adder #(
      .Bits(Bits)
  ) u_adder (
      .a_i    (pair[0+:Bits]),
      .b_i    (pair[Bits+:Bits]),
      .carry_i(1'b0),
      .sum_o  (sum_o)
  );

endmodule
