// Each cause is found by solving an easier problem, so what is said to fit does fit.

#include "dra/shortfall.h"

#include <algorithm>
#include <map>

#include "base/text.h"

namespace stowage::dra {
namespace {

bool IsSolved(const Problem& problem) {
  return Solve(problem, Allocator::kMostWork / 20).kind == Solution::Kind::kFound;
}

Problem WithoutConstraint(Problem problem, size_t constraint) {
  for (Problem::Request& request : problem.requests) {
    for (Problem::Choice& choice : request.choices) std::erase(choice.constraints, constraint);
  }
  return problem;
}

// One choice, with no other request and no constraint.
Problem ChoiceAlone(Problem problem, size_t request, size_t choice) {
  Problem::Choice kept = problem.requests[request].choices[choice];
  kept.constraints.clear();
  problem.requests = {{.choices = {std::move(kept)}}};
  return problem;
}

// The largest count below its own with which the problem is solved, or 0.
size_t LargestCount(Problem problem, size_t request, size_t choice) {
  Problem::Choice& lowered = problem.requests[request].choices[choice];
  if (lowered.all) return 0;
  size_t fits = 0;
  for (size_t fails = std::min(lowered.count, kMostDevicesInClaim + 1); fits + 1 < fails;) {
    lowered.count = (fits + fails) / 2;
    (IsSolved(problem) ? fits : fails) = lowered.count;
  }
  return fits;
}

class ShortfallFinder {
 public:
  ShortfallFinder(Allocator& allocator, const Demand& demand, std::span<const std::string> claim_names, NodeId node,
                  const Features& features)
      : demand_(demand),
        claim_names_(claim_names),
        features_(features),
        posed_(allocator.ProblemOn(demand, node)),
        segments_(allocator.inventory().On(node)) {}

  std::string Explain() const {
    if (posed_.fault()) return {};
    std::vector<std::string> causes = LoneRequests();
    if (causes.empty()) causes = Constraints();
    if (causes.empty()) causes.push_back(Competition());
    if (std::optional<std::string> lower = LowerCount()) causes.push_back(std::move(*lower));
    return Join(causes, "; ");
  }

 private:
  const Problem& problem() const { return posed_.problem(); }
  std::string Title(size_t request, size_t choice) const {
    const Demand::Request& own = demand_.requests[request];
    return fmt::format("request {} of claim {}", own.choices[choice].spec->name, claim_names_[own.claim]);
  }

  // The requests that fail even with the node to themselves.
  std::vector<std::string> LoneRequests() const {
    std::vector<std::string> causes;
    for (size_t request = 0; request < demand_.requests.size(); ++request) {
      const size_t choices = demand_.requests[request].choices.size();
      bool fits = false;
      for (size_t choice = 0; choice < choices; ++choice)
        fits = fits || IsSolved(ChoiceAlone(problem(), request, choice));
      for (size_t choice = 0; choice < choices && !fits; ++choice) causes.push_back(DescribeChoice(request, choice));
    }
    return causes;
  }

  std::string DescribeChoice(size_t request, size_t position) const {
    const Demand::Choice& choice = demand_.requests[request].choices[position];
    const DeviceChoice& spec = *choice.spec;
    const std::string asks =
        fmt::format("{} asks for {} of class {}", Title(request, position),
                    spec.all ? "all devices" : Counted(static_cast<size_t>(spec.count), "device"), spec.device_class);
    Demand::Choice of_class = choice;
    of_class.selectors.resize(choice.device_class->selectors.size());
    size_t in_class = 0;
    size_t left = 0;
    std::map<std::string, size_t> lost;  // By why.
    for (const Segment* segment : segments_) {
      DeviceMask devices = of_class.Select(*segment, segment->all).selected;
      in_class += static_cast<size_t>(std::popcount(devices));
      const auto keep = [&](DeviceMask kept, const std::string& why) {
        if ((devices & ~kept) != 0) lost[why] += static_cast<size_t>(std::popcount(devices & ~kept));
        devices &= kept;
      };
      for (size_t i = 0; i < spec.selectors.size(); ++i)
        keep(choice.selectors[of_class.selectors.size() + i]->Judge(*segment, devices).selected,
             fmt::format("ruled out by selector #{}", i));
      keep(choice.LargeEnough(*segment, devices), "short of the capacity requested");
      keep(features_.dra_device_binding_conditions ? devices : ~segment->needing_conditions,
           "in need of DRADeviceBindingConditions");
      keep(Offered(*segment, spec, Holds::kIgnored, features_), "in a pool that is incomplete or invalid");
      keep(~segment->broken, "drawing on counters that the pool lacks");
      keep(choice.Tolerated(*segment, devices), "tainted");
      keep(spec.admin_access ? devices : ~segment->held, "allocated");
      left += static_cast<size_t>(std::popcount(devices));
    }
    if (in_class == 0) return asks + ", and the node has none";
    std::vector<std::string> parts;
    parts.reserve(lost.size() + 1);
    for (const auto& [why, count] : lost) parts.push_back(fmt::format("{} {}", count, why));
    const size_t fits = LargestCount(ChoiceAlone(problem(), request, position), 0, 0);
    if (spec.all ? lost.empty() : fits < left && fits < kMostDevicesInClaim)
      parts.push_back(
          fmt::format("{} without enough capacity or counters left", spec.all ? "some" : std::to_string(left - fits)));
    if (parts.empty()) return fmt::format("{}, and the node has {}", asks, in_class);
    return fmt::format("{}, and the node has {}, with {}", asks, in_class, Join(parts, " and "));
  }

  std::vector<std::string> Constraints() const {
    std::vector<std::string> causes;
    Problem unconstrained = problem();
    for (size_t i = 0; i < demand_.constraints.size(); ++i) {
      unconstrained = WithoutConstraint(std::move(unconstrained), i);
      if (!IsSolved(WithoutConstraint(problem(), i))) continue;
      const DeviceConstraint& spec = *demand_.constraints[i].spec;
      causes.push_back(fmt::format("too few free devices {} {} for claim {}, which fits without that {}",
                                   spec.distinct ? "differ in" : "share one", spec.attribute,
                                   claim_names_[demand_.constraints[i].claim],
                                   spec.distinct ? "distinctAttribute" : "matchAttribute"));
    }
    if (causes.empty() && demand_.constraints.size() > 1 && IsSolved(unconstrained))
      causes.emplace_back("the claims' constraints cannot be met, and no single one is to blame");
    return causes;
  }

  // The first request that does not fit beside those before it.
  std::string Competition() const {
    Problem first = problem();
    size_t request = first.requests.size() - 1;
    for (; request > 0; --request) {
      first.requests.pop_back();
      if (IsSolved(first)) break;
    }
    return Title(request, 0) + (request == 0 ? " does not fit" : " does not fit beside the requests before it");
  }

  std::optional<std::string> LowerCount() const {
    for (size_t request = demand_.requests.size(); request-- > 0;) {
      const size_t last = demand_.requests[request].choices.size() - 1;
      if (const size_t count = LargestCount(problem(), request, last); count > 0)
        return fmt::format("the claims fit with count: {} in {}", count, Title(request, last));
    }
    return std::nullopt;
  }

  const Demand& demand_;
  std::span<const std::string> claim_names_;
  const Features& features_;
  NodeProblem posed_;
  std::span<const Segment* const> segments_;
};

}  // namespace

std::string ExplainShortfall(Allocator& allocator, const Demand& demand, std::span<const std::string> claim_names,
                             NodeId node, const Features& features) {
  return ShortfallFinder(allocator, demand, claim_names, node, features).Explain();
}

}  // namespace stowage::dra
