#pragma once

#include <cstring>

#include "io/input.hpp"

namespace sinter::test {

class BytesInput final : public io::Input {
 public:
  BytesInput(const uint8_t* bytes, size_t size) : bytes_(bytes) { size_ = size; }

 private:
  size_t read_some(void* out, size_t size, uint64_t position) override {
    std::memcpy(out, bytes_ + position, size);
    return size;
  }

  const uint8_t* bytes_;
};

}  // namespace sinter::test
