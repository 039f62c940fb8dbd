// Splits an IEEE-style float. A subnormal, and zero, has the exponent 1 and no hidden bit.
module mxtc_float_decoder #(
    parameter int FieldBits = 8,
    parameter int MantissaBits = 23
) (
    input  logic [FieldBits+MantissaBits:0] float_i,
    output logic                            sign_o,
    output logic [           FieldBits-1:0] exponent_o,
    output logic [          MantissaBits:0] significand_o,
    output logic [                     1:0] special_o
);

  logic [FieldBits-1:0] field;
  logic [MantissaBits-1:0] mantissa;
  logic normal;

  assign {sign_o, field, mantissa} = float_i;
  assign normal = field != '0;
  assign exponent_o = {field[FieldBits-1:1], field[0] || !normal};
  assign significand_o = {normal, mantissa};
  assign special_o = !(&field) ? mxtc_pkg::Finite
                               : mantissa != '0 ? mxtc_pkg::NaN : {sign_o, !sign_o};

endmodule
