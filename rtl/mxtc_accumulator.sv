// Stage 4: adds the tree's sum to an output's state, and promotes. The loop's registers are the
// only storage: each holds another output's state, and the last is both fed back and the result.
module mxtc_accumulator #(
    parameter int Registers = mxtc_cfg::Registers,
    parameter int StateBits = mxtc_cfg::StateBits,
    parameter int InnerBits = mxtc_cfg::InnerBits,  // the state without an outer sum
    parameter int TreeBits = mxtc_cfg::TreeBits,
    parameter int ExponentBits = mxtc_cfg::ExponentBits
) (
    input logic                 clk_i,
    input logic [Registers-1:0] load_i,    // of the whole dot unit
    input logic                 promote_i, // with the first of those registers

    // With the loop's first register
    input  logic                 first_i,
    input  logic [StateBits-1:0] state_i,
    output logic [InnerBits-1:0] old_o,

    input logic        [    TreeBits-1:0] sum_i,
    input logic signed [ExponentBits-1:0] exponent_i,
    input logic        [             1:0] special_i,

    output logic [StateBits-1:0] state_o
);

  localparam int InnerEnd = Registers - (mxtc_cfg::Promotes ? 5 : 0);

  logic [StateBits-1:0] old;
  logic [InnerBits-1:0] inner;

  assign old = first_i ? state_i : state_o;
  assign old_o = old[InnerBits-1:0];

  if (mxtc_cfg::AlignsAccumulator) begin : g_aligned
    mxtc_float_store u_store (
        .clk_i     (clk_i),
        .load_i    (load_i[InnerEnd-1-:3]),
        .sum_i     (sum_i),
        .exponent_i(exponent_i),
        .special_i (special_i),
        .float_o   (inner)
    );

  end else if (mxtc_cfg::AccumulatorKind == mxtc_pkg::Float) begin : g_float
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
        .load_i     (load_i[InnerEnd-1-:5]),
        .sign_i     (sign),
        .magnitude_i(sign ? -low_bits : low_bits),
        .exponent_i (exponent_i),
        .special_i  (special_i),
        .old_i      (old_o),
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
        .load_i       (load_i[InnerEnd-1-:2]),
        .term_i       (sum_i),
        .exponent_i   (exponent_i),
        .special_i    (special_i),
        .old_i        (old_o[Bits-1:0]),
        .old_special_i({old_o[InnerBits-1], old_o[Bits]}),
        .sum_o        (number),
        .special_o    (special)
    );

    if (IsExact) begin : g_infinities
      assign inner = {special, number};
    end else begin : g_nan
      assign inner = {special != mxtc_pkg::Finite, number};
    end
  end

  if (mxtc_cfg::Promotes) begin : g_promotion
    localparam int Entry = Registers - mxtc_cfg::Interleave;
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
        .load_i   (load_i[InnerEnd+:5]),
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
