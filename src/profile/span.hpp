// Timing a piece of work for the profiles that are on.
#pragma once

#include <concepts>
#include <functional>

#include "profile/event.hpp"
#include "profile/listeners.hpp"

namespace sinter::profile {

/// Times its own life. A span that begins inside another takes its time out of that one's row.
/// Short of memory, it goes untimed and throws nothing.
class Span {
 public:
  /// `describe` returns a Label. It is called at once, and only if a profile is on.
  template <std::invocable Describe>
  explicit Span(Describe describe) {
    if (is_on()) [[unlikely]]
      open(std::ref(describe));
  }
  /// For overhead, such as "planning".
  explicit Span(const char* activity) : Span([activity] { return Label{{.name = activity}}; }) {}
  ~Span() {
    if (open_) [[unlikely]]
      close();
  }
  Span(const Span&) = delete;
  Span& operator=(const Span&) = delete;

  /// For work whose kind is known only afterwards.
  void set_kind(Kind kind) {
    if (open_) open_->event.label.subject.kind = kind;
  }

  /// Adds to the label of this thread's innermost span, unless that says the same already.
  static void remark(const std::string& text);

 private:
  struct Open {
    Clock::time_point entered;  // before the label was made
    Open* outer;
    Event event;
  };

  void open(const std::function<Label()>& describe);
  void close();

  static thread_local Open* innermost;
  Open* open_ = nullptr;
};

}  // namespace sinter::profile
