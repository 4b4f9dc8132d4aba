// A call's overhead: `out.copy_(a * b + c)` and three ops through Tensor variables on 16 floats,
// one step of an elimination, and views.
//
// Reference counts and locks cost more once a process has had a second thread, and it cannot go
// back. So this is a program of its own, and the threaded cases come last.
#include <unistd.h>

#include <mutex>
#include <thread>

#include "meter/meter.hpp"

namespace {

void start_second_thread() {
  static std::once_flag started;
  std::call_once(started, [] { std::thread(pause).detach(); });
}

// `statement` takes a matrix, two vectors and a row's number.
template <class Statement>
void add_statement(const std::string& name, void (*before)(), Statement statement) {
  benchmark::RegisterBenchmark(name.c_str(), [=](benchmark::State& state) {
    using namespace sinter;
    if (before) before();
    set_backend(Backend::Jit);
    constexpr int64_t kSize = 50;
    const Tensor m = zeros({kSize, kSize}, DType::Float64).eval(),
                 a = rand({kSize}, DType::Float64).eval(), b = rand({kSize}, DType::Float64).eval();
    statement(m, a, b, 0);
    int64_t row = 0;
    for (auto _ : state) statement(m, a, b, row++ % 32);
  })->UseRealTime();
}

void add_statements(const std::string& state, void (*before)()) {
  using Operand = const sinter::Tensor&;
  add_statement("subtract_dot/n50/" + state, before,
                [](Operand m, Operand a, Operand b, int64_t i) { m[i][7] -= dot(a, b); });
  const auto add_view = [&](const std::string& name, auto take) {
    add_statement("view/" + name + "/" + state, before,
                  [=](Operand m, Operand, Operand, int64_t i) { take(m, i); });
  };
  add_view("row", [](Operand m, int64_t i) { return m[i]; });
  add_view("slice", [](Operand m, int64_t i) { return m.slice(1, i, i + 10); });
  add_view("transpose", [](Operand m, int64_t) { return m.t(); });
  add_view("index", [](Operand m, int64_t i) { return m.index({i, sinter::Slice(2, 20)}); });
  add_view("reshape", [](Operand m, int64_t) { return m.view({25, -1}); });
}

void add_cases(const std::string& state, void (*before)()) {
  const workloads::Table table = workloads::all();
  for (const std::string name : {"triad", "three_ops"}) {
    const bench::Job job(name + " 0 f32:16:-1:1 f32:16:-1:1 f32:16:-1:1 -> f32:16:0:0");
    meter::add_on_both_backends({.name = name + "/n16/" + state,
                                 .job = job,
                                 .workload = table.at(name),
                                 .unit = benchmark::kNanosecond,
                                 .before = before});
  }
  add_statements(state, before);
}

}  // namespace

int main(int argc, char** argv) {
  add_cases("one_thread", nullptr);
  add_cases("second_thread", start_second_thread);
  return meter::run_all(argc, argv);
}
