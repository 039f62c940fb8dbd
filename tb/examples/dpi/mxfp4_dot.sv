// A user's dot unit: a block of 32 MXFP4 products a cycle. It rounds each block's sum to FP32, adds
// that to an FP32 total, and gives the total as BF16. Every rounding is to nearest even.
module mxfp4_dot (
    input logic       clk_i,
    input logic       rst_ni,
    input logic [1:0] fault_i, // breaks it on purpose: 1 in the output's ties, 2 in one lane

    input  logic         valid_i,
    output logic         ready_o,
    input  logic         last_i,
    input  logic [127:0] a_i,
    input  logic [127:0] b_i,
    input  logic [  7:0] a_scale_i,
    input  logic [  7:0] b_scale_i,
    input  logic [ 31:0] c_i,

    output logic        valid_o,
    input  logic        ready_i,
    output logic [15:0] d_o
);

  localparam logic [31:0] NaN = 32'h7fc00000;

  function automatic int halves(logic [3:0] code);
    int size = code[2:1] == 0 ? int'(code[0]) : int'({1'b1, code[0]}) << (code[2:1] - 1);
    return code[3] ? -size : size;
  endfunction

  // The float32 nearest to value * 2^exponent.
  function automatic logic [31:0] to_float(longint value, int exponent);
    longint size = value < 0 ? -value : value;
    int top = $clog2(size + 1) - 1 + exponent;
    int field = top < -126 ? 1 : top + 127;
    int shift = field - 150 - exponent;
    longint kept = shift > 60 ? 0 : shift > 0 ? size >> shift : size << -shift;
    if (size == 0 || shift > 60) return 0;
    if (field > 254) return {value < 0, 31'h7f800000};
    if (shift > 0 && 2 * (size - (kept << shift)) + kept % 2 > longint'(1) << shift) kept++;
    return {value < 0, 31'((longint'(field) - 1 << 23) + kept)};
  endfunction

  function automatic logic [31:0] add(logic [31:0] x, logic [31:0] y);
    logic [31:0] high = x[30:0] > y[30:0] ? x : y;
    logic [31:0] low = x[30:0] > y[30:0] ? y : x;
    int high_field = high[30:23] == 0 ? 1 : int'(high[30:23]);
    int low_field = low[30:23] == 0 ? 1 : int'(low[30:23]);
    // Any longer gap gives the same rounding.
    int gap = high_field - low_field > 30 ? 30 : high_field - low_field;
    longint high_size = longint'({high[30:23] != 0, high[22:0]}) << gap;
    longint low_size = longint'({low[30:23] != 0, low[22:0]});
    if (&high[30:23]) return high[22:0] != 0 || low == (high ^ 32'h80000000) ? NaN : high;
    return to_float((high[31] ? -high_size : high_size) + (low[31] ? -low_size : low_size),
                    high_field - gap - 150);
  endfunction

  // First stage: the block's exact sum, in quarters.
  int block_sum, block_sum_q, exponent_q;
  logic [31:0] c_q;
  logic busy_q, last_q, nan_q;

  always_comb begin
    block_sum = 0;
    for (int i = 0; i < 32; i++) block_sum += halves(a_i[4*i+:4]) * halves(b_i[4*i+:4]);
    if (fault_i == 2 && a_i[71:68] == 4'h7 && b_i[71:68] == 4'hb) block_sum++;
  end

  assign ready_o = !valid_o || ready_i;

  always_ff @(posedge clk_i) begin
    if (ready_o) begin
      block_sum_q <= block_sum;
      exponent_q <= int'(a_scale_i) + int'(b_scale_i) - 256;
      nan_q <= &a_scale_i || &b_scale_i;
      last_q <= last_i;
      c_q <= c_i;
    end
  end

  // Second stage: the total.
  logic [31:0] total_q;
  logic first_q, round_up;

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      busy_q  <= 1'b0;
      valid_o <= 1'b0;
      first_q <= 1'b1;
    end else if (ready_o) begin
      busy_q  <= valid_i;
      valid_o <= busy_q && last_q;
      if (busy_q) begin
        first_q <= last_q;
        total_q <= add(first_q ? c_q : total_q,
                       nan_q ? NaN : to_float(longint'(block_sum_q), exponent_q));
      end
    end
  end

  assign round_up = total_q[15] && (total_q[14:0] != 0 || total_q[16] || fault_i == 1);
  assign d_o = total_q[31:16] + 16'(round_up);

endmodule
