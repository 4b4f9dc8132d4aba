#include "profile/trace.hpp"

#include <nlohmann/json.hpp>

#include "os/process.hpp"
#include "os/threads.hpp"
#include "support/format.hpp"

namespace sinter::profile {
namespace {

constexpr size_t kBytesPerWrite = 1 << 20;

std::string json_string(const std::string& text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

double microseconds(Clock::duration time) {
  return std::chrono::duration<double, std::micro>(time).count();
}

std::string fields_of(const Label& label) {
  const auto& [kind, name, kernels] = label.subject;
  const std::string variant =
      label.remark.empty() ? "" : R"(,"variant":)" + json_string(label.remark);
  return format(R"("name":{},"cat":"{}","args":{"what":{},"kernel":{}{}})", json_string(name),
                name_of(kind), json_string(name + label.operands), json_string(kernels), variant);
}

}  // namespace

void Trace::add(const Event& event) {
  if (slices_.size() == kMaxEvents) {
    ++dropped_;
    return;
  }
  slices_.push_back(
      {&*labels_.insert(event.label).first, os::thread_id(), event.start - start_, event.duration});
}

// Event by event, since a document tree would take many times the memory of the file.
void Trace::write_json(os::Output& output) const {
  std::string text = format(
      R"({"displayTimeUnit":"ns","otherData":{"dropped_events":{}},"traceEvents":[)", dropped_);
  const int process = os::process_id();
  const char* separator = "\n";
  for (const Slice& slice : slices_) {
    text += std::exchange(separator, ",\n");
    text +=
        format(R"({"ph":"X","pid":{},"tid":{},"ts":{},"dur":{},{}})", process, slice.thread,
               microseconds(slice.start), microseconds(slice.duration), fields_of(*slice.label));
    if (text.size() < kBytesPerWrite) continue;
    output.write(text);
    text.clear();
  }
  output.write(text + "\n]}\n");
  output.commit();
}

}  // namespace sinter::profile
