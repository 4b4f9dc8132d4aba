// The kinds of statement that the threads run.
#pragma once

#include "schedules/model.hpp"

namespace sinter::test {

/// Each of these chooses among a few kinds that it draws once. A race needs the right three or four
/// kinds to meet, and they do so far more often in a program that has no others.
Choose some_factories(Random& random);
Choose some_builders(Random& random);
Choose some_readers(Random& random);
Choose some_writers(Random& random);

/// Forks, and has the child read variables, at times after it has written one.
Action fork_statement(Draft& draft);
/// Reads every variable.
Action last_statement(Draft& draft);

}  // namespace sinter::test
