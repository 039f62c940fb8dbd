// Stage 3: forms a step's terms, aligns them and adds them. The result is
// sum_o * 2^(exponent_o - ExponentBias - TreeFractionBits), unless it is special.
// An accumulator that is aligned is one of the terms, and so is part of that result.
//
// The first register holds the terms. There is a second unless the one term is already the sum.
module mxtc_adder_tree #(
    parameter int Lanes = mxtc_cfg::Lanes,
    parameter int Blocks = mxtc_cfg::Blocks,
    parameter int ProductSignificandBits = mxtc_cfg::ProductSignificandBits,
    parameter int ProductExponentBits = mxtc_cfg::ProductExponentBits,
    parameter int ScaleSignificandBits = mxtc_cfg::ScaleSignificandBits,
    parameter int ScaleExponentBits = mxtc_cfg::ScaleExponentBits,
    parameter int ExponentBits = mxtc_cfg::ExponentBits,
    parameter int SumBits = mxtc_cfg::TreeBits,
    parameter int InnerBits = mxtc_cfg::InnerBits,
    parameter int Registers = mxtc_cfg::TreeRegisters
) (
    input logic                 clk_i,
    input logic [Registers-1:0] load_i,

    input logic [ScaleSignificandBits*Blocks-1:0] scale_significands_i,
    input logic [   ScaleExponentBits*Blocks-1:0] scale_exponents_i,
    input logic [                     Blocks-1:0] scale_zeros_i,
    input logic [                     Blocks-1:0] scale_nans_i,

    input logic [                       Lanes-1:0] product_signs_i,
    input logic [ProductSignificandBits*Lanes-1:0] product_significands_i,
    input logic [   ProductExponentBits*Lanes-1:0] product_exponents_i,
    input logic [                       Lanes-1:0] product_zeros_i,
    input logic [                       Lanes-1:0] plus_infinities_i,
    input logic [                       Lanes-1:0] minus_infinities_i,

    input logic [InnerBits-1:0] old_i,  // the accumulator, between the two registers

    output logic        [     SumBits-1:0] sum_o,
    output logic signed [ExponentBits-1:0] exponent_o,
    output logic        [             1:0] special_o
);

  localparam int BlockLanes = Lanes / Blocks;
  localparam int Terms = mxtc_cfg::Terms;
  localparam int TermLanes = mxtc_cfg::TermLanes;
  localparam int TermBits = mxtc_cfg::TermBits;
  localparam int Offset = mxtc_cfg::TermExponentOffset;
  localparam int Lowest = mxtc_cfg::LowestExponent;

  //////////////
  // Specials //
  //////////////

  logic [Blocks-1:0] block_nans;
  logic [1:0] special_d, special_q;

  for (genvar block = 0; block < Blocks; block++) begin : g_block
    logic [BlockLanes-1:0] specials;

    assign specials = plus_infinities_i[BlockLanes*block+:BlockLanes] |
                      minus_infinities_i[BlockLanes*block+:BlockLanes];
    assign block_nans[block] = scale_nans_i[block] || scale_zeros_i[block] && specials != '0;
  end

  assign special_d = block_nans != '0 ? mxtc_pkg::NaN
                                      : {minus_infinities_i != '0, plus_infinities_i != '0};

  ///////////
  // Terms //
  ///////////

  logic [ScaleSignificandBits*Blocks-1:0] scale_significands_q;
  logic [ScaleExponentBits*Blocks-1:0] scale_exponents_q;
  // A product is held as sign and magnitude, and a group's sum in two's complement.
  logic [(TermBits+1)*Terms-1:0] terms_d, terms_q;
  logic [ProductExponentBits*Terms-1:0] term_exponents_d, term_exponents_q;
  logic signed [ExponentBits-1:0] terms_exponent_d, terms_exponent_q;

  for (genvar term = 0; term < Terms; term++) begin : g_term
    localparam int SignificandSpan = ProductSignificandBits * TermLanes;
    localparam int ExponentSpan = ProductExponentBits * TermLanes;

    if (mxtc_cfg::ProductTerms) begin : g_product
      assign terms_d[(TermBits+1)*term+:TermBits+1] = {
        product_signs_i[term], product_significands_i[SignificandSpan*term+:SignificandSpan]
      };
    end else begin : g_group
      mxtc_group_sum u_group_sum (
          .signs_i       (product_signs_i[TermLanes*term+:TermLanes]),
          .significands_i(product_significands_i[SignificandSpan*term+:SignificandSpan]),
          .exponents_i   (product_exponents_i[ExponentSpan*term+:ExponentSpan]),
          .sum_o         (terms_d[(TermBits+1)*term+:TermBits+1])
      );
    end
  end

  if (mxtc_cfg::ProductTerms) begin : g_product_exponents
    assign term_exponents_d = product_exponents_i;
  end else begin : g_group_exponents
    assign term_exponents_d = '0;
  end

  if (mxtc_cfg::Aligns) begin : g_aligned
    mxtc_align_exponent u_align_exponent (
        .product_exponents_i(product_exponents_i),
        .product_zeros_i    (product_zeros_i),
        .scale_exponents_i  (scale_exponents_i),
        .scale_zeros_i      (scale_zeros_i),
        .exponent_o         (terms_exponent_d)
    );
  end else begin : g_exact
    logic [Lanes-1:0] unused_zeros;

    // Several blocks meet in a window that spans every scale, so its exponent is a constant.
    assign unused_zeros = product_zeros_i;
    assign terms_exponent_d = Blocks > 1 ? ExponentBits'(Lowest)
                                         : ExponentBits'(scale_exponents_i) + ExponentBits'(Offset);
  end

  always_ff @(posedge clk_i) begin
    if (load_i[0]) begin
      special_q            <= special_d;
      scale_significands_q <= scale_significands_i;
      scale_exponents_q    <= scale_exponents_i;
      terms_q              <= terms_d;
      term_exponents_q     <= term_exponents_d;
      terms_exponent_q     <= terms_exponent_d;
    end
  end

  /////////
  // Sum //
  /////////

  if (Registers == 1) begin : g_one_term
    logic unused_scaling;

    assign unused_scaling = ^{scale_significands_q, scale_exponents_q, term_exponents_q, old_i};
    assign sum_o = terms_q;
    assign exponent_o = terms_exponent_q;
    assign special_o = special_q;

  end else begin : g_terms
    logic [Terms-1:0] signs;
    logic [TermBits*Terms-1:0] magnitudes;
    logic signed [ExponentBits-1:0] old_exponent;
    logic [SumBits-1:0] old_row;
    logic [1:0] old_special;
    logic old_leads, old_carry;

    for (genvar term = 0; term < Terms; term++) begin : g_magnitude
      logic sign;
      logic [TermBits-1:0] low_bits;

      assign {sign, low_bits} = terms_q[(TermBits+1)*term+:TermBits+1];
      assign signs[term] = sign;
      assign magnitudes[TermBits*term+:TermBits] =
          sign && !mxtc_cfg::ProductTerms ? -low_bits : low_bits;
    end

    if (mxtc_cfg::AlignsAccumulator) begin : g_old
      mxtc_accumulator_term u_old (
          .old_i           (old_i),
          .terms_exponent_i(terms_exponent_q),
          .exponent_o      (old_exponent),
          .leads_o         (old_leads),
          .row_o           (old_row),
          .carry_o         (old_carry),
          .special_o       (old_special)
      );
    end else begin : g_no_old
      logic [InnerBits-1:0] unused_old;

      assign unused_old = old_i;
      assign {old_exponent, old_leads, old_row, old_carry, old_special} = '0;
    end

    mxtc_term_adder u_term_adder (
        .clk_i               (clk_i),
        .load_i              (load_i[1]),
        .signs_i             (signs),
        .magnitudes_i        (magnitudes),
        .exponents_i         (term_exponents_q),
        .scale_significands_i(scale_significands_q),
        .scale_exponents_i   (scale_exponents_q),
        .terms_exponent_i    (terms_exponent_q),
        .old_exponent_i      (old_exponent),
        .old_leads_i         (old_leads),
        .old_row_i           (old_row),
        .old_carry_i         (old_carry),
        .sum_o               (sum_o)
    );

    always_ff @(posedge clk_i) begin
      if (load_i[1]) begin
        exponent_o <= old_leads ? old_exponent : terms_exponent_q;
        special_o  <= special_q | old_special;
      end
    end
  end

endmodule
