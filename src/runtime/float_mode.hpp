#pragma once

#include <cstdint>

namespace sinter::runtime {

/// While it lives, this thread rounds to nearest, keeps subnormals and traps on nothing, whatever
/// its owner has set.
class StandardFloatMode {
 public:
  StandardFloatMode() : saved_(read()) {
    if (is_changed()) [[unlikely]]
      write((saved_ & ~kControl) | kStandard);
  }
  ~StandardFloatMode() {
    if (is_changed()) [[unlikely]]
      write(saved_);
  }
  StandardFloatMode(const StandardFloatMode&) = delete;
  StandardFloatMode& operator=(const StandardFloatMode&) = delete;

 private:
#if defined(__x86_64__)
  static constexpr uint64_t kControl = 0xffc0, kStandard = 0x1f80;
  static uint64_t read() { return __builtin_ia32_stmxcsr(); }
  static void write(uint64_t mode) { __builtin_ia32_ldmxcsr(static_cast<unsigned>(mode)); }
#elif defined(__aarch64__)
  static constexpr uint64_t kControl = 0x7c89f07, kStandard = 0;
  static uint64_t read() {
    uint64_t mode;
    asm volatile("mrs %0, fpcr" : "=r"(mode));
    return mode;
  }
  static void write(uint64_t mode) { asm volatile("msr fpcr, %0" : : "r"(mode)); }
#else
  static constexpr uint64_t kControl = 0, kStandard = 0;
  static uint64_t read() { return 0; }
  static void write(uint64_t) {}
#endif

  bool is_changed() const { return (saved_ & kControl) != kStandard; }

  uint64_t saved_;
};

}  // namespace sinter::runtime
