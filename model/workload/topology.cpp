// SCALE-Sim's topology files: a GEMM or a convolution on each line.
#include <csv.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <sstream>

#include "io/text.h"
#include "numerics/error.h"
#include "workload/trace_readers.h"

namespace mxtc {
namespace {

using Cells = std::vector<std::string>;

constexpr size_t gemm_columns = 3;
constexpr size_t convolution_columns = 7;

void replace_all(std::string& text, std::string_view from, std::string_view to) {
  for (size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size()) {
    text.replace(at, from.size(), to);
  }
}

// #N/A, #REF! and the like stand where a number should be, so they are not remarks.
bool is_spreadsheet_error(std::string_view cell) {
  return cell == "#N/A" || (cell.starts_with('#') && (cell.ends_with('!') || cell.ends_with('?')) &&
                            cell.find(' ') == std::string_view::npos);
}

// Without padding, and without a remark.
Cells split_cells(std::string_view line, char separator) {
  Cells cells;
  const auto add = [](void* text, size_t size, void* list) {
    static_cast<Cells*>(list)->emplace_back(static_cast<const char*>(text), size);
  };
  csv_parser parser;
  csv_init(&parser, CSV_APPEND_NULL);
  csv_set_delim(&parser, separator);
  csv_parse(&parser, line.data(), line.size(), add, nullptr, &cells);
  csv_fini(&parser, add, nullptr, &cells);
  csv_free(&parser);
  // A name may hold a #, though not begin with one.
  for (size_t i = 0; i < cells.size(); ++i) {
    const size_t remark = cells[i].find('#');
    if (remark == std::string::npos || (i == 0 ? remark != 0 : is_spreadsheet_error(cells[i])))
      continue;
    cells[i].erase(remark);
    cells[i].erase(cells[i].find_last_not_of(" \t") + 1);
    cells.resize(i + 1);
  }
  return cells;
}

// Spreadsheets may write 64 as 64.0 or 6.4E+01.
std::optional<double> to_number(std::string_view cell) {
  if (cell.starts_with('+')) cell.remove_prefix(1);
  double value = 0;
  const auto [end, error] = std::from_chars(cell.begin(), cell.end(), value);
  const bool valid = error == std::errc() && end == cell.end() && std::isfinite(value);
  return valid ? std::optional(value) : std::nullopt;
}

struct Row {
  std::string where;
  Cells cells;
  size_t numbers = 0;  // that follow the name without a gap

  bool has_only_a_name() const {
    return cells.empty() || std::all_of(cells.begin() + 1, cells.end(),
                                        [](const std::string& cell) { return cell.empty(); });
  }

  int64_t size(size_t column) const {
    const std::string cell = column < cells.size() ? cells[column] : "";
    const double value = to_number(cell).value_or(0);
    const bool may_be_thousands = cell.size() > 4 && cell[cell.size() - 4] == '.';
    if (may_be_thousands || value < 1 || value > max_dimension || value != std::floor(value)) {
      throw InputError("{}: column {} must be a whole number from 1 to {}, not '{:.40}'", where,
                       column + 1, max_dimension, cell);
    }
    return static_cast<int64_t>(value);
  }
};

// Files mix their separators, so each line takes the one that finds the most sizes, then cells.
Row read_row(std::string_view line, const std::string& where) {
  Row best{where, {}};
  for (const char separator : {',', '\t', ';'}) {
    Row row{where, split_cells(line, separator)};
    while (row.numbers + 1 < row.cells.size() && to_number(row.cells[row.numbers + 1])) {
      ++row.numbers;
    }
    if (std::pair(row.numbers, row.cells.size()) > std::pair(best.numbers, best.cells.size())) {
      best = std::move(row);
    }
  }
  return best;
}

class TopologyReader {
 public:
  void add(const Row& row) {
    if (row.has_only_a_name()) return;
    const bool has_numbers = std::any_of(row.cells.begin() + 1, row.cells.end(),
                                         [](const std::string& cell) { return to_number(cell); });
    if (!has_numbers && (trace_.gemms.empty() || row.cells == header_)) {
      read_header(row);
    } else if (lowercase(row.cells[0]) == "total") {
      trace_.warnings.push_back(row.where + ": skipped, as it is a total and not a layer");
    } else {
      add_layer(row);
    }
  }

  Trace finish(const Path& path) {
    if (sparse_layers_ != 0) {
      trace_.warnings.push_back(fmt::format("{}: n:m sparsity is simulated as dense ({} layer{})",
                                            path.string(), sparse_layers_,
                                            sparse_layers_ == 1 ? "" : "s"));
    }
    return std::move(trace_);
  }

