// What a process can ask about itself.
#pragma once

#include <string>
#include <vector>

namespace sinter::os {

int process_id();

/// Empty if the variable is unset, or if the program runs with privileges that its caller lacks.
std::string environment(const char* name);
/// Every variable, as "NAME=value".
std::vector<std::string> whole_environment();

/// The file that this process was started from.
std::string program_file();

}  // namespace sinter::os
