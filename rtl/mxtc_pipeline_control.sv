// Flow control for a pipeline whose last `Interleave` registers form a loop. A register takes a
// step whenever it is empty or its own step moves on, so bubbles close up.
//
// A step waits before the loop for its state: from the state port if it is a sum's first, and
// otherwise from the tail. The tail leaves by that way, or as a result if it is a sum's last.
module mxtc_pipeline_control #(
    parameter int Registers  = mxtc_cfg::Registers,
    parameter int Interleave = mxtc_cfg::Interleave
) (
    input  logic                 clk_i,
    input  logic                 rst_ni,
    input  logic                 step_valid_i,
    output logic                 step_ready_o,
    input  logic                 first_i,
    input  logic                 last_i,
    input  logic                 state_valid_i,
    output logic                 state_ready_o,
    output logic                 result_valid_o,
    input  logic                 result_ready_i,
    output logic [Registers-1:0] load_o,
    output logic                 first_o          // of the step that waits before the loop
);

  localparam int Tail = Registers - 1;
  localparam int Entry = Registers - Interleave;
  localparam int Head = Entry - 1;

  logic [Registers-1:0] valid_q, offered, vacated;
  logic tail_last, tail_open, tail_leaves, state_there, enters;

  mxtc_delay #(
      .Registers(Entry)
  ) u_first (
      .clk_i  (clk_i),
      .load_i (load_o[Head:0]),
      .value_i(first_i),
      .value_o(first_o)
  );
  mxtc_delay #(
      .Registers(Registers)
  ) u_last (
      .clk_i  (clk_i),
      .load_i (load_o),
      .value_i(last_i),
      .value_o(tail_last)
  );

  assign result_valid_o = valid_q[Tail] && tail_last;
  assign tail_open = valid_q[Tail] && !tail_last;
  assign tail_leaves = tail_open ? valid_q[Head] && !first_o : result_ready_i;
  assign state_there = first_o ? state_valid_i : tail_open;

  // A register is vacated if there is a bubble between it and the next place where steps wait, or
  // if the step that waits there leaves.
  logic loop_has_room;

  assign loop_has_room = tail_leaves || !(&valid_q[Tail:Entry]);
  assign enters = valid_q[Head] && state_there && loop_has_room;

  for (genvar i = 0; i < Registers; i++) begin : g_register
    if (i < Entry) begin : g_front
      assign vacated[i] = enters || !(&valid_q[Head:i]);
    end else begin : g_loop
      assign vacated[i] = tail_leaves || !(&valid_q[Tail:i]);
    end

    if (i == 0) begin : g_input
      assign offered[i] = step_valid_i;
    end else begin : g_previous
      assign offered[i] = valid_q[i-1] && (i != Entry || state_there);
    end
  end

  assign load_o = offered & vacated;
  assign step_ready_o = vacated[0];
  assign state_ready_o = valid_q[Head] && first_o && loop_has_room;

  always_ff @(posedge clk_i) begin
    if (!rst_ni) valid_q <= '0;
    else valid_q <= valid_q & ~vacated | load_o;
  end

endmodule
