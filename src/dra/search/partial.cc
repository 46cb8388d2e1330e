#include "dra/search/partial.h"

#include <algorithm>

#include "base/text.h"

namespace stowage::dra {

Partial::Partial(const Problem& problem)
    : problem_(problem), takers_(problem.devices.size()), values_(problem.constraints.size()) {
  left_.reserve(problem.counters.size());
  for (const Problem::Counter& counter : problem.counters) left_.push_back(counter.left);
}

size_t Partial::DeviceOf(Pick pick) const {
  return problem_.requests[pick.request].choices[pick.choice].candidates[pick.candidate].device;
}

size_t Partial::PicksIn(size_t claim) const {
  return static_cast<size_t>(
      std::ranges::count(picks_, claim, [&](Pick pick) { return problem_.requests[pick.request].claim; }));
}

bool Partial::IsAvailable(size_t claim, const Problem::Choice& choice, size_t device) const {
  if (IsUntouched(device)) return true;
  if (problem_.devices[device].is_shareable) return choice.admin_access || takers_[device].admins == 0;
  return choice.admin_access && std::ranges::none_of(picks_, [&](Pick pick) {
           return problem_.requests[pick.request].claim == claim && DeviceOf(pick) == device;
         });
}

bool Partial::HasRoomFor(const Problem::Candidate& candidate) const {
  const auto fits = [&](const Problem::Draw& draw) { return draw.amount <= left_[draw.counter]; };
  return std::ranges::all_of(candidate.draws, fits) &&
         (!IsUntouched(candidate.device) || std::ranges::all_of(problem_.devices[candidate.device].first_draws, fits));
}

bool Partial::MeetsConstraints(const Problem::Choice& choice, size_t device) const {
  return std::ranges::all_of(choice.constraints, [&](size_t constraint) {
    const int32_t value = problem_.ValueOf(device, constraint);
    const std::vector<int32_t>& earlier = values_[constraint];
    if (value == Problem::Attribute::kAbsent) return false;
    return problem_.constraints[constraint].distinct ? !Contains(earlier, value)
                                                     : earlier.empty() || earlier[0] == value;
  });
}

void Partial::Count(Pick pick, int32_t delta) {
  const Problem::Choice& choice = problem_.requests[pick.request].choices[pick.choice];
  const Problem::Candidate& candidate = choice.candidates[pick.candidate];
  Takers& takers = takers_[candidate.device];
  if (takers.all == (delta > 0 ? 0 : 1)) {
    for (const auto& [counter, amount] : problem_.devices[candidate.device].first_draws)
      left_[counter] -= delta * amount;
  }
  for (const auto& [counter, amount] : candidate.draws) left_[counter] -= delta * amount;
  takers.all += delta;
  if (choice.admin_access) takers.admins += delta;
  for (const size_t constraint : choice.constraints)
    delta > 0 ? values_[constraint].push_back(problem_.ValueOf(candidate.device, constraint))
              : values_[constraint].pop_back();
}

void Partial::Push(Pick pick) {
  Count(pick, 1);
  picks_.push_back(pick);
}

void Partial::Pop() {
  Count(picks_.back(), -1);
  picks_.pop_back();
}

std::string Partial::Key(size_t request) const {
  const size_t claim = problem_.requests[request].claim;
  std::string key(takers_.size(), '\0');
  for (const Pick pick : picks_) {
    const Problem::Request& taker = problem_.requests[pick.request];
    char& flags = key[DeviceOf(pick)];
    flags = static_cast<char>(flags | 1 | (taker.claim == claim ? 2 : 0) |
                              (taker.choices[pick.choice].admin_access ? 4 : 0));
  }
  const auto append = [&](const auto& value) { key.append(reinterpret_cast<const char*>(&value), sizeof(value)); };
  append(request);
  append(PicksIn(claim));
  std::ranges::for_each(left_, append);

  std::vector<bool> still_matters(values_.size());
  for (size_t i = request; i < problem_.requests.size() && problem_.requests[i].claim == claim; ++i) {
    for (const Problem::Choice& choice : problem_.requests[i].choices) {
      for (const size_t constraint : choice.constraints) still_matters[constraint] = true;
    }
  }
  for (size_t constraint = 0; constraint < values_.size(); ++constraint) {
    if (!still_matters[constraint]) continue;
    std::vector<int32_t> values = values_[constraint];
    std::ranges::sort(values);
    values.erase(std::ranges::unique(values).begin(), values.end());
    append(values.size());
    std::ranges::for_each(values, append);
  }
  return key;
}

}  // namespace stowage::dra
