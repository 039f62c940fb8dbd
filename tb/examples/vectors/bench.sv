// Puts test vectors to fp8_dot, and prints each with the unit's answer in place of the model's.
//
//   iverilog -g2012 -o bench bench.sv fp8_dot.sv
//   mxtc vectors --config design.yaml --count 1000 | vvp bench | mxtc check --ignore-nan-payload
//
// +file=F +count=N reads a file with $readmemh instead, +waves=F dumps a waveform, and +fault
// breaks the unit.
module bench;

  localparam int Stdin = 32'h8000_0000;
  localparam int Depth = 1 << 16;

  logic fault;
  logic [63:0] a, b;
  logic [31:0] c, d, unused_answer;

  fp8_dot u_dot (
      .fault_i(fault),
      .a_i    (a),
      .b_i    (b),
      .c_i    (c),
      .d_o    (d)
  );

  // The file's header gives the fields.
  task automatic apply(input logic [191:0] word);
    {a, b, c, unused_answer} = word;
    #1 $display("%h", {a, b, c, d});
  endtask

  logic [191:0] memory[Depth];
  logic [191:0] vector;
  logic [8*128-1:0] line;
  string path;
  int count;

  initial begin
    fault = $test$plusargs("fault") != 0;
    if ($value$plusargs("waves=%s", path)) begin
      $dumpfile(path);
      $dumpvars(0, u_dot);
    end
    if ($value$plusargs("file=%s", path) && $value$plusargs("count=%d", count)) begin
      $readmemh(path, memory, 0, count - 1);
      for (int i = 0; i < count; i++) apply(memory[i]);
    end else begin
      // The header goes through, which tells `mxtc check` the design and the count.
      while ($fgets(line, Stdin) != 0) begin
        if ($sscanf(line, "%h", vector) == 1) apply(vector);
        else $write("%0s", line);
      end
    end
    $finish;
  end

endmodule
