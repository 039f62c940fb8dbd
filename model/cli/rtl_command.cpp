// mxtc rtl
#include <nlohmann/json.hpp>

#include "cli/commands.h"
#include "eda/rtl_export.h"
#include "numerics/error.h"
#include "numerics/widths.h"

namespace mxtc::cli {
namespace {

class RtlCommand : public Command {
  void declare(Arguments& arguments) override {
    arguments.required("-o,--output", folder_, "The folder to write; it is made if need be");
    arguments.example("mxtc rtl -o mxfp4_rtl");
    arguments.example("mxtc rtl --config blackwell --set array.rows=4 -o blackwell_rtl");
  }

  ExitStatus run(const Common& common) override {
    const Config config = common.config();
    const Path folder = folder_;
    if (folder.empty()) throw InputError("-o needs a folder's name");
    const Sources files = export_folder(config);
    std::vector<Path> outputs;
    Json names = Json::array();
    for (const SourceFile& file : files) {
      if (std::filesystem::is_directory(folder)) outputs.push_back(folder / file.name);
      names.push_back(file.name);
    }
    common.check_outputs(outputs);
    write_sources(folder, files);

    const Widths widths = derive_widths(config.design);
    common.report(fmt::format("Wrote {} files to {}; {} lists the sources.\n"
                              "mxtc_dot_top   {} lanes, {} registers deep, {} bits of state, "
                              "interleave {}\n"
                              "mxtc_core_top  {} x {} dot units\n",
                              files.size(), folder_, export_list_name, config.design.datapath.lanes,
                              widths.registers, widths.state_bits, widths.interleave,
                              config.array.rows, config.array.columns),
                  {{"folder", folder_}, {"files", names}});
    return success;
  }

  std::string folder_;
};

}  // namespace

std::unique_ptr<Command> make_rtl_command() { return std::make_unique<RtlCommand>(); }

}  // namespace mxtc::cli
