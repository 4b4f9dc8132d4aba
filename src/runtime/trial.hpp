// Finds the quickest variant of a kernel from the times of its launches. It reads no clock.
//
// The best variant so far meets one rival after another, each with one knob set otherwise. A *duel*
// has up to three rounds, in which each side has two launches in a row. The first of those finds
// the caches as the other side has left them, so only the second counts.
#pragma once

#include <array>
#include <cstdint>

#include "runtime/variant.hpp"
#include "support/tuning.hpp"

namespace sinter::runtime {

class Trial {
 public:
  /// It tries those of `open` that are not in `tried`.
  Trial(Variant start, Options open, Options tried = 0)
      : best_(start), open_(open), tried_(tried | start.chosen()) {}

  /// For the coming launch. `shape` tells which launches have the same work, so that their times
  /// can be compared.
  Variant next(uint64_t shape) const;
  /// Takes the time of that launch, in nanoseconds. Returns whether it has ended a duel.
  bool record(uint64_t shape, double time);

  Variant best() const { return best_; }
  /// The options that are known not to improve on it.
  Options tried() const { return tried_; }
  bool is_settled() const { return (open_ & ~tried_) == 0; }

 private:
  // The launches of a round, in order.
  enum Turn { kBest, kToRival, kRival, kToBest, kTurns };

  struct Duel {
    Option rival;
    uint64_t shape;
    int launches = 0;
    int passed_over = 0;  // launches of other shapes, since the last of its own
    double least_of_best = 0, least_of_rival = 0;
    std::array<double, tuning::kRoundsOfADuel> of_rival{};
  };

  void run_without_duel(uint64_t shape, double time);
  bool take_turn(double time);
  bool has_rival_won() const;
  void end_duel(bool rival_wins);

  Variant best_;
  Options open_, tried_;
  std::optional<Duel> duel_;
  double credit_ = 0;                                     // what rivals may still lose
  int64_t rested_ = 0, rest_ = tuning::kRestAfterATrial;  // in launches
};

}  // namespace sinter::runtime
