#include "interpreter/interpreter.hpp"

#include <algorithm>
#include <memory>

#include "interpreter/code.hpp"
#include "os/per_thread.hpp"
#include "support/once.hpp"
#include "support/tuning.hpp"

namespace sinter::interpreter {

#if defined(__x86_64__)
namespace x86_v3 {
extern const Loops kLoops;
}
namespace x86_v4 {
extern const Loops kLoops;
}
#endif
// Every aarch64 has NEON, so this level is that one too. It also serves x86-64-v2, whose vectors
// are no wider.
namespace portable {
extern const Loops kLoops;
}

namespace {

// A thread's memory for registers and cells. It is left uninitialized, so that a short run touches
// few of its pages.
class Workspace {
 public:
  uint64_t* reserve(size_t words) {
    if (words > capacity_) [[unlikely]] {
      const size_t capacity = std::max(2 * words, kUsualWords);
      lines_ = std::make_unique_for_overwrite<Line[]>(capacity / kLineWords + 1);
      capacity_ = capacity;
    }
    return reinterpret_cast<uint64_t*>(lines_.get());
  }

 private:
  static constexpr size_t kUsualWords = tuning::kInterpreterWorkspaceBytes / sizeof(uint64_t);
  static constexpr size_t kLineWords = kWidestVector / sizeof(uint64_t);
  struct alignas(kWidestVector) Line {
    uint64_t words[kLineWords];
  };

  std::unique_ptr<Line[]> lines_;
  size_t capacity_ = 0;
};

// The lists are so short that calls of memcpy would take most of the time.
template <class Word>
void copy_words(const Word* from, Cell first, Cell end, uint64_t* cells) {
  for (Cell cell = first; cell != end; ++cell) cells[cell] = *from++;
}

void fill_cells(uint64_t* cells, const Code& code, const kernel::Call& call, uint64_t registers) {
  const Arguments& at = code.arguments;
  copy_words(call.bases, 0, at.scalars, cells);
  copy_words(call.scalars, at.scalars, at.extents, cells);
  copy_words(call.extents, at.extents, at.strides, cells);
  copy_words(call.strides, at.strides, at.end, cells);
  std::ranges::copy(code.image, cells + at.end);
  for (const Cell cell : code.registers) cells[cell] = code.image[cell - at.end] + registers;
}

}  // namespace

const Loops& loops_for([[maybe_unused]] Isa isa) {
#if defined(__x86_64__) && !defined(SINTER_PORTABLE_LOOPS_ONLY)
  if (isa == Isa::X86V4) return x86_v4::kLoops;
  if (isa == Isa::X86V3) return x86_v3::kLoops;
#endif
  return portable::kLoops;
}

const LaneLoops& lane_loops(DType dtype) { return loops_for(active_isa()).lanes(dtype); }

Routine::~Routine() {
  delete plain_.load();
  delete folded_.load();
}

const Code& Routine::code_for(const kernel::Call& call) const {
  const bool folds = folding_.suits(call.extents);
  return fill_once(folds ? folded_ : plain_, [&] {
    const Loops& loops = loops_for(isa_);
    return std::make_unique<const Code>(folds ? lower(folding_.apply(program_), loops)
                                              : lower(program_, loops));
  });
}

uint64_t Routine::run(const kernel::Call& call) const {
  const Code& code = code_for(call);
  const size_t register_words = code.register_bytes / sizeof(uint64_t);
  uint64_t* memory = os::PerThread<Workspace>::mine().reserve(register_words + code.arguments.end +
                                                              code.image.size());
  Frame frame{.cells = memory + register_words,
              .count = 0,
              .code = &code,
              .hints = call.hints,
              .faults = 0,
              .fault_values = call.fault_values};
  fill_cells(frame.cells, code, call, reinterpret_cast<uint64_t>(memory));
  for (const Command* command = code.commands.data(); command;)
    command = command->run(command, frame);
  return frame.faults;
}

void transpose(int element_size, const void* from, int64_t from_stride, void* to, int64_t to_stride,
               int64_t rows, int64_t columns) {
  loops_for(active_isa()).transpose(element_size, from, from_stride, to, to_stride, rows, columns);
}

const ProductLoops* product_loops(DType sums, DType factor) {
  return loops_for(active_isa()).products(sums, factor);
}

}  // namespace sinter::interpreter
