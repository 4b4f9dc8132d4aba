#include "graph/evaluate/part.hpp"

#include <cstring>

#include "graph/evaluate/evaluate.hpp"

namespace sinter::graph {

void fill_part(Storage& copy) {
  const Part& part = *copy.part;
  evaluate(*part.source);
  runtime::Buffer buffer = tensor_buffer(copy.bytes);
  std::memcpy(buffer.data() + part.begin, part.source->data + part.begin, part.end - part.begin);
  publish(copy, buffer, part.source->fault);
}

void fill_rest(Storage& copy) {
  if (!copy.part) return;
  Part& part = *copy.part;
  evaluate(*part.source);
  evaluate(copy);
  const Locked guard(copy.lock);
  if (std::exchange(part.has_rest, true)) return;
  std::memcpy(copy.data, part.source->data, part.begin);
  std::memcpy(copy.data + part.end, part.source->data + part.end, copy.bytes - part.end);
}

}  // namespace sinter::graph
