#include "profile/span.hpp"

#include <memory>
#include <new>

namespace sinter::profile {

[[gnu::tls_model("initial-exec")]] thread_local Span::Open* Span::innermost = nullptr;

void Span::open(const std::function<Label()>& describe) {
  try {
    open_ = new Open{Clock::now(), innermost, {describe()}};
  } catch (const std::bad_alloc&) {
    return;
  }
  innermost = open_;
  open_->event.start = Clock::now();
}

void Span::remark(const std::string& text) {
  if (!innermost) return;
  std::string& all = innermost->event.label.remark;
  if (all.find(text) == std::string::npos) all.append(all.empty() ? "" : "; ").append(text);
}

// The time that it takes to label and to record an event goes into no row.
void Span::close() {
  const std::unique_ptr<Open> open(open_);
  open->event.duration = Clock::now() - open->event.start;
  innermost = open->outer;
  record(open->event);
  if (open->outer) open->outer->event.nested += Clock::now() - open->entered;
}

}  // namespace sinter::profile
