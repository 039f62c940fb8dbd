# Run as a script: writes OUTPUT, which defines FUNCTION() as the list of FILES with their contents.
set(entries "")
foreach(file IN LISTS FILES)
  file(READ "${file}" bytes HEX)
  file(SIZE "${file}" size)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
  cmake_path(GET file FILENAME name)
  string(APPEND entries "      {\"${name}\", {\"${bytes}\", ${size}}},\n")
endforeach()
file(WRITE "${OUTPUT}" "#include <span>

#include \"io/embedded.h\"

namespace mxtc {
std::span<const EmbeddedFile> ${FUNCTION}() {
  static constexpr EmbeddedFile files[] = {
${entries}  };
  return files;
}
}
")
