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
    input  logic signed [               ExponentBits-1:0] align_exponent_i,
    output logic        [                    SumBits-1:0] sum_o
);

  localparam int BlockTerms = Terms / Blocks;
  localparam int AlignedBits = mxtc_cfg::AlignedBits;
  localparam int ScaledBits = TermBits + (ScaleSignificandBits == 1 ? 0 : ScaleSignificandBits);
  localparam int TreeRows = mxtc_cfg::TreeRows;
  localparam int LastRows = TreeRows == 1 ? 1 : 2;
  localparam int CountBits = $clog2(Terms) + 1;
  // A block this far below the alignment exponent loses even its largest term.
  localparam int DistanceBits =
      $clog2(AlignedBits + (mxtc_cfg::ProductTerms ? 2 ** ProductExponentBits : 1));
  localparam int GapBits = ExponentBits + 1;
  localparam int Offset = mxtc_cfg::TermExponentOffset;
  // A step of one exact term has that term's exponent, and moves nowhere.
  localparam bit Shifts = mxtc_cfg::Aligns || Terms > 1;

  logic [SumBits*Terms-1:0] rows;
  logic [Terms-1:0] carries;
  logic [SumBits*TreeRows-1:0] rows_d, rows_q;
  logic [CountBits-1:0] negatives_d, negatives_q, carried_d, carried_q;
  logic [SumBits*LastRows-1:0] last_rows;
  logic [SumBits-1:0] rows_sum;

  for (genvar block = 0; block < Blocks; block++) begin : g_block
    logic [ScaleSignificandBits-1:0] scale_significand;
    logic [ScaleExponentBits-1:0] scale_exponent;
    logic [GapBits-1:0] gap;
    logic [DistanceBits-1:0] block_distance;

    assign scale_significand =
        scale_significands_i[ScaleSignificandBits*block+:ScaleSignificandBits];
    assign scale_exponent = scale_exponents_i[ScaleExponentBits*block+:ScaleExponentBits];
    assign gap = GapBits'(align_exponent_i) - (GapBits'(scale_exponent) + GapBits'(Offset));

    mxtc_clamp #(
        .InBits (GapBits),
        .OutBits(DistanceBits)
    ) u_distance (
        .value_i(Shifts ? gap : '0),
        .value_o(block_distance)
    );

    for (genvar i = 0; i < BlockTerms; i++) begin : g_term
      localparam int Term = BlockTerms * block + i;
      logic [ScaledBits-1:0] scaled;
      logic [ProductExponentBits-1:0] exponent;
      logic [AlignedBits-1:0] row;

      assign scaled =
          ScaledBits'(magnitudes_i[TermBits*Term+:TermBits]) * ScaledBits'(scale_significand);
      assign exponent = exponents_i[ProductExponentBits*Term+:ProductExponentBits];

      // The distance of a dropped term may wrap, but its magnitude is zero.
      mxtc_aligner #(
          .InBits      (ScaledBits),
          .OutBits     (AlignedBits),
          .DistanceBits(DistanceBits),
          .Down        (mxtc_cfg::AlignDown)
      ) u_aligner (
          .sign_i     (signs_i[Term]),
          .magnitude_i(scaled),
          .distance_i (block_distance - DistanceBits'(exponent)),
          .row_o      (row),
          .carry_o    (carries[Term])
      );

      assign rows[SumBits*Term+:SumBits] = SumBits'(row);
    end
  end

  mxtc_compressor #(
      .Rows(Terms),
      .Kept(TreeRows),
      .Bits(SumBits)
  ) u_first_compressor (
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
    end
  end

  mxtc_compressor #(
      .Rows(TreeRows),
      .Kept(LastRows),
      .Bits(SumBits)
  ) u_last_compressor (
      .rows_i(rows_q),
      .rows_o(last_rows)
  );

  assign rows_sum = last_rows[0+:SumBits] + SumBits'(last_rows >> SumBits);
  assign sum_o = rows_sum + SumBits'(carried_q) - (SumBits'(negatives_q) << AlignedBits);

endmodule
