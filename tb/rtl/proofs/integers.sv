// The fixed-point parts against plain arithmetic on integers that are too wide to overflow.

// The term goes from wholly below the accumulator's last bit to wholly above its first.
module fixed_adder #(
    parameter int Bits = 8,
    parameter int Rounding = 0,
    parameter int Saturates = 1,
    parameter int TermBits = 6
) (
    input logic                       clk,
    input logic signed [TermBits-1:0] term,
    input logic        [         4:0] height,
    input logic signed [    Bits-1:0] old,
    input logic        [         1:0] special,
    input logic        [         1:0] old_special
);
  localparam int Extra = TermBits + 4;
  localparam logic signed [63:0] One = 64'sd1 << Extra;
  localparam logic signed [63:0] Limit = 64'sd1 << (Bits - 1);
  logic signed [63:0] exact, low, rest, rounded;
  logic up;
  logic [Bits-1:0] result, expected;
  logic [1:0] result_special;

  assign exact = (term <<< height) + (old <<< Extra);
  assign low = exact >>> Extra;
  assign rest = exact - (low <<< Extra);
  assign up = rest != 0 && (
      Rounding == mxtc_pkg::NearestEven ? 2 * rest > One || 2 * rest == One && low[0] :
      Rounding == mxtc_pkg::NearestAway ? 2 * rest > One || 2 * rest == One && exact > 0 :
      Rounding == mxtc_pkg::TowardZero ? exact < 0 :
      Rounding == mxtc_pkg::ToOdd ? !low[0] : 1'b0);
  assign rounded = up ? low + 1 : low;
  assign expected = Saturates && rounded >= Limit ? Limit - 1
                  : Saturates && rounded < -Limit ? -Limit : rounded;

  mxtc_fixed_adder #(Bits, Rounding, Saturates, TermBits, 7, -Extra) u_rtl (
      clk, 2'b11, term, {2'b00, height}, special, old, old_special, result, result_special);

  always_comb begin
    assert (result_special == (special | old_special));
    assert (result == (result_special == 0 ? expected : 0));
  end
endmodule

module aligner #(
    parameter int InBits = 8,
    parameter int OutBits = 27,
    parameter int Down = 0
) (
    input logic              sign,
    input logic [InBits-1:0] magnitude,
    input logic [       5:0] distance
);
  logic [OutBits-1:0] row;
  logic carry;
  logic signed [127:0] placed, expected;

  assign placed = magnitude << OutBits;
  assign expected = !sign ? placed >>> InBits >>> distance
                  : Down ? -placed >>> InBits >>> distance : -(placed >>> InBits >>> distance);

  mxtc_aligner #(InBits, OutBits, 6, Down) u_rtl (sign, magnitude, distance, row, carry);

  always_comb assert (expected == row + carry - (sign << OutBits));
endmodule

module adder #(
    parameter int Bits = 34
) (
    input logic [Bits-1:0] a,
    input logic [Bits-1:0] b,
    input logic            carry
);
  logic [Bits-1:0] sum, expected;

  assign expected = a + b + carry;
  mxtc_adder #(Bits) u_rtl (a, b, carry, sum);

  always_comb assert (sum == expected);
endmodule

module largest #(
    parameter int Count = 32,
    parameter int Bits  = 5
) (
    input logic [Bits*Count-1:0] values,
    input logic [     Count-1:0] live
);
  logic [Bits-1:0] found;
  logic [Count-1:0] above, equal;

  mxtc_largest #(Count, Bits) u_rtl (values, live, found);

  for (genvar i = 0; i < Count; i++) begin : g_value
    assign above[i] = live[i] && values[Bits*i+:Bits] > found;
    assign equal[i] = live[i] && values[Bits*i+:Bits] == found;
  end

  always_comb assert (live == 0 ? found == 0 : above == 0 && equal != 0);
endmodule

// E2M1 products, whose significands are at most 9 and whose exponent fields add up to 2 ... 6.
module group_sum #(
    parameter int Lanes = 2
) (
    input logic [  Lanes-1:0] signs,
    input logic [4*Lanes-1:0] significands,
    input logic [3*Lanes-1:0] exponents
);
  localparam int SumBits = 9 + $clog2(Lanes);
  logic [SumBits-1:0] sum, expected, size;
  logic legal;

  mxtc_group_sum #(Lanes, 4, 3, SumBits) u_rtl (signs, significands, exponents, sum);

  always_comb begin
    expected = 0;
    legal = 1'b1;
    for (int i = 0; i < Lanes; i++) begin
      legal &= significands[4*i+:4] <= 9 && exponents[3*i+:3] >= 2 && exponents[3*i+:3] <= 6;
      size = significands[4*i+:4] << (exponents[3*i+:3] - 2);
      expected = signs[i] ? expected - size : expected + size;
    end
    if (legal) assert (sum == expected);
  end
endmodule
