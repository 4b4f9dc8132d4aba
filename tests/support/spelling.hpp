// Serialized data that has been cut, or has one bit changed.
#pragma once

#include <gmock/gmock.h>

#include <sinter/sinter.hpp>
#include <string>

#include "support/bytes.hpp"

namespace sinter::test {

/// Expects `read` to refuse every cut of `whole`. With any one bit changed, it must refuse with a
/// message that matches `refusal`, or give a value that `write` turns into just those bytes.
template <class Read, class Write>
void expect_one_spelling(const Bytes& whole, Read read, Write write,
                         const ::testing::Matcher<std::string>& refusal) {
  for (size_t i = 0; i < whole.size(); ++i) {
    EXPECT_THROW(read(ByteSpan(whole).first(i)), ValueError);
    for (int bit = 0; bit < 8; ++bit) {
      Bytes changed = whole;
      changed[i] ^= 1 << bit;
      try {
        EXPECT_EQ(write(read(changed)), changed);
      } catch (const ValueError& error) {
        EXPECT_THAT(error.what(), refusal);
      }
    }
  }
}

}  // namespace sinter::test
