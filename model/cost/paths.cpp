#include <cmath>

#include "cost/structure.h"
#include "numerics/widths.h"

namespace mxtc {
namespace {

// Each function appends to a path the logic that has its name.
class PathBuilder {
 public:
  explicit PathBuilder(Stage stage) : path_{stage} { add(Level::flip_flop, 1); }

  operator TimingPath() const { return path_; }

  PathBuilder& add(Level level, double count) {
    path_.levels[level] += count;
    return *this;
  }
  PathBuilder& gates(double count) { return add(Level::gate, count); }
  PathBuilder& adder(int bits) {
    // A wide one ripples through a chunk, and then from chunk to chunk.
    const int chunk = bits <= 32 ? bits : bits <= 256 ? 16 : 32;
    const int later_chunks = (bits - 1) / chunk;
    return add(Level::carry, std::log2(bits)).add(Level::ripple, chunk + later_chunks);
  }
  // It follows the carry of the adder before it.
  PathBuilder& incrementer(int bits) { return gates(std::log2(bits)); }
  PathBuilder& negation(int bits) { return add(Level::negation, bits); }
  PathBuilder& multiplier(int a_bits, int b_bits) {
    return add(Level::multiplier, std::log2(std::max((a_bits - 1) * (b_bits - 1), 1)));
  }
  PathBuilder& shifter(int bits) { return add(Level::shifter, std::log2(bits)); }
  // Each level finds whether to shift, and then tells every bit.
  PathBuilder& normalizer(int bits) {
    return add(Level::normalizer, ceil_log2(bits) * std::log2(bits));
  }
  PathBuilder& compressor(int rows, int kept) {
    for (; rows > kept; rows -= rows / 3) add(Level::full_adder, 1);
    return *this;
  }
  PathBuilder& largest(int count, int bits) { return add(Level::largest, bits * std::log2(count)); }

 private:
  TimingPath path_;
};

class PathLister {
 public:
  PathLister(const Design& design, bool core) : design_(design), w_(derive_widths(design)) {
    terms();
    if (w_.tree_registers == 2) term_adder();
    accumulator();
    if (design.promotes()) {
      const bool floating = design.accumulator.kind == AccumulatorKind::floating;
      PathBuilder term(Stage::accumulator);
      if (!floating) term.negation(w_.accumulator_bits);
      float_adder(term, floating ? design.accumulator.mantissa_bits + 1 : w_.accumulator_bits, {});
    }
    // A stall passes back through every register's control.
    paths_.push_back(PathBuilder(Stage::control)
                         .add(Level::handshake, w_.registers)
                         .add(Level::sequencer, core ? 1 : 0));
  }

  const std::vector<TimingPath>& paths() const { return paths_; }

 private:
  void terms() {
    const ElementType a = design_.a.element;
    const ElementType b = design_.b.element;
    PathBuilder product(Stage::adder_tree);
    if (a.is_integer() || b.is_integer())
      product.incrementer(std::max(a.is_integer() ? a.bits() : 0, b.is_integer() ? b.bits() : 0));
    product.multiplier(significand_bits(a), significand_bits(b));
    if (!w_.product_terms) {
      const int places = w_.term_bits - ceil_log2(w_.term_lanes) - w_.product_significand_bits;
      product.shifter(std::max(places, 0) + 1).compressor(w_.term_lanes, 2).adder(w_.term_bits + 1);
    }
    paths_.push_back(product);
    if (!design_.datapath.align_bits) return;
    PathBuilder exponent(Stage::adder_tree);
    exponent.gates(std::log2(design_.lanes_per_block()));
    if (w_.product_terms)
      exponent.adder(w_.product_exponent_bits)
          .largest(design_.lanes_per_block(), w_.product_exponent_bits);
    paths_.push_back(exponent.largest(design_.blocks_per_step(), w_.scale_exponent_bits)
                         .adder(w_.exponent_bits));
  }

  // To the alignment exponent.
  PathBuilder alignment(Stage stage) const {
    PathBuilder path(stage);
    if (design_.aligns_accumulator()) path.add(Level::feedback, 1);
    return path;
  }

  void term_adder() {
    const auto finish = [&](PathBuilder path) {
      if (design_.datapath.align_bits || w_.terms > 1) path.shifter(w_.aligned_bits);
      paths_.push_back(path.compressor(w_.terms, w_.tree_rows));
    };
    PathBuilder magnitude(Stage::adder_tree);
    if (!w_.product_terms) magnitude.negation(w_.term_bits);
    if (design_.a.scale == ScaleType::e4m3)
      magnitude.multiplier(w_.term_bits, w_.scale_significand_bits);
    finish(magnitude);
    PathBuilder distance = alignment(Stage::adder_tree).adder(w_.exponent_bits);
    if (w_.product_terms) distance.gates(std::log2(w_.terms)).incrementer(w_.aligned_bits);
    finish(distance);
  }

  void float_adder(PathBuilder term, int term_bits, const Accumulator& format) {
    const int bits = std::max(term_bits, format.mantissa_bits + 1);
    paths_.push_back(term.normalizer(term_bits).incrementer(w_.exponent_bits));
    paths_.push_back(PathBuilder(Stage::accumulator)
                         .adder(w_.exponent_bits)
                         .incrementer(w_.exponent_bits)
                         .shifter(bits));
    paths_.push_back(PathBuilder(Stage::accumulator).adder(bits + 4).gates(2));
    paths_.push_back(PathBuilder(Stage::accumulator).adder(w_.exponent_bits).normalizer(bits + 4));
  }

  void accumulator() {
    const Accumulator& format = design_.accumulator;
    PathBuilder sum(Stage::accumulator);
    if (w_.tree_registers == 2) sum.compressor(w_.tree_rows + 1, 2).adder(w_.tree_bits);
    if (design_.aligns_accumulator()) {
      paths_.push_back(sum);
      PathBuilder store(Stage::accumulator);
      store.add(Level::rounder, 1).normalizer(w_.sum_bits);
      if (format.rounding != Rounding::toward_zero) store.incrementer(format.mantissa_bits + 1);
      paths_.push_back(store);
    } else if (format.kind == AccumulatorKind::floating) {
      float_adder(sum.negation(w_.tree_bits), w_.tree_bits - 1, format);
    } else {
      const int bits = w_.accumulator_bits;
      if (w_.lowest_exponent != w_.highest_exponent) {
        if (w_.tree_registers == 1) sum.adder(w_.exponent_bits);
        sum.shifter(w_.tree_bits + bits);
      }
      paths_.push_back(sum);
      PathBuilder add(Stage::accumulator);
      add.adder(bits);
      if (needs_sign(format.rounding)) add.add(Level::second_carry, std::log2(bits));
      paths_.push_back(add);
    }
  }

  const Design& design_;
  const Widths w_;
  std::vector<TimingPath> paths_;
};

}  // namespace

std::vector<TimingPath> list_paths(const Design& design, std::optional<Grid> core) {
  return PathLister(design, core.has_value()).paths();
}

}  // namespace mxtc
