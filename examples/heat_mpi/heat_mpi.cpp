// The heat equation on several processes, each with a band of the plate's rows.
//
//   mpirun -n 4 example_heat_mpi
//
// A kernel gives the same bits however its work is divided, so the field is that of one process.
#include <mpi.h>

#include <algorithm>
#include <cstdio>
#include <sinter/sinter.hpp>
#include <thread>
#include <vector>

#include "../check.hpp"
#include "../heat.hpp"

using namespace sinter;

namespace {

constexpr int kSize = 192;
constexpr int kStepsPerCheck = 20;
constexpr float kSettled = 1e-3F;  // the largest change of a cell in one step

// The processes that solve one plate together.
struct Team {
  explicit Team(MPI_Comm processes) : comm(processes) {
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &size);
  }

  // The inner rows are dealt out evenly.
  int first_row(int member) const { return 1 + (kSize - 2) * member / size; }
  int above() const { return rank > 0 ? rank - 1 : MPI_PROC_NULL; }
  int below() const { return rank + 1 < size ? rank + 1 : MPI_PROC_NULL; }

  MPI_Comm comm;
  int rank = 0, size = 1;
};

// Left alone, each process would start a thread for every core that it may run on.
void share_the_cores(const Team& neighbours) {
  const int cores = static_cast<int>(std::thread::hardware_concurrency());
  set_num_threads(std::clamp(cores / neighbours.size, 1, num_threads()));
}

// `write` lends the pointer for one call, so unlike `mutable_data` it leaves the field lazy.
void pass_row(const Team& team, const Tensor& sent, int to, const Tensor& halo, int from) {
  const float* source = sent.data<float>();
  halo.write<float>([&](float* destination) {
    MPI_Sendrecv(source, kSize, MPI_FLOAT, to, 0, destination, kSize, MPI_FLOAT, from, 0, team.comm,
                 MPI_STATUS_IGNORE);
  });
}

// A band is this process's rows, between two halo rows that copy its neighbours' nearest ones.
void exchange_halos(const Team& team, const Tensor& band) {
  pass_row(team, band[1], team.above(), band[-1], team.below());
  pass_row(team, band[-2], team.below(), band[0], team.above());
}

// A maximum, unlike a sum, does not depend on how the rows were divided.
float residual(const Team& team, const Tensor& now, const Tensor& before) {
  float largest = amax(abs(heat::inner(now) - heat::inner(before))).item<float>();
  MPI_Allreduce(MPI_IN_PLACE, &largest, 1, MPI_FLOAT, MPI_MAX, team.comm);
  return largest;
}

Tensor gather_plate(const Team& team, const Tensor& band) {
  std::vector<int> starts, counts;
  for (int member = 0; member < team.size; ++member) {
    starts.push_back(kSize * team.first_row(member));
    counts.push_back(kSize * (team.first_row(member + 1) - team.first_row(member)));
  }
  const float* rows = band[1].data<float>();
  return zeros({kSize, kSize}).write<float>([&](float* plate) {
    MPI_Allgatherv(rows, counts[team.rank], MPI_FLOAT, plate, counts.data(), starts.data(),
                   MPI_FLOAT, team.comm);
  });
}

struct Solution {
  Tensor field;
  int steps = 0;
};

Solution solve(const Team& team) {
  const int top = team.first_row(team.rank) - 1, bottom = team.first_row(team.rank + 1) + 1;
  Tensor now = heat::first_field(kSize).slice(0, top, bottom).clone(), next = zeros_like(now);
  int steps = 0;
  do {
    for (int i = 0; i < kStepsPerCheck; ++i, ++steps) {
      heat::step(now, next);
      now.swap(next);
      exchange_halos(team, now);
    }
  } while (residual(team, now, next) > kSettled);
  return {gather_plate(team, now), steps};
}

void solve_and_compare() {
  const Team world(MPI_COMM_WORLD);
  MPI_Comm this_machine;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &this_machine);
  share_the_cores(Team(this_machine));
  MPI_Comm_free(&this_machine);

  // One process solves the whole plate first. The kernels that it compiles go to the disk cache,
  // where the others find them.
  Solution alone;
  if (world.rank == 0) {
    if (jit_available()) set_backend(Backend::Jit);
    alone = solve(Team(MPI_COMM_SELF));
  }
  MPI_Barrier(MPI_COMM_WORLD);

  const Solution together = solve(world);
  std::printf("rank %d of %d: %d threads, %d kernels compiled, %d from the cache\n", world.rank,
              world.size, num_threads(), static_cast<int>(stats().kernels_compiled),
              static_cast<int>(stats().disk_cache_hits));
  if (world.rank == 0) {
    std::printf("settled after %d steps, with %.4f of heat left\n", together.steps,
                sum(together.field).item<double>());
    example::check(together.steps == alone.steps && equal(together.field, alone.field),
                   "the field is the same as on one process");
  }
}

}  // namespace

int main(int argc, char** argv) {
  int granted = 0;  // sinter's threads never call MPI
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &granted);
  if (const int status = example::run(solve_and_compare)) MPI_Abort(MPI_COMM_WORLD, status);
  MPI_Finalize();
}
