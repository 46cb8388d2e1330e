#include "search/mover.h"

#include <algorithm>
#include <array>
#include <bit>

namespace stowage::search {
namespace {

// Penalties are in average pods' worth of overflow.
constexpr float kOverfullPenalty = 0.3F;
constexpr float kClashPenalty = 1;
constexpr float kMovePenalty = 0.3F;
constexpr float kLooseFitPenalty = 0.001F;
constexpr float kNoise = 0.3F;  // The share by which an insertion's overflow may be misjudged, so that tries differ.
constexpr float kLeastGain = 1e-4F;  // Less may be a rounding error.

constexpr size_t kWidestSample = 1024;
constexpr size_t kDestinations = 32;

// One over the mean request, and less for a resource that is plentiful.
Amounts ScaleOf(const Problem& problem) {
  Amounts scale;
  for (size_t resource = 0; resource < Amounts::kResources; ++resource) {
    double requested = 0;
    double pods = 0;
    const auto add = [&](const Shape& shape, int32_t count) {
      requested += static_cast<double>(shape.need[resource]) * count;
      pods += shape.need[resource] > 0 ? count : 0;
    };
    double room = 0;
    for (const Problem::Node& node : problem.nodes) {
      room += node.room[resource];
      for (const auto& [shape, count] : node.movable) add(problem.shapes[shape], count);
    }
    for (const Shape& shape : problem.shapes) add(shape, shape.is_pending ? 1 : 0);
    if (requested > 0)
      scale.Set(resource, static_cast<float>(pods / requested * std::clamp(requested / (room + 1), 0.05, 1.0)));
  }
  return scale;
}

}  // namespace

Mover::Mover(Packing& packing, Random& random, Allowance& allowance)
    : packing_(packing),
      random_(random),
      allowance_(allowance),
      scale_(ScaleOf(packing.problem())),
      weights_(packing.problem().nodes.size(), 1),
      avoided_(weights_.size()) {}

inline float Mover::Penalty(const Amounts& free, int32_t clashes) const {
  const float penalty = free.Shortage().Dot(scale_) + kClashPenalty * static_cast<float>(std::max(clashes, 0));
  return penalty + (penalty > 0 ? kOverfullPenalty : 0);
}

int32_t Mover::MovesOnEntry(ShapeId shape, NodeId node) const {
  const Packing::Slot slot = packing_.SlotOf(shape, node);
  return slot.count >= slot.start && !packing_.shape(shape).is_pending ? 1 : 0;
}

int32_t Mover::MovesOnExit(const Packing::Slot& slot) const {
  return slot.count > slot.start && !packing_.shape(slot.shape).is_pending ? -1 : 0;
}

void Mover::Sample(ShapeId shape, size_t most, bool with_avoided) {
  const std::span<const uint64_t> allowed = packing_.problem().AllowedFor(shape).words();
  const std::span<const uint64_t> open = packing_.open().words();
  sample_.clear();
  size_t word = random_.Below(open.size());
  for (size_t left = open.size(); left > 0 && sample_.size() < most; --left, word = (word + 1) % open.size()) {
    const uint64_t left_out = with_avoided ? 0 : avoided_.words()[word];
    for (uint64_t bits = allowed[word] & open[word] & ~left_out; bits != 0; bits &= bits - 1)
      sample_.push_back(IdAt<NodeId>(word * NodeMask::kWordBits + std::countr_zero(bits)));
  }
}

bool Mover::Insert(ShapeId shape, NodeId from) {
  const Amounts& need = packing_.shape(shape).need;
  Sample(shape, kWidestSample, false);
  allowance_.Spend(1);
  std::optional<NodeId> best;
  float least = std::numeric_limits<float>::max();
  const auto consider = [&](NodeId node, float bonus) {
    const Amounts left = packing_.Free(node) - need;
    const float added = Penalty(left, 0) - Penalty(packing_.Free(node), 0);
    // Among nodes with room, the tightest fit.
    float cost = added + kLooseFitPenalty * (left + left.Shortage()).Dot(scale_) - bonus;
    if (cost >= least || node == from) return;
    cost +=
        added * kNoise * random_.Fraction() + kClashPenalty * static_cast<float>(packing_.ClashesOnEntry(shape, node));
    if (cost >= least || !packing_.Permits({shape, from, node})) return;
    least = cost;
    best = node;
  };
  for (const NodeId node : sample_) consider(node, 0);
  // The room that is left may all be in another part of a large cluster, and finding it costs less than a repair.
  for (const bool with_avoided : {false, true}) {
    if (least < kOverfullPenalty || (with_avoided ? avoided_.None() : sample_.size() < kWidestSample)) continue;
    Sample(shape, SIZE_MAX, with_avoided);
    for (const NodeId node : sample_) consider(node, 0);
  }
  const std::vector<NodeId>& vacancies = packing_.Vacancies(shape);
  for (const NodeId node : std::span(vacancies).last(std::min(vacancies.size(), kDestinations)))
    consider(node, kMovePenalty);
  if (best) packing_.Make({shape, from, *best});
  return best.has_value();
}

bool Mover::Force(const Step& step) {
  if (!packing_.Permits(step)) return false;
  packing_.Make(step);
  forced_ = step;
  return true;
}

bool Mover::SendOneHome() {
  constexpr int kTries = 200;
  allowance_.Spend(1);
  for (int tries = 0; tries < kTries; ++tries) {
    const auto home = IdAt<NodeId>(random_.Below(weights_.size()));
    if (!packing_.open().Has(home) || packing_.SlotsOn(home).empty()) continue;
    const Packing::Slot slot = random_.OneOf(packing_.SlotsOn(home));
    if (slot.count < slot.start && Force({slot.shape, random_.OneOf(packing_.Arrivals(slot.shape)), home})) return true;
  }
  return false;
}

bool Mover::SendHome(ShapeId shape, NodeId from) {
  const Packing::Slot slot = packing_.SlotOf(shape, from);
  if (MovesOnExit(slot) == 0) return false;
  sample_ = packing_.Vacancies(shape);
  random_.Shuffle(sample_);
  return std::ranges::any_of(sample_, [&](NodeId home) { return Force({shape, from, home}); });
}

void Mover::Refill(NodeId node) {
  // Only slots that had no pod at the start come and go, so these keep their places.
  for (size_t i = 0; i < packing_.problem().nodes[node].movable.size(); ++i) {
    const Packing::Slot slot = packing_.SlotsOn(node)[i];
    for (int32_t missing = slot.start - slot.count; missing > 0; --missing) {
      const std::vector<NodeId>& arrivals = packing_.Arrivals(slot.shape);
      const size_t first = random_.Below(arrivals.size());
      std::optional<Step> best;
      for (size_t tried = 0; tried < std::min(arrivals.size(), kDestinations); ++tried) {
        const Step step{slot.shape, arrivals[(first + tried) % arrivals.size()], node};
        if ((!best || PenaltyOf(step.from) > PenaltyOf(best->from)) && packing_.Fits(step)) best = step;
      }
      if (!best) break;
      packing_.Make(*best);
    }
  }
}

void Mover::FindLeavers(NodeId node) {
  const Amounts shortage = packing_.Free(node).Shortage();
  leavers_.clear();
  for (const Packing::Slot& slot : packing_.SlotsOn(node)) {
    if (slot.count == 0 || (forced_ && forced_->shape == slot.shape && forced_->to == node)) continue;
    const Leaver leaver{packing_.shape(slot.shape).need, slot.shape, MovesOnExit(slot),
                        packing_.ClashesOfResident(slot.shape, node)};
    if (leaver.clashes > 0 || leaver.need.Dot(shortage) > 0) leavers_.push_back(leaver);
  }
  constexpr size_t kMostLeavers = 12;
  if (leavers_.size() <= kMostLeavers) return;
  random_.Shuffle(leavers_);
  leavers_.resize(kMostLeavers);
}

// In a large cluster, the one of every few nodes that has most of what is short, and the places that pods have left.
void Mover::FindDestinations(NodeId node) {
  destinations_.clear();
  if (weights_.size() <= 2 * kDestinations) {
    for (const NodeId each : packing_.open()) destinations_.push_back(each);
    return;
  }
  const Amounts wanted = packing_.Free(node).Shortage() * scale_ * scale_;
  Sample(random_.OneOf(leavers_).shape, random_.Chance(0.5) ? kWidestSample : 4 * kDestinations);
  const size_t groups = std::min(kDestinations, sample_.size());
  for (size_t group = 0; group < groups; ++group) {
    NodeId roomiest = sample_[group];
    float most = -1;
    for (size_t i = group; i < sample_.size(); i += groups) {
      if (const float room = packing_.Free(sample_[i]).Dot(wanted); room > most) {
        most = room;
        roomiest = sample_[i];
      }
    }
    destinations_.push_back(roomiest);
  }
  for (const Leaver& leaver : leavers_) {
    if (leaver.moves == 0) continue;
    const NodeId home = random_.OneOf(packing_.Vacancies(leaver.shape));
    if (packing_.open().Has(home)) destinations_.push_back(home);
  }
}

void Mover::TryShifts(NodeId from, NodeId to, Choice& best) const {
  const float before = weights_[from] * PenaltyOf(from) + weights_[to] * PenaltyOf(to);
  for (const Leaver& leaver : leavers_) {
    const Amounts left = packing_.Free(to) - leaver.need;
    const float rest =
        weights_[from] * Penalty(packing_.Free(from) + leaver.need, packing_.Clashes(from) - leaver.clashes) +
        kMovePenalty * static_cast<float>(leaver.moves) - before;
    if (rest + weights_[to] * Penalty(left, packing_.Clashes(to)) >= best.change) continue;
    const float change = rest + kMovePenalty * static_cast<float>(MovesOnEntry(leaver.shape, to)) +
                         weights_[to] * Penalty(left, packing_.Clashes(to) + packing_.ClashesOnEntry(leaver.shape, to));
    const Step step{leaver.shape, from, to};
    if (change < best.change && packing_.Permits(step)) best = {change, step};
  }
}

void Mover::TrySwaps(NodeId from, NodeId to, Choice& best) const {
  const float before = weights_[from] * PenaltyOf(from) + weights_[to] * PenaltyOf(to);
  for (const Packing::Slot& other : packing_.SlotsOn(to)) {
    if (other.count == 0 || (forced_ && forced_->shape == other.shape && forced_->to == to)) continue;
    const Amounts here = packing_.Free(from) - packing_.shape(other.shape).need;
    const Amounts there = packing_.Free(to) + packing_.shape(other.shape).need;
    const int32_t exit = MovesOnExit(other);
    for (const Leaver& leaver : leavers_) {
      // Resources alone rule most swaps out.
      const float least = weights_[from] * Penalty(here + leaver.need, 0) +
                          weights_[to] * Penalty(there - leaver.need, 0) +
                          kMovePenalty * static_cast<float>(leaver.moves + exit) - before;
      if (least >= best.change || leaver.shape == other.shape) continue;
      const int32_t entries = MovesOnEntry(leaver.shape, to) + MovesOnEntry(other.shape, from);
      if (least + kMovePenalty * static_cast<float>(entries) >= best.change) continue;

      const int32_t mutual = packing_.Clash(leaver.shape, other.shape) ? 1 : 0;
      const int32_t clashes_here =
          packing_.Clashes(from) - leaver.clashes + packing_.ClashesOnEntry(other.shape, from) - mutual;
      const int32_t clashes_there = packing_.Clashes(to) - packing_.ClashesOfResident(other.shape, to) +
                                    packing_.ClashesOnEntry(leaver.shape, to) - mutual;
      const float change = weights_[from] * Penalty(here + leaver.need, clashes_here) +
                           weights_[to] * Penalty(there - leaver.need, clashes_there) +
                           kMovePenalty * static_cast<float>(leaver.moves + exit + entries) - before;
      const Step step{leaver.shape, from, to};
      if (change < best.change && packing_.Permits(step) && packing_.Permits({other.shape, to, from}))
        best = {change, step, other.shape};
    }
  }
}

void Mover::Relieve(NodeId node) {
  FindLeavers(node);
  if (leavers_.empty()) return forced_.reset();
  FindDestinations(node);
  Choice best{.change = -kLeastGain * weights_[node]};
  const size_t first = random_.Below(destinations_.size());
  for (size_t i = 0; i < destinations_.size(); ++i) {
    const NodeId to = destinations_[(first + i) % destinations_.size()];
    if (to == node) continue;
    TryShifts(node, to, best);
    TrySwaps(node, to, best);
  }
  if (best.step) {
    packing_.Make(*best.step);
    if (best.swapped) packing_.Make({*best.swapped, best.step->to, node});
    return;
  }
  if (weights_[node] == 1) weighted_.push_back(node);
  weights_[node] = std::min(weights_[node] * 1.1F + 0.5F, 1e20f);
}

bool Mover::Repair(int64_t iterations, int32_t hopeless) {
  constexpr int64_t kBetweenClockReads = 32;
  const auto is_done = [&] { return packing_.overfull().empty() && packing_.moves() <= packing_.problem().max_moves; };
  for (int64_t done = 1; done <= iterations && !is_done() && packing_.moves() <= hopeless; ++done) {
    if (done % kBetweenClockReads == 0 && allowance_.IsUsedUp()) break;
    allowance_.Spend(1);
    if (!packing_.overfull().empty()) {
      Relieve(random_.OneOf(packing_.overfull()));
    } else if (!SendOneHome()) {
      break;
    }
  }
  for (const NodeId node : weighted_) weights_[node] = 1;
  weighted_.clear();
  forced_.reset();
  return is_done();
}

}  // namespace stowage::search
