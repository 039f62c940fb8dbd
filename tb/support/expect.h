// Checks that many tests share.
#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <string>

#include "numerics/design.h"
#include "numerics/tensor.h"

namespace mxtc::test {

testing::AssertionResult same_bits(const FloatTensor& got, const FloatTensor& want);
// Whether `action` throws an InputError whose message holds each of `parts`.
testing::AssertionResult rejects(const std::function<void()>& action,
                                 std::initializer_list<std::string_view> parts);
// A design as YAML, for a failure's message.
std::string describe(const Design& design);

}  // namespace mxtc::test
