// Stage 4: adds the tree's sum to an output's state, and promotes. The loop's registers are the only
// storage: each holds the state of another output, and the last is both fed back and the result.
module mxtc_accumulator #(
    parameter int Registers = mxtc_cfg::Registers,
    parameter int StateBits = mxtc_cfg::StateBits,
    parameter int TreeBits = mxtc_cfg::TreeBits,
    parameter int ExponentBits = mxtc_cfg::ExponentBits
) (
    input logic                 clk_i,
    input logic [Registers-1:0] load_i,    // of the whole dot unit
    input logic                 promote_i, // with the first of those registers

    // With the loop's first register
    input  logic                           first_i,
    input  logic        [   StateBits-1:0] state_i,
    output logic                           old_live_o,
    output logic signed [ExponentBits-1:0] old_exponent_o,
    input  logic signed [ExponentBits-1:0] align_exponent_i,

    input logic        [    TreeBits-1:0] sum_i,
    input logic signed [ExponentBits-1:0] exponent_i,
    input logic        [             1:0] special_i,

    output logic [StateBits-1:0] state_o
);

  localparam int InnerBits = mxtc_cfg::InnerBits;  // the state without an outer sum
  localparam int Entry = Registers - mxtc_cfg::Interleave;
  localparam int InnerEnd = Registers - (mxtc_cfg::Promotes ? 4 : 0);

  logic [StateBits-1:0] old;
  logic [InnerBits-1:0] inner;

  assign old = first_i ? state_i : state_o;

  if (mxtc_cfg::AlignsAccumulator) begin : g_aligned
    mxtc_aligned_adder u_adder (
        .clk_i           (clk_i),
        .load_i          (load_i[InnerEnd-1:Entry]),
        .old_i           (old[InnerBits-1:0]),
        .old_live_o      (old_live_o),
        .old_exponent_o  (old_exponent_o),
        .align_exponent_i(align_exponent_i),
        .tree_sum_i      (sum_i),
        .exponent_i      (exponent_i),
        .special_i       (special_i),
        .sum_o           (inner)
    );

  end else begin : g_whole
    logic [ExponentBits-1:0] unused_exponent;

    assign unused_exponent = align_exponent_i;
    assign old_live_o = 1'b0;
    assign old_exponent_o = '0;

    if (mxtc_cfg::AccumulatorKind == mxtc_pkg::Float) begin : g_float
      logic sign;
      logic [TreeBits-2:0] low_bits;

      assign {sign, low_bits} = sum_i;

      mxtc_float_adder #(
          .FieldBits   (mxtc_cfg::FieldBits),
          .MantissaBits(mxtc_cfg::MantissaBits),
          .Rounding    (mxtc_cfg::Rounding),
          .Subnormals  (mxtc_cfg::Subnormals),
          .Saturates   (mxtc_cfg::Saturates),
          .TermBits    (TreeBits - 1),
          .ExponentBits(ExponentBits),
          .TopOffset   (TreeBits - 2 - mxtc_cfg::TreeFractionBits)
      ) u_adder (
          .clk_i      (clk_i),
          .load_i     (load_i[InnerEnd-1:Entry-1]),
          .sign_i     (sign),
          .magnitude_i(sign ? -low_bits : low_bits),
          .exponent_i (exponent_i),
          .special_i  (special_i),
          .old_i      (old[InnerBits-1:0]),
          .sum_o      (inner)
      );

    end else begin : g_fixed
      // An exact accumulator is a fixed one so wide that it never rounds or overflows.
      localparam bit IsExact = mxtc_cfg::AccumulatorKind == mxtc_pkg::Exact;
      localparam int Bits = mxtc_cfg::AccumulatorBits;
      logic [Bits-1:0] number;
      logic [1:0] special;

      mxtc_fixed_adder #(
          .Bits        (Bits),
          .Rounding    (IsExact ? mxtc_pkg::Down : mxtc_cfg::Rounding),
          .Saturates   (mxtc_cfg::Saturates),
          .TermBits    (TreeBits),
          .ExponentBits(ExponentBits),
          .LastOffset  (mxtc_cfg::FractionBits - mxtc_cfg::TreeFractionBits)
      ) u_adder (
          .clk_i        (clk_i),
          .load_i       (load_i[InnerEnd-1:Entry-1]),
          .term_i       (sum_i),
          .exponent_i   (exponent_i),
          .special_i    (special_i),
          .old_i        (old[Bits-1:0]),
          .old_special_i({old[InnerBits-1], old[Bits]}),
          .sum_o        (number),
          .special_o    (special)
      );

      if (IsExact) begin : g_infinities
        assign inner = {special, number};
      end else begin : g_nan
        assign inner = {special != mxtc_pkg::Finite, number};
      end
    end
  end

  if (mxtc_cfg::Promotes) begin : g_promotion
    logic promote;
    logic [31:0] outer;

    mxtc_delay #(
        .Registers(InnerEnd)
    ) u_promote (
        .clk_i  (clk_i),
        .load_i (load_i[InnerEnd-1:0]),
        .value_i(promote_i),
        .value_o(promote)
    );

    mxtc_delay #(
        .Bits     (32),
        .Registers(InnerEnd + 1 - Entry)
    ) u_outer (
        .clk_i  (clk_i),
        .load_i (load_i[InnerEnd:Entry]),
        .value_i(old[InnerBits+:32]),
        .value_o(outer)
    );

    mxtc_promotion u_promotion (
        .clk_i    (clk_i),
        .load_i   (load_i[InnerEnd+:4]),
        .promote_i(promote),
        .inner_i  (inner),
        .outer_i  (outer),
        .inner_o  (state_o[InnerBits-1:0]),
        .outer_o  (state_o[InnerBits+:32])
    );

  end else begin : g_no_promotion
    logic unused_promote;

    assign unused_promote = ^{promote_i, load_i};
    assign state_o = inner;
  end

endmodule
