// mxtc quantize, dequantize and inspect
#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "cli/commands.h"
#include "cli/operands.h"
#include "kernels/quantize.h"
#include "numerics/error.h"
#include "tensors/operand.h"
#include "tensors/write.h"

namespace mxtc::cli {
namespace {

// A command that reads one tensor and writes one file.
class Conversion : public Command {
 protected:
  explicit Conversion(std::string extension) : extension_(std::move(extension)) {}

  void declare(Arguments& arguments) override {
    arguments.option("TENSOR", input_, "FILE, FILE:TENSOR or FILE:TENSOR[INDEX]");
    arguments.required("-o,--output", output_, "The " + extension_ + " file to write");
    scales_.declare(arguments, "--in-scales", "The input's");
  }

  // Writes `values` to `output`, and adds to the report.
  virtual void convert(const FloatTensor& values, const std::string& where, const Config& config,
                       const Path& output, Json& json) = 0;

 private:
  ExitStatus run(const Common& common) override {
    const Config config = common.config();
    TensorFiles files;
    const TensorSource source = files.find(input_, scales_.value());
    common.check_outputs({output_}, files.paths());
    require_extension(output_, extension_);
    Json json{{"input", source.where}, {"input_format", source.type}, {"shape", source.shape}};
    convert(as_floats(source.read(config.design.a)), source.where, config, output_, json);
    common.report("", json);
    return success;
  }

  std::string extension_;
  std::string input_;
  std::string output_;
  ScaleLayoutOption scales_;
};

class QuantizeCommand : public Conversion {
 public:
  QuantizeCommand() : Conversion(".npz") {}

 private:
  void declare(Arguments& arguments) override {
    Conversion::declare(arguments);
    output_scales_.declare(arguments, "--out-scales", "The output's");
    arguments.example("mxtc quantize x.npy -o q.npz");
    arguments.example("mxtc quantize model.safetensors:lm_head.weight --config nvfp4 -o q.npz");
  }

  void convert(const FloatTensor& values, const std::string& where, const Config& config,
               const Path& output, Json& json) override {
    const Quantized result = quantize(values, config.design.a, config.rules);
    write_quantized(output, result.tensor, output_scales_.value());
    if (const auto warning = nonfinite_warning(result, where)) warn(*warning);
    json["format"] = to_string(config.design.a);
    json["nonfinite_inputs"] = result.nonfinite_inputs;
  }

  ScaleLayoutOption output_scales_;
};

class DequantizeCommand : public Conversion {
 public:
  DequantizeCommand() : Conversion(".npy") {}

 private:
  void declare(Arguments& arguments) override {
    Conversion::declare(arguments);
    arguments.example("mxtc dequantize q.npz -o x.npy");
    arguments.example("mxtc dequantize 'model.gguf:blk.0.ffn_down_exps.weight[3]' -o expert.npy");
  }

  void convert(const FloatTensor& values, const std::string&, const Config&, const Path& output,
               Json&) override {
    write_npy(output, values);
  }
};

std::string tabulate(const std::vector<TensorSource>& tensors) {
  std::vector<std::array<std::string, 4>> rows{{"tensor", "shape", "format", "bytes"}};
  int64_t bytes = 0;
  for (const TensorSource& tensor : tensors) {
    std::string name = tensor.name;
    std::replace_if(
        name.begin(), name.end(), [](unsigned char letter) { return letter < ' '; }, '?');
    if (tensor.type.empty()) {
      rows.push_back({name, "-", "damaged", "-"});
    } else if (!tensor.problem.empty()) {
      rows.push_back({name, to_string(tensor.shape), tensor.type + ", unsupported", "-"});
    } else {
      rows.push_back({name, to_string(tensor.shape), tensor.type, std::to_string(tensor.bytes)});
      bytes += tensor.bytes;
    }
  }
  std::array<size_t, 4> widths{};
  for (const auto& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  std::string text;
  for (const auto& row : rows) {
    text += fmt::format("{:<{}}  {:<{}}  {:<{}}  {:>{}}\n", row[0], widths[0], row[1], widths[1],
                        row[2], widths[2], row[3], widths[3]);
  }
  return text + fmt::format("{} tensor{}, {} readable bytes\n", tensors.size(),
                            tensors.size() == 1 ? "" : "s", bytes);
}

std::string first_of(const std::vector<std::string>& problems) {
  return problems.size() == 1 ? problems[0]
                              : fmt::format("{} (and {} more)", problems[0], problems.size() - 1);
}

class InspectCommand : public Command {
  void declare(Arguments& arguments) override {
    arguments.option("FILE", input_,
                     "A .npy, .npz, safetensors or GGUF file, or a folder of shards");
    scales_.declare(arguments, "--in-scales", "The file's");
    arguments.example("mxtc inspect model.safetensors");
    arguments.example("mxtc inspect gpt-oss-20b --json -");
  }

  ExitStatus run(const Common& common) override {
    TensorFiles files;
    const std::vector<TensorSource> tensors = files.list(input_, scales_.value());
    common.check_outputs({}, files.paths());
    Json list = Json::array();
    std::vector<std::string> damaged;
    std::vector<std::string> unsupported;
    for (const TensorSource& tensor : tensors) {
      Json entry{{"name", tensor.name}, {"shape", tensor.shape}, {"format", tensor.type}};
      if (tensor.problem.empty()) {
        entry["bytes"] = tensor.bytes;
      } else {
        entry["problem"] = tensor.problem;
        (tensor.type.empty() ? damaged : unsupported)
            .push_back(tensor.where + ": " + tensor.problem);
      }
      list.push_back(std::move(entry));
    }
    common.report(tabulate(tensors), {{"tensors", list}});
    if (!damaged.empty()) throw InputError("{}", first_of(damaged));
    if (!unsupported.empty()) warn(first_of(unsupported));
    return success;
  }

  std::string input_;
  ScaleLayoutOption scales_;
};

}  // namespace

std::unique_ptr<Command> make_quantize_command() { return std::make_unique<QuantizeCommand>(); }
std::unique_ptr<Command> make_dequantize_command() { return std::make_unique<DequantizeCommand>(); }
std::unique_ptr<Command> make_inspect_command() { return std::make_unique<InspectCommand>(); }

}  // namespace mxtc::cli