 private:
  // The header may span lines, with titles above it and units below.
  void read_header(const Row& row) {
    Cells titles;
    for (const std::string& cell : row.cells) {
      std::string& title = titles.emplace_back(lowercase(cell));
      std::erase_if(title, [](char letter) { return letter < 'a' || letter > 'z'; });
    }
    const auto column = [&](std::string_view title) -> size_t {
      return std::find(titles.begin(), titles.end(), title) - titles.begin();
    };
    if (row.cells.size() > header_.size()) header_ = row.cells;
    for (const size_t batch : {column("batch"), column("batchsize")}) {
      if (batch < titles.size()) batch_column_ = batch;
    }
    has_strides_ |=
        column("stride") == convolution_columns || column("strides") == convolution_columns;
    const std::array<size_t, 3> sizes{column("m"), column("n"), column("k")};
    if (std::max({sizes[0], sizes[1], sizes[2]}) < titles.size() && !has_strides_ &&
        sizes != std::array<size_t, 3>{1, 2, 3}) {
      trace_.warnings.push_back(row.where +
                                ": despite this header, columns are read as name, M, N, K");
    }
  }

  void add_layer(const Row& row) {
    TraceGemm& gemm = trace_.gemms.emplace_back();
    gemm.name =
        row.cells[0].empty() ? fmt::format("layer{}", trace_.gemms.size() - 1) : row.cells[0];
    gemm.where = row.where;
    // A convolution that has lost a number must not pass for a GEMM with extra columns.
    const bool convolution =
        row.numbers >= convolution_columns || (has_strides_ && row.numbers > gemm_columns);
    if (convolution) {
      read_convolution(row, gemm);
    } else {
      gemm.m = row.size(1);
      gemm.n = row.size(2);
      gemm.k = row.size(3);
    }
    if (batch_column_ > (convolution ? convolution_columns : gemm_columns) &&
        batch_column_ < row.cells.size() && !row.cells[batch_column_].empty()) {
      gemm.m = checked_product({gemm.m, row.size(batch_column_)}, row.where);
    }
    sparse_layers_ += std::any_of(row.cells.begin() + 1, row.cells.end(), is_sparse) ? 1 : 0;
  }

  static bool is_sparse(std::string_view cell) {
    const size_t colon = cell.find(':');
    if (colon == std::string_view::npos) return false;
    const auto kept = to_number(cell.substr(0, colon));
    const auto group = to_number(cell.substr(colon + 1));
    return kept && group && kept != group;
  }

  static void read_convolution(const Row& row, TraceGemm& gemm) {
    std::array<int64_t, convolution_columns> sizes;
    for (size_t i = 0; i < sizes.size(); ++i) sizes[i] = row.size(i + 1);
    const auto [height, width, filter_height, filter_width, channels, filters, stride] = sizes;
    const int64_t output_height = ceil_div(height - filter_height + stride, stride);
    const int64_t output_width = ceil_div(width - filter_width + stride, stride);
    if (output_height < 1 || output_width < 1) {
      throw InputError("{}: the {} x {} filter is larger than its {} x {} input", row.where,
                       filter_height, filter_width, height, width);
    }
    const bool depthwise = gemm.name.find("DP") != std::string::npos;
    gemm.m = checked_product({output_height, output_width}, row.where);
    gemm.n = filters;
    gemm.k = checked_product({filter_height, filter_width, depthwise ? 1 : channels}, row.where);
    gemm.count = depthwise ? channels : 1;
  }

  Trace trace_;
  Cells header_;
  bool has_strides_ = false;
  size_t batch_column_ = 0;  // 0: none
  int64_t sparse_layers_ = 0;
};

}  // namespace

Trace read_topology(const std::string& text, const Path& path) {
  if (text.find('\0') != std::string::npos) {
    throw InputError("{}: not UTF-8 text; save it as CSV UTF-8", path.string());
  }
  TopologyReader reader;
  std::istringstream lines(text);
  int64_t number = 0;
  for (std::string physical; std::getline(lines, physical);) {
    replace_all(physical, "\xEF\xBB\xBF", "");  // a byte order mark
    replace_all(physical, "\xC2\xA0", " ");     // a no-break space
    std::istringstream parts(physical + (physical.ends_with('\r') ? "" : "\r"));
    for (std::string line; std::getline(parts, line, '\r');) {
      reader.add(read_row(line, fmt::format("{}:{}", path.string(), ++number)));
    }
  }
  return reader.finish(path);
}

}  // namespace mxtc
