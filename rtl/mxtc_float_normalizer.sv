// Puts a sum on a float's grid: its leading bits, and what rounding needs to know of the rest.
// A subnormal comes out with no hidden bit, and then its exponent means nothing.
module mxtc_float_normalizer #(
    parameter int MantissaBits = 23,
    parameter int SumBits = 28,
    parameter int ExponentBits = 10,
    parameter int TopOffset = 1,  // the top bit has the biased exponent exponent_i + this
    parameter int LowestExponent = 1  // of exponent_i
) (
    input  logic        [     SumBits-1:0] magnitude_i,
    input  logic signed [ExponentBits-1:0] exponent_i,
    output logic        [MantissaBits+2:0] significand_o,  // {hidden, mantissa, half, sticky}
    output logic        [ExponentBits-1:0] exponent_o
);

  // Zeros on top reach up to the least normal exponent, so that a subnormal needs no right shift.
  // Under MantissaBits + 2 of them, a sum is only a sticky bit however much smaller it is.
  localparam int Shortfall = 1 - (LowestExponent + TopOffset);
  localparam int Padding =
      Shortfall < 0 ? 0 : Shortfall > MantissaBits + 2 ? MantissaBits + 2 : Shortfall;
  localparam int Bits = SumBits + Padding > MantissaBits + 3 ? SumBits + Padding : MantissaBits + 3;
  localparam int ShiftBits = $clog2(Bits);

  logic [ExponentBits-1:0] room;
  logic [ShiftBits-1:0] limit, shift;
  logic [Bits-1:0] normalized;
  logic sticky;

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

  assign sticky = normalized[Bits-MantissaBits-3:0] != '0;
  assign significand_o = {normalized[Bits-1-:MantissaBits+2], sticky};
  assign exponent_o = exponent_i + ExponentBits'(TopOffset + Padding) - ExponentBits'(shift);

endmodule
