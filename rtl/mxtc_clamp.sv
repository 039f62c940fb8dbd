// Limits a signed number to the range of an unsigned one, as a shift distance needs.
module mxtc_clamp #(
    parameter int InBits  = 8,
    parameter int OutBits = 4
) (
    input  logic [ InBits-1:0] value_i,
    output logic [OutBits-1:0] value_o
);

  logic negative, too_large;

  assign negative  = value_i[InBits-1];
  assign too_large = (value_i >> OutBits) != '0;
  assign value_o   = negative ? '0 : too_large ? '1 : OutBits'(value_i);

endmodule
