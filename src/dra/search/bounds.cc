// Each bound solves an easier problem exactly: one that forgets all the rules but one.

#include "dra/search/bounds.h"

#include <algorithm>
#include <map>
#include <optional>
#include <span>

#include "base/flat_map.h"
#include "base/text.h"

namespace stowage::dra {
namespace {

// What a request still needs at the least, whichever choice it takes.
struct Need {
  size_t count = 0;
  std::vector<const Problem::Candidate*> candidates;  // Those that could be picked now. A device may come twice.
  std::vector<size_t> constraints;                    // Those that cover every choice.
  bool admin_access = false;                          // For some choice.
};

// A bipartite matching in which each taker needs several slots.
class Matching {
 public:
  Matching(size_t slots, int64_t& work) : owners_(slots, kNobody), work_(work) {}

  // Whether it can have `count` of these slots, with the earlier takers moved to others of theirs.
  bool Add(std::vector<size_t> slots, size_t count) {
    const size_t taker = wanted_.size();
    for (const size_t slot : wanted_.emplace_back(std::move(slots))) {
      if (count == 0 || owners_[slot] != kNobody) continue;
      owners_[slot] = taker;
      --count;
    }
    for (; count > 0; --count) {
      visited_.assign(wanted_.size(), false);
      if (!TakeOneMore(taker)) return false;
    }
    return true;
  }

 private:
  static constexpr size_t kNobody = SIZE_MAX;

  bool TakeOneMore(size_t taker) {
    visited_[taker] = true;
    work_ += std::ssize(wanted_[taker]);
    return std::ranges::any_of(wanted_[taker], [&](size_t slot) {
      const size_t owner = owners_[slot];
      if (owner != kNobody && (visited_[owner] || !TakeOneMore(owner))) return false;
      owners_[slot] = taker;
      return true;
    });
  }

  std::vector<size_t> owners_;
  std::vector<std::vector<size_t>> wanted_;
  std::vector<bool> visited_;
  int64_t& work_;
};

class Bounds {
 public:
  Bounds(const Partial& partial, int64_t& work) : partial_(partial), problem_(partial.problem()), work_(work) {}

  bool MayFinish(Pick next, size_t missing) {
    const Problem::Request& current = problem_.requests[next.request];
    std::vector<Need> needs = {NeedOf(current.claim, current.choices[next.choice], next.candidate, missing)};
    if (needs[0].candidates.size() < missing) return false;
    for (const Problem::Request& request : std::span(problem_.requests).subspan(next.request + 1)) {
      std::optional<Need> need = NeedOf(request);
      if (!need) return false;
      needs.push_back(std::move(*need));
    }
    return Hold(needs) && GroupsFit(needs);
  }

 private:
  Need NeedOf(size_t claim, const Problem::Choice& choice, size_t first, size_t count) {
    Need need{.count = count, .constraints = choice.constraints, .admin_access = choice.admin_access};
    need.candidates.reserve(choice.candidates.size() - first);
    for (const Problem::Candidate& each : std::span(choice.candidates).subspan(first)) {
      work_ += 1 + std::ssize(each.draws) + std::ssize(choice.constraints);
      if (each.state == Problem::Candidate::State::kFree && partial_.IsAvailable(claim, choice, each.device) &&
          partial_.HasRoomFor(each) && partial_.MeetsConstraints(choice, each.device))
        need.candidates.push_back(&each);
    }
    return need;
  }

  // Nothing if none of its choices could be met even alone.
  std::optional<Need> NeedOf(const Problem::Request& request) {
    std::optional<Need> merged;
    for (const Problem::Choice& choice : request.choices) {
      Need need = NeedOf(request.claim, choice, 0, choice.count);
      if (need.count == 0 || need.candidates.size() < need.count) continue;
      if (request.choices.size() > 1 && !Hold({&need, 1})) continue;
      if (!merged) {
        merged = std::move(need);
        continue;
      }
      merged->count = std::min(merged->count, need.count);
      merged->candidates.insert(merged->candidates.end(), need.candidates.begin(), need.candidates.end());
      std::erase_if(merged->constraints, [&](size_t each) { return !Contains(need.constraints, each); });
      merged->admin_access |= need.admin_access;
    }
    return merged;
  }

