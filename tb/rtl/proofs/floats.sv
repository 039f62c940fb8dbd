// The float rounder and adder against the definition of rounding: a result is one of the two floats
// on either side of the exact value, and the mode says which.

// A float's magnitude, in units of 2^-Extra of the smallest subnormal. The code of infinity gives
// the power of two that follows the largest value.
module float_value #(
    parameter int X = 4,
    parameter int M = 3,
    parameter int Extra = 0,
    parameter int Wide = 64
) (
    input  logic [ X+M-1:0] code,
    output logic [Wide-1:0] value
);
  assign value = code[X+M-1:M] == 0 ? code[M-1:0] << Extra
                                    : {1'b1, code[M-1:0]} << (Extra - 1) << code[X+M-1:M];
endmodule

module rounds_correctly #(
    parameter int X = 4,
    parameter int M = 3,
    parameter int Rounding = 0,
    parameter int Subnormals = 1,
    parameter int Saturates = 0,
    parameter int Extra = 1,
    parameter int Wide = 64
) (
    input logic            negative,
    input logic [Wide-1:0] exact,
    input logic [     1:0] special,
    input logic [ X+M-1:0] below,     // free: the solver tries every code
    input logic [   X+M:0] result
);
  localparam logic [X+M-1:0] Infinity = (2 ** X - 1) << M;
  logic [X+M-1:0] above, chosen;
  logic [Wide-1:0] low, high, limit;
  logic signed [Wide+1:0] past_middle;
  logic up;
  logic [X+M:0] overflowed;

  assign above = below + 1;
  float_value #(X, M, Extra, Wide) u_low (below, low);
  float_value #(X, M, Extra, Wide) u_high (above, high);
  float_value #(X, M, Extra, Wide) u_limit (Infinity, limit);

  assign past_middle = 2 * exact - low - high;
  assign up = exact != low && (
      Rounding == mxtc_pkg::NearestEven ? past_middle > 0 || past_middle == 0 && below[0] :
      Rounding == mxtc_pkg::NearestAway ? past_middle >= 0 :
      Rounding == mxtc_pkg::Down ? negative :
      Rounding == mxtc_pkg::ToOdd ? !below[0] : 1'b0);
  assign chosen = up ? above : below;
  assign overflowed = {negative, Saturates ? Infinity - 1'b1 : Infinity};

  // Without the blocks, an else would belong to the assertion before it.
  always_comb begin
    if (special == 2'b11) begin
      assert (result == {1'b0, {X + M{1'b1}}});
    end else if (special != 2'b00) begin
      assert (result == {special[1], Infinity});
    end else if (exact >= limit) begin
      assert (result == overflowed);
    end else if (below < Infinity && low <= exact && exact < high) begin
      if (chosen == Infinity) begin
        assert (result == overflowed);
      end else if (chosen == 0 || !Subnormals && chosen < 2 ** M) begin
        assert (result == 0);
      end else begin
        assert (result == {negative, chosen});
      end
    end
  end
endmodule

// Exponents from Lowest to Lowest + Span - 1 are tried.
module rounder #(
    parameter int X = 4,
    parameter int M = 3,
    parameter int Rounding = 0,
    parameter int Subnormals = 1,
    parameter int Saturates = 0,
    parameter int SumBits = 8,
    parameter int Lowest = 1,
    parameter int Span = 32
) (
    input logic               sign,
    input logic [SumBits-1:0] magnitude,
    input logic [        8:0] any_height,
    input logic [        1:0] special,
    input logic [    X+M-1:0] below
);
  // The last bit of the sum is 2^Last of the smallest subnormal when `height` is 0.
  localparam int Last = Lowest - 1 + M - (SumBits - 1);
  localparam int Extra = Last < 0 ? -Last : 1;
  localparam int Wide = Extra + Span + 2 ** X + M + 4;
  logic [Wide-1:0] exact;
  logic [8:0] height;
  logic [10:0] exponent, normal_exponent;
  logic [M+2:0] normal;
  logic [X+M:0] result;

  assign height = any_height < Span ? any_height : 0;
  assign exponent = height + Lowest;
  assign exact = magnitude << (Last + Extra) << height;

  mxtc_float_normalizer #(M, SumBits, 11, 0, Lowest) u_normalizer (
      magnitude, exponent, normal, normal_exponent);
  mxtc_float_rounder #(X, M, Rounding, Subnormals, Saturates, 11) u_rounder (
      sign, normal, normal_exponent, special, result);
  rounds_correctly #(X, M, Rounding, Subnormals, Saturates, Extra, Wide) u_check (
      sign, exact, special, below, result);
endmodule

// The term's top bit goes from far below the subnormals to past the largest float.
module float_adder #(
    parameter int X = 4,
    parameter int M = 3,
    parameter int Rounding = 0,
    parameter int Subnormals = 1,
    parameter int Saturates = 0,
    parameter int TermBits = 6
) (
    input logic                clk,
    input logic                sign,
    input logic [TermBits-1:0] magnitude,
    input logic [         X:0] height,
    input logic [         1:0] special,
    input logic [       X+M:0] old,
    input logic [     X+M-1:0] below
);
  localparam int Lowest = -M - 5;
  localparam int Extra = TermBits - M - Lowest;
  localparam int Wide = Extra + 2 ** (X + 1) + M + 4;
  logic [Wide-1:0] term, old_size, exact;
  logic signed [Wide:0] sum;
  logic [8:0] exponent;
  logic [1:0] old_special;
  logic [X+M:0] result;

  assign exponent = height + Lowest;
  assign term = magnitude << height;
  float_value #(X, M, Extra, Wide) u_old (old[X+M-1:0], old_size);
  assign sum = (sign ? -term : term) + (old[X+M] ? -old_size : old_size);
  assign exact = sum < 0 ? -sum : sum;
  assign old_special = old[X+M-1:M] != 2 ** X - 1 ? 2'b00 : old[M-1:0] != 0 ? 2'b11
                     : old[X+M] ? 2'b10 : 2'b01;

  mxtc_float_adder #(X, M, Rounding, Subnormals, Saturates, TermBits, 9, 0) u_rtl (
      clk, 5'b11111, sign, magnitude, exponent, special, old, result);
  rounds_correctly #(X, M, Rounding, Subnormals, Saturates, Extra, Wide) u_check (
      sum < 0, exact, special | old_special, below, result);
endmodule
