// A fresh process for the tests of SINTER_PROFILE. It takes the steps that its arguments name.
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <map>
#include <sinter/sinter.hpp>
#include <string_view>
#include <thread>
#include <tuple>

using namespace sinter;

namespace {

Tensor three() { return tensor({3.0f, 1.0f, 2.0f}); }

// The child goes on with the steps, and the parent ends once it has.
void fork_and_wait() {
  const pid_t child = fork();
  if (child == 0) return;
  int status = 0;
  std::exit(waitpid(child, &status, 0) == child && status == 0 ? 0 : 3);
}

void launch_very_often() {
  const Tensor x = three();
  for (int i = 0; i < 250'000; ++i) x.copy_(-x);
}

struct ComputesLast {
  Tensor x;
  ~ComputesLast() {
    if (x.defined()) tanh(x).eval();
  }
} computes_last;

}  // namespace

int main(int count, char** arguments) {
  const std::map<std::string_view, void (*)()> steps = {
      {"exp", [] { exp(three()).eval(); }},
      {"sort", [] { sort(three()); }},
      {"thread", [] { std::jthread([] { exp(three()).eval(); }); }},
      {"static", [] { computes_last.x = three(); }},
      {"often", launch_very_often},
      {"fork", fork_and_wait},
      {"leave", [] { std::ignore = chdir(".."); }},
  };
  for (int i = 1; i < count; ++i) steps.at(arguments[i])();
}
