// Normalises a sum, rounds it once and packs it as an IEEE-style float. It has no register.
// Every zero is positive, and NaN is all ones below the sign.
module mxtc_float_rounder #(
    parameter int FieldBits = 8,
    parameter int MantissaBits = 23,
    parameter int Rounding = mxtc_pkg::NearestEven,
    parameter bit Subnormals = 1'b1,
    parameter bit Saturates = 1'b0,
    parameter int SumBits = 28,
    parameter int ExponentBits = 10,
    parameter int TopOffset = 1,  // the magnitude's top bit has the biased exponent exponent_i + this
    parameter int LowestExponent = 1  // of exponent_i
) (
    input  logic                                   sign_i,
    input  logic        [             SumBits-1:0] magnitude_i,
    input  logic signed [        ExponentBits-1:0] exponent_i,
    input  logic        [                     1:0] special_i,
    output logic        [FieldBits+MantissaBits:0] float_o
);

  // Zeros on top reach up to the least normal exponent, so that a subnormal needs no right shift.
  // Under MantissaBits + 2 of them, a sum is only a sticky bit however much smaller it is.
  localparam int Shortfall = 1 - (LowestExponent + TopOffset);
  localparam int Padding =
      Shortfall < 0 ? 0 : Shortfall > MantissaBits + 2 ? MantissaBits + 2 : Shortfall;
  localparam int Bits = SumBits + Padding > MantissaBits + 3 ? SumBits + Padding : MantissaBits + 3;
  localparam int ShiftBits = $clog2(Bits);
  localparam int LargestField = 2 ** FieldBits - 2;

  logic [ExponentBits-1:0] room, exponent;
  logic [ShiftBits-1:0] limit, shift;
  logic [Bits-1:0] normalized;

  assign room = exponent_i + ExponentBits'(TopOffset + Padding - 1);

  mxtc_clamp #(
      .InBits (ExponentBits),
      .OutBits(ShiftBits)
  ) u_limit (
      .value_i(room),
      .value_o(limit)
  );

  mxtc_normalizer #(
      .Bits(Bits)
  ) u_normalizer (
      .value_i(Bits'(magnitude_i) << (Bits - SumBits - Padding)),
      .limit_i(limit),
      .value_o(normalized),
      .shift_o(shift)
  );

  logic normal, half, sticky, up, carry;
  logic [MantissaBits-1:0] truncated, mantissa;

  assign {normal, truncated, half} = normalized[Bits-1-:MantissaBits+2];
  assign sticky = normalized[Bits-MantissaBits-3:0] != '0;
  assign up = Rounding == mxtc_pkg::NearestEven && half && (sticky || truncated[0]) ||
              Rounding == mxtc_pkg::NearestAway && half ||
              Rounding == mxtc_pkg::Down && sign_i && (half || sticky) ||
              Rounding == mxtc_pkg::ToOdd && !truncated[0] && (half || sticky);
  assign {carry, mantissa} = {1'b0, truncated} + {{MantissaBits{1'b0}}, up};

  logic [FieldBits-1:0] field;
  logic overflow, zero;

  assign exponent = exponent_i + ExponentBits'(TopOffset + Padding) - ExponentBits'(shift);
  assign field = (normal ? FieldBits'(exponent) : '0) + FieldBits'(carry);
  assign overflow = normal && (exponent > ExponentBits'(LargestField) ||
                               exponent == ExponentBits'(LargestField) && carry);
  assign zero = !normal && !carry && (!Subnormals || truncated == '0 && !up);

  localparam logic [FieldBits+MantissaBits-1:0] Infinity = {{FieldBits{1'b1}}, {MantissaBits{1'b0}}};
  localparam logic [FieldBits+MantissaBits-1:0] Overflowed = Saturates ? Infinity - 1'b1 : Infinity;

  always_comb begin
    if (special_i == mxtc_pkg::NaN) float_o = {1'b0, {FieldBits + MantissaBits{1'b1}}};
    else if (special_i != mxtc_pkg::Finite) float_o = {special_i == 2'b10, Infinity};
    else if (overflow) float_o = {sign_i, Overflowed};
    else if (zero) float_o = '0;
    else float_o = {sign_i, field, mantissa};
  end

endmodule
