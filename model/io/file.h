// Reading whole files, and writing files so that a failure leaves the old one as it was.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>

namespace mxtc {

using Path = std::filesystem::path;

// Also reads pipes. Throws past 256 MiB, which no text file of ours comes near.
std::string read_text_file(const Path& path);

// Writes beside `path` and renames on commit(). "-" is standard output; that, a pipe or a device
// is written directly.
class OutputFile {
 public:
  explicit OutputFile(Path path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void write(std::string_view bytes);
  void commit();

 private:
  [[noreturn]] void fail() const;

  Path path_;
  Path target_;     // path_ with links followed
  Path temporary_;  // empty when writing directly, and after commit()
  int descriptor_ = -1;
};

void write_file(const Path& path, std::string_view bytes);

// With any missing parents.
void create_folder(const Path& path);

// Throws if `output` cannot be created, or is one of `inputs`: a check to make before long work.
void require_writable(const Path& output, std::span<const Path> inputs = {});

}  // namespace mxtc
