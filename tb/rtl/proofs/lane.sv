// One multiplier against the table of formats, for every pair of codes.
module element_meaning #(
    parameter int Bits = 4,
    parameter int X = 2,
    parameter int Y = 1
) (
    input  logic        [Bits-1:0] code,
    output logic signed [     9:0] significand,
    output logic signed [     9:0] exponent,     // nominal, plus the bias
    output logic                   negative,
    output logic                   infinite,
    output logic                   nan
);
  logic signed [9:0] size, field, fraction, unsigned_part;

  assign negative = code[Bits-1];
  assign size = code[Bits-2:0];
  assign field = size >> Y;
  assign fraction = size - (field << Y);
  assign unsigned_part = field == 0 ? fraction : 2 ** Y + fraction;
  assign significand = X == 0 ? (negative ? size - 2 ** (Bits - 1) : size)
                              : (negative ? -unsigned_part : unsigned_part);
  assign exponent = X == 0 || field == 0 ? 1 : field;
  assign infinite = X == 5 && Y == 2 && size == 8'h7C;
  assign nan = X == 5 && Y == 2 && size > 8'h7C || X == 4 && Y == 3 && size == 8'h7F;
endmodule

module lane (
    input logic [mxtc_cfg::ABits-1:0] a,
    input logic [mxtc_cfg::BBits-1:0] b
);
  logic signed [9:0] a_significand, a_exponent, b_significand, b_exponent;
  logic a_negative, a_infinite, a_nan, b_negative, b_infinite, b_nan;
  logic [7:0] a_size, b_size;
  logic [mxtc_cfg::ProductSignificandBits-1:0] significand;
  logic [mxtc_cfg::ProductExponentBits-1:0] exponent;
  logic [1:0] special;
  logic sign, zero;

  element_meaning #(mxtc_cfg::ABits, mxtc_cfg::AExponentBits, mxtc_cfg::AFractionBits) u_a (
      a, a_significand, a_exponent, a_negative, a_infinite, a_nan);
  element_meaning #(mxtc_cfg::BBits, mxtc_cfg::BExponentBits, mxtc_cfg::BFractionBits) u_b (
      b, b_significand, b_exponent, b_negative, b_infinite, b_nan);
  mxtc_multiplier u_rtl (a, b, sign, significand, exponent, zero, special);

  assign a_size = a_significand < 0 ? -a_significand : a_significand;
  assign b_size = b_significand < 0 ? -b_significand : b_significand;

  always_comb begin
    if (a_nan || b_nan || a_infinite && b_size == 0 || b_infinite && a_size == 0) begin
      assert (special == 2'b11);
    end else if (a_infinite || b_infinite) begin
      assert (special == (a_negative != b_negative ? 2'b10 : 2'b01));
    end else begin
      assert (special == 2'b00);
      assert (16'(significand) == a_size * b_size);
      assert (zero == (a_size == 0 || b_size == 0));
      assert (zero || sign == ((a_significand < 0) != (b_significand < 0)));
      assert (exponent == a_exponent + b_exponent);
    end
  end
endmodule
