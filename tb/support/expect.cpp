#include "support/expect.h"

#include <bit>

#include "config/keys.h"
#include "numerics/error.h"

namespace mxtc::test {

testing::AssertionResult same_bits(const FloatTensor& got, const FloatTensor& want) {
  if (got.shape != want.shape) {
    return testing::AssertionFailure()
           << "shape " << to_string(got.shape) << ", want " << to_string(want.shape);
  }
  for (size_t i = 0; i < got.values.size(); ++i) {
    if (std::bit_cast<uint32_t>(got.values[i]) != std::bit_cast<uint32_t>(want.values[i])) {
      return testing::AssertionFailure()
             << fmt::format("element {} of {} is {:a}, want {:a}", i, to_string(got.shape),
                            got.values[i], want.values[i]);
    }
  }
  return testing::AssertionSuccess();
}

testing::AssertionResult rejects(const std::function<void()>& action,
                                 std::initializer_list<std::string_view> parts) {
  try {
    action();
  } catch (const InputError& error) {
    for (const std::string_view part : parts) {
      if (std::string_view(error.what()).find(part) == std::string_view::npos) {
        return testing::AssertionFailure() << "\"" << error.what() << "\" lacks \"" << part << "\"";
      }
    }
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << "it was accepted";
}

std::string describe(const Design& design) {
  Config config;
  config.design = design;
  const std::string text = to_yaml(config);
  return text.substr(0, text.find("array:"));
}

}  // namespace mxtc::test
