# fp8_dot.sv is Hopper's datapath with eight lanes.
base: hopper
datapath: {lanes: 8}
