// Runs one test body on each backend:
//
//   SINTER_BACKEND_SUITE(Views);
//   TEST_P(Views, AliasTheirBase) { ... }
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <sinter/sinter.hpp>
#include <vector>

namespace sinter::test {

inline std::vector<Backend> backends() {
  if (jit_available()) return {Backend::Interpreter, Backend::Jit};
  return {Backend::Interpreter};
}

class EveryBackend : public ::testing::TestWithParam<Backend> {
 protected:
  void SetUp() override {
    set_backend(GetParam());
    reset_stats();
  }
  void TearDown() override { set_backend(Backend::Auto); }
};

inline uint64_t launches() { return stats().jit_launches + stats().interpreter_launches; }

}  // namespace sinter::test

#define SINTER_BACKEND_SUITE(name)                                                      \
  class name : public ::sinter::test::EveryBackend {};                                  \
  INSTANTIATE_TEST_SUITE_P(                                                             \
      , name, ::testing::ValuesIn(::sinter::test::backends()), [](const auto& tested) { \
        return tested.param == ::sinter::Backend::Jit ? "Jit" : "Interpreter";          \
      })

// Expects `statement` to throw `type` with a message that contains `text`.
#define EXPECT_ERROR(statement, type, text) \
  EXPECT_THAT([&] { statement; }, ::testing::ThrowsMessage<type>(::testing::HasSubstr(text)))
