// Depth first, in upstream's order. It takes devices greedily until that fails, which it seldom does. From then on it
// passes over what cannot succeed: where counting says so, a twin of a device that has failed, and a state that has.

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include "base/flat_map.h"
#include "base/text.h"
#include "dra/search/bounds.h"
#include "model/resource_claim.h"

namespace stowage::dra {
namespace {

using State = Problem::Candidate::State;

// Whether a branch could end in an error. Such a branch must be walked even if it holds no allocation.
bool MayEndInError(const Problem& problem) {
  for (const Problem::Request& request : problem.requests) {
    for (const Problem::Choice& choice : request.choices) {
      if (choice.all && !choice.constraints.empty()) return true;
      if (std::ranges::count(choice.candidates, State::kFaulty, &Problem::Candidate::state) > 0) return true;
    }
  }
  return false;
}

// A number for each device, equal for two that no rule tells apart.
std::vector<size_t> FindTwins(const Problem& problem) {
  std::vector<std::string> traits(problem.devices.size());
  const auto note = [&](size_t device, const auto& value) {
    traits[device].append(reinterpret_cast<const char*>(&value), sizeof(value));
  };
  const auto note_draws = [&](size_t device, const std::vector<Problem::Draw>& draws) {
    note(device, draws.size());
    for (const Problem::Draw& draw : draws) {
      note(device, draw.counter);
      note(device, draw.amount);
    }
  };
  for (size_t device = 0; device < traits.size(); ++device) {
    note(device, problem.devices[device].is_shareable);
    note_draws(device, problem.devices[device].first_draws);
  }
  for (const Problem::Request& request : problem.requests) {
    for (const Problem::Choice& choice : request.choices) {
      for (const Problem::Candidate& each : choice.candidates) {
        note(each.device, reinterpret_cast<uintptr_t>(&choice));
        note(each.device, each.state);
        note_draws(each.device, each.draws);
        for (const size_t constraint : choice.constraints) note(each.device, problem.ValueOf(each.device, constraint));
      }
    }
  }
  FlatMap<std::string_view, size_t> firsts;
  std::vector<size_t> twins;
  twins.reserve(traits.size());
  for (const std::string& each : traits) twins.push_back(firsts.try_emplace(each, twins.size()).first->second);
  return twins;
}

class Search {
 public:
  Search(const Problem& problem, int64_t most_work) : problem_(problem), partial_(problem), most_work_(most_work) {}

  Solution Run() {
    if (Serve(0) && !stop_) return {Solution::Kind::kFound, partial_.picks(), work_};
    Solution solution = stop_.value_or(Solution());
    solution.work = work_;
    return solution;
  }

 private:
  // Each returns true when the search is over, with an allocation or with a reason to stop.
  bool Serve(size_t position) {
    if (position == problem_.requests.size()) return true;
    if (has_failed_ && dead_ends_.contains(KeyAt(position))) return false;
    const Problem::Request& request = problem_.requests[position];
    const size_t room = kMostDevicesInClaim - partial_.PicksIn(request.claim);
    for (size_t i = 0; i < request.choices.size(); ++i) {
      const Problem::Choice& choice = request.choices[i];
      if (choice.count == 0 || choice.count > room) continue;
      if (choice.all ? TakeAll({position, i, 0}) : TakeSome({position, i, 0}, choice.count)) return true;
    }
    NoteFailure();
    if (position > 0) dead_ends_.insert(KeyAt(position));
    return false;
  }

  bool TakeAll(Pick pick) {
    const Problem::Request& request = problem_.requests[pick.request];
    const Problem::Choice& choice = request.choices[pick.choice];
    if (pick.candidate == choice.count) return Serve(pick.request + 1);
    if (++work_ > most_work_) return Stop(Solution::Kind::kOutOfWork, pick);
    const Problem::Candidate& candidate = choice.candidates[pick.candidate];
    if (candidate.state != State::kFree || !partial_.IsAvailable(request.claim, choice, candidate.device) ||
        !partial_.HasRoomFor(candidate))
      return false;
    if (!partial_.MeetsConstraints(choice, candidate.device)) return Stop(Solution::Kind::kAllBreaksConstraint, pick);
    partial_.Push(pick);
    if (TakeAll({pick.request, pick.choice, pick.candidate + 1})) return true;
    partial_.Pop();
    return false;
  }

  bool TakeSome(Pick pick, size_t missing) {
    if (missing == 0) return Serve(pick.request + 1);
    const Problem::Request& request = problem_.requests[pick.request];
    const Problem::Choice& choice = request.choices[pick.choice];
    std::vector<size_t> failed_twins;
    for (; pick.candidate < choice.candidates.size(); ++pick.candidate) {
      if (++work_ > most_work_) return Stop(Solution::Kind::kOutOfWork, pick);
      const Problem::Candidate& candidate = choice.candidates[pick.candidate];
      if (!partial_.IsAvailable(request.claim, choice, candidate.device)) continue;
      if (candidate.state == State::kFaulty) return Stop(Solution::Kind::kFaultyDevice, pick);
      if (!partial_.HasRoomFor(candidate) || !partial_.MeetsConstraints(choice, candidate.device)) continue;
      const bool is_untouched = partial_.IsUntouched(candidate.device);
      if (is_untouched && !failed_twins.empty() && Contains(failed_twins, twins_[candidate.device])) continue;
      if (counts_ahead_ && !MayFinish(partial_, pick, missing, work_)) break;
      partial_.Push(pick);
      if (TakeSome({pick.request, pick.choice, pick.candidate + 1}, missing - 1)) return true;
      partial_.Pop();
      if (is_untouched) failed_twins.push_back(twins_[candidate.device]);
    }
    NoteFailure();
    return false;
  }

  void NoteFailure() {
    if (std::exchange(has_failed_, true)) return;
    counts_ahead_ = !MayEndInError(problem_);
    twins_ = FindTwins(problem_);
  }

  std::string KeyAt(size_t position) {
    std::string key = partial_.Key(position);
    work_ += std::ssize(key) / 2;  // So that the work bounds the memory too.
    return key;
  }

  bool Stop(Solution::Kind kind, Pick pick) {
    stop_ = {kind, {pick}};
    return true;
  }

  const Problem& problem_;
  Partial partial_;
  int64_t most_work_;
  int64_t work_ = 0;
  std::optional<Solution> stop_;

  bool has_failed_ = false;
  bool counts_ahead_ = false;
  std::vector<size_t> twins_;
  FlatSet<std::string> dead_ends_;
};

// The first faulty device that any choice lists.
std::optional<Pick> FindFaulty(const Problem& problem) {
  for (size_t request = 0; request < problem.requests.size(); ++request) {
    const std::vector<Problem::Choice>& choices = problem.requests[request].choices;
    for (size_t choice = 0; choice < choices.size(); ++choice) {
      const std::vector<Problem::Candidate>& candidates = choices[choice].candidates;
      const auto found = std::ranges::find(candidates, State::kFaulty, &Problem::Candidate::state);
      if (found != candidates.end()) return Pick{request, choice, static_cast<size_t>(found - candidates.begin())};
    }
  }
  return std::nullopt;
}

}  // namespace

Solution Solve(const Problem& problem, int64_t most_work) {
  Solution solution = Search(problem, most_work).Run();
  // An error fails the pod on every node, so one that a longer search might have come to must not be hidden.
  if (const auto faulty = solution.kind == Solution::Kind::kOutOfWork ? FindFaulty(problem) : std::nullopt)
    return {Solution::Kind::kFaultyDevice, {*faulty}, solution.work};
  return solution;
}

}  // namespace stowage::dra
