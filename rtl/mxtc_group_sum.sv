// The exact sum of some products, in units of the smallest product's last bit.
//
// A negative product is only inverted, and that before its shift, where it is narrow. Its row then
// lacks 1 - 2^ProductBits, and one count of the signs makes that up for all rows.
module mxtc_group_sum #(
    parameter int Lanes = mxtc_cfg::TermLanes,
    parameter int SignificandBits = mxtc_cfg::ProductSignificandBits,
    parameter int ExponentBits = mxtc_cfg::ProductExponentBits,
    parameter int SumBits = mxtc_cfg::TermBits + 1
) (
    input  logic [                Lanes-1:0] signs_i,
    input  logic [SignificandBits*Lanes-1:0] significands_i,
    input  logic [   ExponentBits*Lanes-1:0] exponents_i,
    output logic [              SumBits-1:0] sum_o
);

  localparam int ProductBits = SumBits - 1 - $clog2(Lanes);
  localparam int Kept = Lanes == 1 ? 1 : 2;
  // Exponents start at 2, so two bits below each row are never used.
  localparam int ShiftedBits = ProductBits + 2;

  logic [SumBits*Lanes-1:0] rows;
  logic [SumBits*Kept-1:0] kept;
  logic [SumBits-1:0] correction;
  logic [$clog2(Lanes):0] negatives;

  for (genvar lane = 0; lane < Lanes; lane++) begin : g_lane
    logic [SignificandBits-1:0] significand;
    logic [ExponentBits-1:0] exponent;
    logic [2*ShiftedBits-1:0] flipped;
    logic [ProductBits-1:0] row;
    logic [ShiftedBits+1:0] unused_fill;

    assign significand = significands_i[SignificandBits*lane+:SignificandBits];
    assign exponent = exponents_i[ExponentBits*lane+:ExponentBits];
    assign flipped =
        {ShiftedBits'(significand), ShiftedBits'(0)} ^ {2 * ShiftedBits{signs_i[lane]}};
    assign {row, unused_fill} = flipped << exponent;
    assign rows[SumBits*lane+:SumBits] = SumBits'(row);
  end

  mxtc_compressor #(
      .Rows(Lanes),
      .Kept(Kept),
      .Bits(SumBits)
  ) u_compressor (
      .rows_i(rows),
      .rows_o(kept)
  );

  mxtc_bit_counter #(
      .Bits(Lanes)
  ) u_negatives (
      .bits_i (signs_i),
      .count_o(negatives)
  );

  assign correction = SumBits'(negatives) - (SumBits'(negatives) << ProductBits);

  mxtc_row_adder #(
      .Rows(Kept + 1),
      .Bits(SumBits)
  ) u_adder (
      .rows_i({correction, kept}),
      .sum_o (sum_o)
  );

endmodule