  bool Hold(std::span<const Need> needs) {
    if (!DevicesSuffice(needs) || !CountersSuffice(needs)) return false;
    for (size_t constraint = 0; constraint < problem_.constraints.size(); ++constraint) {
      const std::vector<const Need*> covered = CoveredBy(constraint, needs);
      if (covered.empty()) continue;
      if (problem_.constraints[constraint].distinct ? !ValuesSuffice(constraint, covered)
                                                    : !SomeValueSuffices(constraint, covered))
        return false;
    }
    return true;
  }

  std::vector<const Need*> CoveredBy(size_t constraint, std::span<const Need> needs) {
    work_ += std::ssize(needs);
    std::vector<const Need*> covered;
    for (const Need& need : needs) {
      if (Contains(need.constraints, constraint)) covered.push_back(&need);
    }
    return covered;
  }

  size_t ValueOf(const Problem::Candidate* candidate, size_t constraint) const {
    return static_cast<size_t>(problem_.ValueOf(candidate->device, constraint));
  }
  size_t ValuesOf(size_t constraint) const {
    return problem_.attributes[problem_.constraints[constraint].attribute].values;
  }
  bool IsShareable(const Problem::Candidate* candidate) const {
    return problem_.devices[candidate->device].is_shareable;
  }

  // No device serves two requests, unless it is shareable or one has admin access.
  bool DevicesSuffice(std::span<const Need> needs) {
    Matching matching(problem_.devices.size(), work_);
    return std::ranges::all_of(needs, [&](const Need& need) {
      work_ += std::ssize(need.candidates);
      std::vector<size_t> exclusive;
      for (const Problem::Candidate* each : need.candidates) {
        if (!need.admin_access && !IsShareable(each)) exclusive.push_back(each->device);
      }
      const size_t others = need.candidates.size() - exclusive.size();
      return others >= need.count || matching.Add(std::move(exclusive), need.count - others);
    });
  }

  // For distinctAttribute: no value serves twice.
  bool ValuesSuffice(size_t constraint, std::span<const Need* const> needs) {
    Matching matching(ValuesOf(constraint), work_);
    return std::ranges::all_of(needs, [&](const Need* need) {
      work_ += std::ssize(need->candidates);
      std::vector<size_t> values;
      values.reserve(need->candidates.size());
      for (const Problem::Candidate* each : need->candidates) values.push_back(ValueOf(each, constraint));
      return matching.Add(std::move(values), need->count);
    });
  }

  // For matchAttribute: the devices of some one value serve them all.
  bool SomeValueSuffices(size_t constraint, std::span<const Need* const> needs) {
    std::vector<size_t> served(ValuesOf(constraint));  // How many of the needs each value has enough devices for.
    for (const Need* need : needs) {
      work_ += std::ssize(need->candidates) + std::ssize(served);
      std::vector<size_t> counts(served.size());
      for (const Problem::Candidate* each : need->candidates) {
        if (++counts[ValueOf(each, constraint)] == need->count) ++served[ValueOf(each, constraint)];
      }
    }
    for (size_t value = 0; value < served.size(); ++value) {
      if (served[value] < needs.size()) continue;
      std::vector<Need> narrowed;
      for (const Need* need : needs) {
        work_ += std::ssize(need->candidates);
        std::erase_if(narrowed.emplace_back(*need).candidates,
                      [&](const Problem::Candidate* each) { return ValueOf(each, constraint) != value; });
      }
      if (DevicesSuffice(narrowed) && CountersSuffice(narrowed)) return true;
    }
    return false;
  }

