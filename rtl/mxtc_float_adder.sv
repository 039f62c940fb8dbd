// Adds a term of any width to a float, with one rounding. Its five registers follow these steps:
//
//   0  normalise the term
//   1  take old_i, and shift whichever has the lesser exponent
//   2  add
//   3  normalise the sum
//   4  round
module mxtc_float_adder #(
    parameter int FieldBits = 8,
    parameter int MantissaBits = 23,
    parameter int Rounding = mxtc_pkg::NearestEven,
    parameter bit Subnormals = 1'b1,
    parameter bit Saturates = 1'b0,
    parameter int TermBits = 13,
    parameter int ExponentBits = 10,
    parameter int TopOffset = 0  // the term's top bit has the biased exponent exponent_i + this
) (
    input  logic                                   clk_i,
    input  logic        [                     4:0] load_i,
    input  logic                                   sign_i,
    input  logic        [            TermBits-1:0] magnitude_i,
    input  logic signed [        ExponentBits-1:0] exponent_i,
    input  logic        [                     1:0] special_i,
    input  logic        [FieldBits+MantissaBits:0] old_i,
    output logic        [FieldBits+MantissaBits:0] sum_o
);

  // Both operands are kept whole, since the other may cancel all of one's leading bits.
  localparam int Bits = TermBits > MantissaBits + 1 ? TermBits : MantissaBits + 1;
  localparam int SumBits = Bits + 4;  // a carry above; guard, round and sticky bits below
  localparam int ShiftBits = $clog2(Bits + 3);

  ///////////////
  // Normalise //
  ///////////////

  logic [TermBits-1:0] term_d, term_q;
  logic [$clog2(TermBits)-1:0] leading_zeros;
  logic signed [ExponentBits-1:0] term_exponent_q;
  logic term_sign_q;
  logic [1:0] term_special_q;

  mxtc_normalizer #(
      .Bits(TermBits)
  ) u_term_normalizer (
      .value_i(magnitude_i),
      .limit_i({$clog2(TermBits) {1'b1}}),
      .value_o(term_d),
      .shift_o(leading_zeros)
  );

  always_ff @(posedge clk_i) begin
    if (load_i[0]) begin
      term_sign_q     <= sign_i;
      term_q          <= term_d;
      term_exponent_q <= exponent_i + ExponentBits'(TopOffset) - ExponentBits'(leading_zeros);
      term_special_q  <= special_i;
    end
  end

  ///////////
  // Align //
  ///////////

  logic old_sign;
  logic [FieldBits-1:0] old_field;
  logic [MantissaBits:0] old_significand;
  logic [1:0] old_special;

  mxtc_float_decoder #(
      .FieldBits   (FieldBits),
      .MantissaBits(MantissaBits)
  ) u_old (
      .float_i      (old_i),
      .sign_o       (old_sign),
      .exponent_o   (old_field),
      .significand_o(old_significand),
      .special_o    (old_special)
  );

  logic [ExponentBits:0] difference;
  logic [ShiftBits-1:0] shift;
  logic [Bits-1:0] old_bits, term_bits;
  logic [Bits+1:0] trailing;
  logic term_leads, sticky;

  assign difference = {1'b0, ExponentBits'(old_field)} -
                      {term_exponent_q[ExponentBits-1], term_exponent_q};
  assign term_leads = difference[ExponentBits] && term_q[TermBits-1];

  mxtc_clamp #(
      .InBits (ExponentBits + 1),
      .OutBits(ShiftBits)
  ) u_shift (
      .value_i(difference[ExponentBits] ? -difference : difference),
      .value_o(shift)
  );

  assign old_bits = Bits'(old_significand) << (Bits - MantissaBits - 1);
  assign term_bits = Bits'(term_q) << (Bits - TermBits);
  assign trailing = {term_leads ? old_bits : term_bits, 2'b00};
  assign sticky = (trailing & ~({Bits + 2{1'b1}} << shift)) != '0;

  logic [Bits-1:0] leading_q;
  logic [Bits+2:0] trailing_q;
  logic signed [ExponentBits-1:0] leading_exponent_q;
  logic leading_sign_q, subtracts_q;
  logic [1:0] special_q;

  always_ff @(posedge clk_i) begin
    if (load_i[1]) begin
      leading_sign_q     <= term_leads ? term_sign_q : old_sign;
      leading_q          <= term_leads ? term_bits : old_bits;
      leading_exponent_q <= term_leads ? term_exponent_q : ExponentBits'(old_field);
      trailing_q         <= {trailing >> shift, sticky};
      subtracts_q        <= term_sign_q != old_sign;
      special_q          <= term_special_q | old_special;
    end
  end

  /////////
  // Add //
  /////////

  // Subtraction is in ones' complement: x + ~y is x - y - 1, and the inverse of that is y - x.
  logic [SumBits-1:0] augend, addend, total, completed;
  logic trailing_wins;

  assign augend = {1'b0, leading_q, 3'b000};
  assign addend = {1'b0, trailing_q} ^ {SumBits{subtracts_q}};

  // The two adders differ only in their carries, and synthesis shares the rest.
  mxtc_adder #(
      .Bits(SumBits)
  ) u_add (
      .a_i    (augend),
      .b_i    (addend),
      .carry_i(1'b0),
      .sum_o  (total)
  );
  mxtc_adder #(
      .Bits(SumBits)
  ) u_complete (
      .a_i    (augend),
      .b_i    (addend),
      .carry_i(subtracts_q),
      .sum_o  (completed)
  );

  assign trailing_wins = subtracts_q && total[SumBits-1];

  logic [SumBits-1:0] sum_q;
  logic signed [ExponentBits-1:0] sum_exponent_q;
  logic sum_sign_q;
  logic [1:0] sum_special_q;

  always_ff @(posedge clk_i) begin
    if (load_i[2]) begin
      sum_sign_q     <= leading_sign_q ^ trailing_wins;
      sum_q          <= trailing_wins ? ~total : completed;
      sum_exponent_q <= leading_exponent_q;
      sum_special_q  <= special_q;
    end
  end

  /////////////////////////
  // Normalise and round //
  /////////////////////////

  logic [MantissaBits+2:0] normal_d, normal_q;
  logic [ExponentBits-1:0] normal_exponent_d, normal_exponent_q;
  logic normal_sign_q;
  logic [1:0] normal_special_q;
  logic [FieldBits+MantissaBits:0] rounded;

  mxtc_float_normalizer #(
      .MantissaBits  (MantissaBits),
      .SumBits       (SumBits),
      .ExponentBits  (ExponentBits),
      .TopOffset     (1),
      .LowestExponent(1)
  ) u_sum_normalizer (
      .magnitude_i  (sum_q),
      .exponent_i   (sum_exponent_q),
      .significand_o(normal_d),
      .exponent_o   (normal_exponent_d)
  );

  always_ff @(posedge clk_i) begin
    if (load_i[3]) begin
      normal_sign_q     <= sum_sign_q;
      normal_q          <= normal_d;
      normal_exponent_q <= normal_exponent_d;
      normal_special_q  <= sum_special_q;
    end
  end

  mxtc_float_rounder #(
      .FieldBits   (FieldBits),
      .MantissaBits(MantissaBits),
      .Rounding    (Rounding),
      .Subnormals  (Subnormals),
      .Saturates   (Saturates),
      .ExponentBits(ExponentBits)
  ) u_rounder (
      .sign_i       (normal_sign_q),
      .significand_i(normal_q),
      .exponent_i   (normal_exponent_q),
      .special_i    (normal_special_q),
      .float_o      (rounded)
  );

  always_ff @(posedge clk_i) begin
    if (load_i[4]) sum_o <= rounded;
  end

endmodule
