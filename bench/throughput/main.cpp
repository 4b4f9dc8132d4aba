// Every workload at every size, named WORKLOAD/SIZE/HOW. HOW is jit or interpreter, and for triad
// and gelu also eigen, loop or op_by_op.
#include "meter/meter.hpp"
#include "throughput/baselines.hpp"

namespace {

struct Row {
  const char* size;
  int threads;
  const char* job;
};

constexpr Row kRows[] = {
#include "jobs.def"
};

void add_baselines(const meter::Case& fused) {
  for (const workloads::Baseline& baseline : workloads::baselines()) {
    if (baseline.workload != fused.job.name) continue;
    meter::add({.name = fused.name + "/" + baseline.name,
                .job = fused.job,
                .workload = baseline.run,
                .reference = fused.workload});
  }
}

}  // namespace

int main(int argc, char** argv) {
  const workloads::Table table = workloads::all();
  for (const Row& row : kRows) {
    const bench::Job job(row.job);
    const meter::Case fused{.name = job.name + "/" + row.size,
                            .job = job,
                            .workload = table.at(job.name),
                            .threads = row.threads};
    meter::add_on_both_backends(fused);
    if (row.threads == 1) add_baselines(fused);
  }
  return meter::run_all(argc, argv);
}