  // Several matchAttribute groups on one attribute: a value with n devices holds only n / size of them.
  bool GroupsFit(std::span<const Need> needs) {
    struct Groups {
      std::vector<size_t> sizes;
      FlatSet<const Need*> members;
      FlatSet<size_t> devices;
    };
    std::map<size_t, Groups> by_attribute;
    for (size_t constraint = 0; constraint < problem_.constraints.size(); ++constraint) {
      if (problem_.constraints[constraint].distinct) continue;
      Groups& groups = by_attribute[problem_.constraints[constraint].attribute];
      size_t size = 0;
      for (const Need* need : CoveredBy(constraint, needs)) {
        work_ += 4 * std::ssize(need->candidates);
        const auto is_shareable = [&](const Problem::Candidate* each) { return IsShareable(each); };
        if (need->admin_access || std::ranges::any_of(need->candidates, is_shareable)) continue;
        if (!groups.members.insert(need).second) continue;
        size += need->count;
        for (const Problem::Candidate* each : need->candidates) groups.devices.insert(each->device);
      }
      if (size > 0) groups.sizes.push_back(size);
    }
    for (auto& [attribute, groups] : by_attribute) {
      std::vector<size_t> counts(problem_.attributes[attribute].values);
      for (const size_t device : groups.devices)
        ++counts[static_cast<size_t>(problem_.attributes[attribute].of_device[device])];
      std::ranges::sort(groups.sizes, std::greater());
      for (size_t i = 0; i < groups.sizes.size(); ++i) {
        size_t room = 0;
        for (const size_t count : counts) room += count / groups.sizes[i];
        if (room <= i) return false;
      }
    }
    return true;
  }

  // The counters of a kind must cover the least that is drawn on them, in sum and in whole draws.
  bool CountersSuffice(std::span<const Need> needs) {
    if (problem_.counters.empty()) return true;
    FlatMap<uint64_t, FlatSet<size_t>> by_kind;
    for (const Need& need : needs) {
      for (const Problem::Candidate* each : need.candidates) {
        work_ += 4 * std::ssize(each->draws);
        for (const Problem::Draw& draw : each->draws)
          by_kind[problem_.counters[draw.counter].kind].insert(draw.counter);
      }
    }
    return std::ranges::all_of(by_kind, [&](const auto& each) { return KindSuffices(each.first, each.second, needs); });
  }

  bool KindSuffices(uint64_t kind, const FlatSet<size_t>& counters, std::span<const Need> needs) {
    using Amount = Problem::Amount;
    Amount missing = 0;
    for (const size_t counter : counters) missing -= std::max<Amount>(0, partial_.LeftOf(counter));
    std::vector<std::pair<Amount, size_t>>
        draws;  // For each need, a size that all its picks draw at once, and how many.
    for (const Need& need : needs) {
      std::optional<Amount> least_total;
      std::optional<Amount> least_single;
      for (const Problem::Candidate* each : need.candidates) {
        work_ += 1 + std::ssize(each->draws);
        Amount total = 0;
        Amount single = 0;
        for (const auto& [counter, amount] : each->draws) {
          if (problem_.counters[counter].kind != kind) continue;
          total += amount;
          single = std::max(single, amount);
        }
        least_total = std::min(least_total.value_or(total), total);
        least_single = std::min(least_single.value_or(single), single);
      }
      missing += least_total.value_or(0) * need.count;
      if (least_single > 0) draws.emplace_back(*least_single, need.count);
    }
    std::ranges::sort(draws, std::greater());
    Amount picks = 0;
    return missing <= 0 && std::ranges::all_of(draws, [&](const auto& each) {
             work_ += static_cast<int64_t>(counters.size());
             Amount room = 0;
             for (const size_t counter : counters) room += std::max<Amount>(0, partial_.LeftOf(counter)) / each.first;
             return (picks += each.second) <= room;
           });
  }

  const Partial& partial_;
  const Problem& problem_;
  int64_t& work_;
};

}  // namespace

bool MayFinish(const Partial& partial, Pick next, size_t missing, int64_t& work) {
  constexpr int64_t kOverhead = 50;
  work += kOverhead;
  return Bounds(partial, work).MayFinish(next, missing);
}

}  // namespace stowage::dra
