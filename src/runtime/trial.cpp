#include "runtime/trial.hpp"

#include <algorithm>
#include <bit>

namespace sinter::runtime {

Variant Trial::next(uint64_t shape) const {
  if (!duel_ || duel_->shape != shape) return best_;
  const int turn = duel_->launches % kTurns;
  return turn == kToRival || turn == kRival ? best_.with(options(duel_->rival)) : best_;
}

bool Trial::record(uint64_t shape, double time) {
  credit_ += tuning::kShareForTrials * time;
  if (duel_ && duel_->shape == shape) return take_turn(time);
  if (duel_ && ++duel_->passed_over > tuning::kMostLaunchesPassedOver) duel_.reset();
  if (!duel_) run_without_duel(shape, time);
  return false;
}

// What was best may not stay so, as other programs come and go. So a trial begins again, ever more
// seldom.
void Trial::run_without_duel(uint64_t shape, double time) {
  if (is_settled() && ++rested_ >= rest_) {
    rest_ *= tuning::kGrowthOfRests;
    tried_ = best_.chosen();
  }
  if (!is_settled() && credit_ >= tuning::kStakeOfADuel * time)
    duel_ = Duel{static_cast<Option>(std::countr_zero(open_ & ~tried_)), shape};
}

// Noise only ever adds time. So a rival that has never been ahead is given up at once.
bool Trial::take_turn(double time) {
  Duel& duel = *duel_;
  const int round = duel.launches / kTurns, turn = duel.launches++ % kTurns;
  duel.passed_over = 0;
  if (turn == kBest) duel.least_of_best = round == 0 ? time : std::min(duel.least_of_best, time);
  credit_ -= std::max(time - duel.least_of_best, 0.0);
  if (turn != kToRival && turn != kRival) return false;

  duel.least_of_rival = duel.launches == 2 ? time : std::min(duel.least_of_rival, time);
  duel.of_rival[round] = time;
  const double lag = duel.least_of_rival / duel.least_of_best;
  if (lag >= (turn == kRival ? 1 : tuning::kHopelessLag))
    end_duel(false);
  else if (turn == kRival && round + 1 == tuning::kRoundsOfADuel)
    end_duel(has_rival_won());
  return !duel_;
}

// Its usual time must beat the other's best.
bool Trial::has_rival_won() const {
  auto times = duel_->of_rival;
  std::ranges::sort(times);
  return times[times.size() / 2] < tuning::kWinningTime * duel_->least_of_best;
}

// The knobs work together, so after a win the other ones are tried again.
void Trial::end_duel(bool rival_wins) {
  const Option rival = duel_->rival;
  duel_.reset();
  tried_ |= options(rival);
  if (!rival_wins) return;
  best_ = best_.with(options(rival));
  tried_ = (tried_ & knob_of(rival)) | best_.chosen();
}

}  // namespace sinter::runtime
