// A call's overhead, on 16 floats: `out.copy_(a * b + c)`, and three ops through Tensor variables.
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
}

}  // namespace

int main(int argc, char** argv) {
  add_cases("one_thread", nullptr);
  add_cases("second_thread", start_second_thread);
  return meter::run_all(argc, argv);
}
