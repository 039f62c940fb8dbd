// The golden model through DPI-C. Link libmxtc; mxtc.h says what each function does.
//
// Lane order: lane i of a type of W bits is codes[W*i +: W], and lane 0 is the lowest k. The scale
// of block i is scales[8*i +: 8]. The types are wide enough for any design, so cast to them, as in
// mxtc_dpi::codes_t'(a). What lies above a design's own bits is neither read nor written.
package mxtc_dpi;

  typedef bit [2047:0] codes_t;
  typedef bit [255:0] scales_t;
  typedef bit [1023:0] state_t;
  typedef bit signed [1023:0] value_t;  // a signal's; pass $bits(value_t) as `bits`

  typedef enum int {
    Ok       = 0,
    Mismatch = 1,
    Error    = 2
  } status_e;

  // Flags for mxtc_ignore
  typedef enum int {
    IgnoreNanPayload = 1,
    IgnoreZeroSign   = 2
  } ignore_e;

  // Handles
  import "DPI-C" function string mxtc_version();
  import "DPI-C" function int mxtc_open(string configuration, string settings, output chandle model);
  import "DPI-C" function void mxtc_close(chandle model);
  import "DPI-C" function string mxtc_message(chandle model);
  import "DPI-C" function string mxtc_settings(chandle model);
  import "DPI-C" function int mxtc_parameter(chandle model, string name);
  import "DPI-C" function int mxtc_ignore(chandle model, int flags);

  // Step by step
  import "DPI-C" function int mxtc_start(chandle model, int unsigned c, output state_t state);
  import "DPI-C" function int mxtc_step_packed(
    chandle model, codes_t a, codes_t b, scales_t a_scales, scales_t b_scales, inout state_t state);
  import "DPI-C" function int mxtc_promote(chandle model, inout state_t state);
  import "DPI-C" function int mxtc_finish(chandle model, state_t state, output int unsigned d);
  import "DPI-C" function int mxtc_compare_state(chandle model, state_t expected, state_t got);
  import "DPI-C" function int mxtc_compare_output(
    chandle model, int unsigned expected, int unsigned got);
  import "DPI-C" function string mxtc_explain(
    chandle model, codes_t a, codes_t b, scales_t a_scales, scales_t b_scales, state_t state);

  // Signals within the latest step
  import "DPI-C" function string mxtc_signal_name(int number);
  import "DPI-C" function int mxtc_signal(
    chandle model, string name, int index, int exponent, int bits, output value_t value);
  import "DPI-C" function int mxtc_probe(
    chandle model, string name, int index, int exponent, int bits, value_t value);
  import "DPI-C" function string mxtc_first_difference(chandle model);

  // The scoreboard, which mxtc_scoreboard.sv puts on ports
  import "DPI-C" function int mxtc_expect(
    chandle model, codes_t a, codes_t b, scales_t a_scales, scales_t b_scales, int unsigned c,
    int last);
  import "DPI-C" function int mxtc_check(chandle model, int unsigned d);
  import "DPI-C" function int mxtc_flush(chandle model);
  import "DPI-C" function string mxtc_empty_bins(chandle model);

  // Stimulus
  import "DPI-C" function int mxtc_seed(
    chandle model, longint unsigned seed, int most_steps, int with_c);
  import "DPI-C" function int mxtc_draw(
    chandle model, output codes_t a, output codes_t b, output scales_t a_scales,
    output scales_t b_scales, output int unsigned c, output int last);

  // Ends the simulation, with the library's message, if a call could not be made.
  function automatic void must(chandle model, int status);
    if (status == Error) $fatal(1, "mxtc: %s", mxtc_message(model));
  endfunction

  function automatic chandle open_model(string configuration, string settings = "");
    chandle model;
    int status = mxtc_open(configuration, settings, model);
    must(model, status);
    return model;
  endfunction

endpackage
