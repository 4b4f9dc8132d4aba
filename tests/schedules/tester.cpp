#include "schedules/tester.hpp"

#include "schedules/scheduler.hpp"
#include "schedules/statements.hpp"
#include "support/format.hpp"

namespace sinter::test {
namespace {

const Model* running = nullptr;

// What the statements of one program are drawn from.
class Repertoire {
 public:
  // A fork takes as long as several programs, so most programs have none.
  explicit Repertoire(Random& random)
      : builders(some_builders(random)),
        groups_{builders, some_readers(random), some_readers(random), some_writers(random)},
        forks_(random.percent(5)) {
    groups_.push_back(groups_.back());
  }

  std::vector<Choose> draw(Random& random, int most) const {
    std::vector<Choose> statements(random.between(1, most));
    for (Choose& statement : statements)
      statement = forks_ && random.percent(25) ? fork_statement : random.one_of(groups_);
    return statements;
  }

  const Choose builders;

 private:
  std::vector<Choose> groups_;
  bool forks_;
};

}  // namespace

std::string find_race(uint64_t seed, Timing timing) {
  Random random(seed);
  Model model(random.bits());
  running = &model;
  const Repertoire repertoire(random);
  const Choose factories = some_factories(random);
  for (int i = random.one_of({1, 1, 2}); i > 0; --i) model.run("main", factories);
  for (int i = random.between(1, 4); i > 0; --i) model.run("main", repertoire.builders);

  // Free threads overlap only if they run for longer than it takes to start one.
  const int most_statements = timing == Timing::Free ? 100 : random.one_of({2, 4, 8});
  Threads threads;
  for (int i = 0, count = random.between(2, 5); i < count; ++i) {
    const std::string name = format("{}thread {}", std::string(2 * threads.size(), ' '), i);
    threads.emplace_back([&model, name, statements = repertoire.draw(random, most_statements)] {
      for (const Choose& statement : statements) model.run(name, statement);
    });
  }
  if (timing == Timing::Scheduled)
    run_scheduled(seed, threads);
  else
    run_freely(threads);
  model.run("main", last_statement);
  running = nullptr;
  return model.failure();
}

std::string statements_so_far() { return running ? running->log() : ""; }

}  // namespace sinter::test
