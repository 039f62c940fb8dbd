// The largest of the alignment floor and the exponents of a step's live terms.
module mxtc_align_exponent #(
    parameter int Lanes = mxtc_cfg::Lanes,
    parameter int Blocks = mxtc_cfg::Blocks,
    parameter int ProductExponentBits = mxtc_cfg::ProductExponentBits,
    parameter int ScaleExponentBits = mxtc_cfg::ScaleExponentBits,
    parameter int ExponentBits = mxtc_cfg::ExponentBits
) (
    input  logic        [ProductExponentBits*Lanes-1:0] product_exponents_i,
    input  logic        [                    Lanes-1:0] product_zeros_i,
    input  logic        [ ScaleExponentBits*Blocks-1:0] scale_exponents_i,
    input  logic        [                   Blocks-1:0] scale_zeros_i,
    output logic signed [             ExponentBits-1:0] exponent_o
);

  localparam int BlockLanes = Lanes / Blocks;
  localparam int RawBits =
      1 + (ScaleExponentBits > ProductExponentBits ? ScaleExponentBits : ProductExponentBits);
  localparam int Offset = mxtc_cfg::TermExponentOffset;
  localparam int Lowest = mxtc_cfg::LowestExponent;

  logic [RawBits*Blocks-1:0] block_exponents;
  logic [Blocks-1:0] block_live;
  logic [RawBits-1:0] largest;
  logic above_floor;

  // A block's products share their scale, so it is added once, to the largest of them.
  for (genvar block = 0; block < Blocks; block++) begin : g_block
    localparam int Span = ProductExponentBits * BlockLanes;
    logic [BlockLanes-1:0] live;
    logic [ProductExponentBits-1:0] largest_product;

    assign live = ~product_zeros_i[BlockLanes*block+:BlockLanes];

    if (mxtc_cfg::ProductTerms) begin : g_products
      mxtc_largest #(
          .Count(BlockLanes),
          .Bits (ProductExponentBits)
      ) u_largest (
          .values_i (product_exponents_i[Span*block+:Span]),
          .live_i   (live),
          .largest_o(largest_product)
      );
    end else begin : g_groups
      logic [Span-1:0] unused_exponents;

      assign unused_exponents = product_exponents_i[Span*block+:Span];
      assign largest_product  = '0;
    end

    assign block_live[block] = live != '0 && !scale_zeros_i[block];
    assign block_exponents[RawBits*block+:RawBits] =
        RawBits'(scale_exponents_i[ScaleExponentBits*block+:ScaleExponentBits]) +
        RawBits'(largest_product);
  end

  mxtc_largest #(
      .Count(Blocks),
      .Bits (RawBits)
  ) u_largest (
      .values_i (block_exponents),
      .live_i   (block_live),
      .largest_o(largest)
  );

  assign above_floor = block_live != '0 && $signed(32'(largest)) > Lowest - Offset;
  assign exponent_o  = above_floor ? ExponentBits'(largest) + ExponentBits'(Offset)
                                   : ExponentBits'(Lowest);

endmodule
