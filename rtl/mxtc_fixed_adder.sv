// Adds a term to a two's complement number, rounding once. Its two registers follow these steps:
//
//   0  shift the term onto the number's grid
//   1  take old_i, add, round, and saturate or wrap
module mxtc_fixed_adder #(
    parameter int Bits = 32,
    parameter int Rounding = mxtc_pkg::NearestEven,
    parameter bit Saturates = 1'b1,
    parameter int TermBits = 14,
    parameter int ExponentBits = 10,
    parameter int LastOffset = 0  // the term's last bit falls on the number's bit exponent_i + this
) (
    input  logic                           clk_i,
    input  logic        [             1:0] load_i,
    input  logic        [    TermBits-1:0] term_i,
    input  logic signed [ExponentBits-1:0] exponent_i,
    input  logic        [             1:0] special_i,
    input  logic        [        Bits-1:0] old_i,
    input  logic        [             1:0] old_special_i,
    output logic        [        Bits-1:0] sum_o,          // zero under a special
    output logic        [             1:0] special_o
);

  ///////////
  // Shift //
  ///////////

  // The term starts above a window of Bits + 1 whole bits and a half bit, and moves to the right.
  // A term that does not fit in that window overflows, whatever it is added to.
  localparam int WideBits = TermBits + Bits + 2;
  localparam int ShiftBits = $clog2(WideBits + 1);
  localparam int GapBits = ExponentBits + 2;

  logic [ShiftBits-1:0] shift;
  logic signed [WideBits-1:0] placed, shifted;
  logic negative;

  mxtc_clamp #(
      .InBits (GapBits),
      .OutBits(ShiftBits)
  ) u_shift (
      .value_i(GapBits'(Bits + 1 - LastOffset) - GapBits'(exponent_i)),
      .value_o(shift)
  );

  assign negative = term_i[TermBits-1];
  assign placed   = {term_i, {Bits + 2{1'b0}}};
  assign shifted  = placed >>> shift;

  logic [Bits:0] whole_q;  // rounded down
  logic half_q, sticky_q, huge_q, negative_q;
  logic [1:0] special_q;

  always_ff @(posedge clk_i) begin
    if (load_i[0]) begin
      {whole_q, half_q} <= shifted[Bits+1:0];
      sticky_q          <= (placed & ~({WideBits{1'b1}} << shift)) != '0;
      huge_q            <= shifted[WideBits-1:Bits+1] != {TermBits + 1{negative}};
      negative_q        <= negative;
      special_q         <= special_i;
    end
  end

  /////////
  // Add //
  /////////

  logic [Bits+1:0] old, whole, floored, rounded;
  logic sum_negative, inexact, up, overflow;
  logic [Bits-1:0] stored;
  logic [1:0] special;

  assign old   = {{2{old_i[Bits-1]}}, old_i};
  assign whole = {whole_q[Bits], whole_q};

  // The two adders differ only in their carries, and synthesis shares the rest.
  mxtc_adder #(
      .Bits(Bits + 2)
  ) u_floor (
      .a_i    (old),
      .b_i    (whole),
      .carry_i(1'b0),
      .sum_o  (floored)
  );

  assign sum_negative = huge_q ? negative_q : floored[Bits+1];
  assign inexact = half_q || sticky_q;
  assign up = Rounding == mxtc_pkg::NearestEven && half_q && (sticky_q || floored[0]) ||
              Rounding == mxtc_pkg::NearestAway && half_q && (sticky_q || !sum_negative) ||
              Rounding == mxtc_pkg::TowardZero && inexact && sum_negative ||
              Rounding == mxtc_pkg::ToOdd && inexact && !floored[0];

  mxtc_adder #(
      .Bits(Bits + 2)
  ) u_round (
      .a_i    (old),
      .b_i    (whole),
      .carry_i(up),
      .sum_o  (rounded)
  );

  assign overflow = huge_q || rounded[Bits+1:Bits] != {2{rounded[Bits-1]}};
  assign special = special_q | old_special_i;
  assign stored = Saturates && overflow ? {sum_negative, {Bits - 1{!sum_negative}}}
                                        : rounded[Bits-1:0];

  always_ff @(posedge clk_i) begin
    if (load_i[1]) begin
      special_o <= special;
      sum_o     <= special == mxtc_pkg::Finite ? stored : '0;
    end
  end

endmodule
