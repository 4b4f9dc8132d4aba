#include "profile/whole_process.hpp"

#include <cstdio>
#include <sinter/error.hpp>

#include "os/paths.hpp"
#include "os/process.hpp"
#include "support/log.hpp"

namespace sinter::profile {
namespace {

constexpr std::string_view kExtension = ".json";

std::string with_process_id(std::string_view path) {
  path.remove_suffix(kExtension.size());
  return format("{}.{}{}", path, os::process_id(), kExtension);
}

}  // namespace

std::unique_ptr<WholeProcess> WholeProcess::from_environment() {
  const std::string value = os::environment("SINTER_PROFILE");
  if (!is_switched_on(value.c_str())) return nullptr;
  if (value == "1") return std::make_unique<WholeProcess>("");
  if (value.ends_with(kExtension)) return std::make_unique<WholeProcess>(os::absolute_path(value));
  warn("SINTER_PROFILE: '{}' is unknown; use 1 for a table, FILE.json for a trace, or off", value);
  return nullptr;
}

void WholeProcess::add(const Event& event) {
  if (trace_path_.empty())
    table_.add(event);
  else
    trace_.add(event);
}

void WholeProcess::start_again_in_child() {
  is_child_ = true;
  table_ = Table();
  trace_ = Trace();
}

void WholeProcess::report() const {
  if (is_child_ && table_.empty() && trace_.empty()) return;
  try {
    if (!trace_path_.empty()) return write_trace();
    std::string text = table_.text();
    text.pop_back();
    write_log_line(format("the profile of process {}\n{}", os::process_id(), text));
  } catch (const std::bad_alloc&) {
    std::fputs("sinter: warning: SINTER_PROFILE: no memory is left for the report\n", stderr);
  }
}

void WholeProcess::write_trace() const {
  const std::string path = is_child_ ? with_process_id(trace_path_) : trace_path_;
  try {
    os::Output output(path);
    trace_.write_json(output);
  } catch (const IoError& error) {
    return warn("SINTER_PROFILE: {}: {}; name a file that can be written", path, error.what());
  }
  if (trace_.dropped() > 0)
    warn(
        "SINTER_PROFILE: {} has the first {} events and lacks {} more; trace a shorter run, or "
        "use SINTER_PROFILE=1 for a table of all",
        path, Trace::kMaxEvents, trace_.dropped());
}

}  // namespace sinter::profile
