// The second half of the adder tree: scales the terms, aligns them to one exponent and adds them.
// Its register cuts through the compressor.
module mxtc_term_adder #(
    parameter int Terms = mxtc_cfg::Terms,
    parameter int Blocks = mxtc_cfg::Blocks,
    parameter int TermBits = mxtc_cfg::TermBits,
    parameter int ProductExponentBits = mxtc_cfg::ProductExponentBits,
    parameter int ScaleSignificandBits = mxtc_cfg::ScaleSignificandBits,
    parameter int ScaleExponentBits = mxtc_cfg::ScaleExponentBits,
    parameter int ExponentBits = mxtc_cfg::ExponentBits,
    parameter int SumBits = mxtc_cfg::TreeBits
) (
    input  logic                                          clk_i,
    input  logic                                          load_i,
    input  logic        [                      Terms-1:0] signs_i,
    input  logic        [             TermBits*Terms-1:0] magnitudes_i,
    input  logic        [  ProductExponentBits*Terms-1:0] exponents_i,
    input  logic        [ScaleSignificandBits*Blocks-1:0] scale_significands_i,
    input  logic        [   ScaleExponentBits*Blocks-1:0] scale_exponents_i,
    input  logic signed [               ExponentBits-1:0] terms_exponent_i,
    // An accumulator that is aligned with the terms
    input  logic signed [               ExponentBits-1:0] old_exponent_i,
    input  logic                                          old_leads_i,
    input  logic        [                    SumBits-1:0] old_row_i,
    input  logic                                          old_carry_i,
    output logic        [                    SumBits-1:0] sum_o
);

  localparam int BlockTerms = Terms / Blocks;
  localparam int AlignedBits = mxtc_cfg::AlignedBits;
  localparam int ScaledBits = TermBits + (ScaleSignificandBits == 1 ? 0 : ScaleSignificandBits);
  localparam int TreeRows = mxtc_cfg::TreeRows;
  localparam int Rows = Terms + (mxtc_cfg::AlignsAccumulator ? 1 : 0);
  localparam int CountBits = $clog2(Terms) + 1;
  // A block this far below the alignment exponent loses even its largest term.
  localparam int DistanceBits =
      $clog2(AlignedBits + (mxtc_cfg::ProductTerms ? 2 ** ProductExponentBits : 1));
  localparam int GapBits = ExponentBits + 1;
  localparam int Offset = mxtc_cfg::TermExponentOffset;
  // A step of one exact term has that term's exponent, and moves nowhere.
  localparam bit Shifts = mxtc_cfg::Aligns || Terms > 1;

  logic [SumBits*Rows-1:0] rows;
  logic [Terms-1:0] carries;
  logic [SumBits*TreeRows-1:0] rows_d, rows_q;
  logic [CountBits-1:0] negatives_d, negatives_q, carried_d, carried_q;
  logic old_carry_q;
  logic [SumBits-1:0] correction;

  for (genvar block = 0; block < Blocks; block++) begin : g_block
    logic [ScaleSignificandBits-1:0] scale_significand;
    logic [GapBits-1:0] exponent, terms_gap, old_gap;
    logic [DistanceBits-1:0] terms_distance, old_distance, block_distance;

    assign scale_significand =
        scale_significands_i[ScaleSignificandBits*block+:ScaleSignificandBits];
    assign exponent =
        GapBits'(scale_exponents_i[ScaleExponentBits*block+:ScaleExponentBits]) + GapBits'(Offset);

    // Both distances are worked out while the two exponents are still being compared.
    assign terms_gap = Shifts ? GapBits'(terms_exponent_i) - exponent : '0;
    assign old_gap = GapBits'(old_exponent_i) - exponent;

    mxtc_clamp #(
        .InBits (GapBits),
        .OutBits(DistanceBits)
    ) u_terms_distance (
        .value_i(terms_gap),
        .value_o(terms_distance)
    );
    mxtc_clamp #(
        .InBits (GapBits),
        .OutBits(DistanceBits)
    ) u_old_distance (
        .value_i(old_gap),
        .value_o(old_distance)
    );

    assign block_distance = old_leads_i ? old_distance : terms_distance;

    for (genvar i = 0; i < BlockTerms; i++) begin : g_term
      localparam int Term = BlockTerms * block + i;
      logic [ScaledBits-1:0] scaled;
      logic [ProductExponentBits-1:0] own_exponent;
      logic [AlignedBits-1:0] row;

      assign scaled =
          ScaledBits'(magnitudes_i[TermBits*Term+:TermBits]) * ScaledBits'(scale_significand);
      assign own_exponent = exponents_i[ProductExponentBits*Term+:ProductExponentBits];

      // The distance of a dropped term may wrap, but its magnitude is zero.
      mxtc_aligner #(
          .InBits      (ScaledBits),
          .OutBits     (AlignedBits),
          .DistanceBits(DistanceBits),
          .Down        (mxtc_cfg::AlignDown)
      ) u_aligner (
          .sign_i     (signs_i[Term]),
          .magnitude_i(scaled),
          .distance_i (block_distance - DistanceBits'(own_exponent)),
          .row_o      (row),
          .carry_o    (carries[Term])
      );

      assign rows[SumBits*Term+:SumBits] = SumBits'(row);
    end
  end

  if (mxtc_cfg::AlignsAccumulator) begin : g_old
    assign rows[SumBits*Terms+:SumBits] = old_row_i;
  end else begin : g_no_old
    logic [SumBits-1:0] unused_row;

    assign unused_row = old_row_i;
  end

  mxtc_compressor #(
      .Rows(Rows),
      .Kept(TreeRows),
      .Bits(SumBits)
  ) u_compressor (
      .rows_i(rows),
      .rows_o(rows_d)
  );

  // Cutting toward zero makes these two counts the same, and synthesis keeps one.
  mxtc_bit_counter #(
      .Bits(Terms)
  ) u_negatives (
      .bits_i (signs_i),
      .count_o(negatives_d)
  );
  mxtc_bit_counter #(
      .Bits(Terms)
  ) u_carried (
      .bits_i (carries),
      .count_o(carried_d)
  );

  always_ff @(posedge clk_i) begin
    if (load_i) begin
      rows_q      <= rows_d;
      negatives_q <= negatives_d;
      carried_q   <= carried_d;
      old_carry_q <= old_carry_i;
    end
  end

  assign correction =
      SumBits'(carried_q) + SumBits'(old_carry_q) - (SumBits'(negatives_q) << AlignedBits);

  mxtc_row_adder #(
      .Rows(TreeRows + 1),
      .Bits(SumBits)
  ) u_adder (
      .rows_i({correction, rows_q}),
      .sum_o (sum_o)
  );

endmodule
