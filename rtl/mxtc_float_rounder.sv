// Rounds what mxtc_float_normalizer gives, and packs it as an IEEE-style float. Every zero is
// positive, and NaN is all ones below the sign.
module mxtc_float_rounder #(
    parameter int FieldBits = 8,
    parameter int MantissaBits = 23,
    parameter int Rounding = mxtc_pkg::NearestEven,
    parameter bit Subnormals = 1'b1,
    parameter bit Saturates = 1'b0,
    parameter int ExponentBits = 10
) (
    input  logic                            sign_i,
    input  logic [        MantissaBits+2:0] significand_i,
    input  logic [        ExponentBits-1:0] exponent_i,
    input  logic [                     1:0] special_i,
    output logic [FieldBits+MantissaBits:0] float_o
);

  localparam int SizeBits = FieldBits + MantissaBits;
  localparam int LargestField = 2 ** FieldBits - 2;
  localparam logic [SizeBits-1:0] Infinity = {{FieldBits{1'b1}}, {MantissaBits{1'b0}}};
  localparam logic [SizeBits-1:0] Overflowed = Saturates ? Infinity - 1'b1 : Infinity;

  logic normal, half, sticky, up, carry, overflow, zero;
  logic [MantissaBits-1:0] truncated, mantissa;
  logic [FieldBits-1:0] field;

  assign {normal, truncated, half, sticky} = significand_i;
  assign up = Rounding == mxtc_pkg::NearestEven && half && (sticky || truncated[0]) ||
              Rounding == mxtc_pkg::NearestAway && half ||
              Rounding == mxtc_pkg::Down && sign_i && (half || sticky) ||
              Rounding == mxtc_pkg::ToOdd && !truncated[0] && (half || sticky);
  assign {carry, mantissa} = {1'b0, truncated} + {{MantissaBits{1'b0}}, up};
  assign field = (normal ? FieldBits'(exponent_i) : '0) + FieldBits'(carry);

  assign overflow = normal && (exponent_i > ExponentBits'(LargestField) ||
                               exponent_i == ExponentBits'(LargestField) && carry);
  assign zero = !normal && !carry && (!Subnormals || truncated == '0 && !up);

  always_comb begin
    if (special_i == mxtc_pkg::NaN) float_o = {1'b0, {SizeBits{1'b1}}};
    else if (special_i != mxtc_pkg::Finite) float_o = {special_i == 2'b10, Infinity};
    else if (overflow) float_o = {sign_i, Overflowed};
    else if (zero) float_o = '0;
    else float_o = {sign_i, field, mantissa};
  end

endmodule
