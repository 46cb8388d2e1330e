// Holds the plugin, from manifests to devices, to a search that tries everything and shares no code with it.

#include <algorithm>
#include <array>
#include <random>
#include <set>

#include "dra/claim_allocations.h"
#include "support/devices.h"
#include "support/test_cluster.h"

namespace stowage::test {
namespace {

constexpr int kCounterLimit = 4;
constexpr int kShareLimit = 4;

struct SmallDevice {
  int color = 0;
  int group = 0;  // -1 where it lacks the attribute.
  bool tainted = false;
  bool shareable = false;
  int counter = 0;
  int draw = 0;
};
struct SmallChoice {
  int count = 1;   // 0 for all.
  int color = -1;  // For any.
  bool tolerates = false;
  int share = 1;
};
struct SmallConstraint {
  bool distinct = false;
  unsigned requests = 0;  // One bit each.
};
struct SmallClaim {
  std::vector<std::vector<SmallChoice>> requests;
  std::vector<SmallConstraint> constraints;
};
struct SmallPick {
  size_t request = 0;
  size_t choice = 0;
  size_t device = 0;
  int share = 0;
};
using SmallPicks = std::vector<SmallPick>;

class SmallWorld {
 public:
  explicit SmallWorld(uint64_t seed) : random_(seed) {
    const bool has_counters = Below(3) == 0;
    const bool has_shares = Below(3) == 0;
    for (int i = 2 + Below(6); i > 0; --i) {
      devices_.push_back({Below(2), Below(12) == 0 ? -1 : Below(3), Below(8) == 0, has_shares && Below(3) == 0,
                          Below(2), has_counters ? Below(4) : 0});
    }
    for (SmallClaim& claim : claims) {
      claim.requests.resize(Below(2) == 0 ? 1 : 2 + Below(2));
      for (size_t i = Below(3); i > 0; --i)
        claim.constraints.push_back({Below(3) == 0, 1U + Below((1 << claim.requests.size()) - 1)});
      for (std::vector<SmallChoice>& request : claim.requests) {
        // All under a constraint can be an error, which has its own tests.
        for (int i = Below(3) == 0 ? 2 : 1; i > 0; --i) {
          const int count = claim.constraints.empty() && Below(5) == 0 ? 0 : 1 + Below(2) * Below(3);
          request.push_back({count, Below(2) == 0 ? -1 : Below(2), Below(2) == 0, 1 + Below(3)});
        }
      }
    }
  }

  std::string Manifests() const {
    std::string devices;
    for (size_t i = 0; i < devices_.size(); ++i) devices += Spell(i, devices_[i]);
    const std::string counters = fmt::format(
        "sharedCounters: [{{name: s, counters: {{c0: {{value: {0}}}, c1: {{value: {0}}}}}}}]", kCounterLimit);
    std::string text = GpuClass() + MakeNode("n") + SliceOn("n", devices, counters);
    for (size_t i = 0; i < claims.size(); ++i) {
      const std::string name = fmt::format("p{}", i);
      text += Spell(name, claims.at(i)) + MakePod(name).Spec(UsesTemplate(name));
    }
    return text;
  }

  // The first allocation, with requests, choices and devices each in their order.
  bool Solve(const SmallClaim& claim, SmallPicks& picks, size_t request = 0) const {
    if (request == claim.requests.size()) return true;
    for (size_t choice = 0; choice < claim.requests[request].size(); ++choice) {
      const SmallChoice& asked = claim.requests[request][choice];
      std::vector<size_t> selected;
      for (size_t i = 0; i < devices_.size(); ++i) {
        if (asked.color < 0 || asked.color == devices_[i].color) selected.push_back(i);
      }
      const size_t count = asked.count > 0 ? asked.count : selected.size();
      if (count == 0 || count > selected.size()) continue;
      std::vector<int> chosen(selected.size());
      std::fill_n(chosen.begin(), count, 1);
      do {
        SmallPicks more = picks;
        for (size_t i = 0; i < selected.size(); ++i) {
          if (chosen[i] != 0) more.push_back({request, choice, selected[i], asked.share});
        }
        if (IsValid(claim, more) && Solve(claim, more, request + 1)) return picks = more, true;
      } while (std::ranges::prev_permutation(chosen).found);
    }
    return false;
  }

  std::array<SmallClaim, 3> claims;
  SmallPicks held;

 private:
  int Below(int bound) { return static_cast<int>(random_() % bound); }

  bool IsValid(const SmallClaim& claim, const SmallPicks& picks) const {
    std::vector<int> taken(devices_.size());
    std::array<int, 2> drawn{};
    for (const SmallPicks* some : {&held, &picks}) {
      for (const SmallPick& pick : *some) {
        const SmallDevice& device = devices_[pick.device];
        if (taken[pick.device] == 0) drawn.at(device.counter) += device.draw;
        taken[pick.device] += device.shareable ? pick.share : kShareLimit;
        if (taken[pick.device] > kShareLimit) return false;
        if (some == &picks && device.tainted && !claim.requests[pick.request][pick.choice].tolerates) return false;
      }
    }
    for (const SmallConstraint& constraint : claim.constraints) {
      std::multiset<int> values;
      for (const SmallPick& pick : picks) {
        if ((constraint.requests >> pick.request & 1U) != 0) values.insert(devices_[pick.device].group);
      }
      for (const int value : values) {
        if (value < 0 || values.count(value) != (constraint.distinct ? 1 : values.size())) return false;
      }
    }
    return std::ranges::max(drawn) <= kCounterLimit;
  }

  static std::string Spell(size_t index, const SmallDevice& device) {
    return fmt::format(
        "{{name: d{}, attributes: {{color: {{int: {}}}, {}}}, allowMultipleAllocations: {}, taints: [{}], "
        "capacity: {{lanes: {{value: {}}}}}, consumesCounters: [{}]}},",
        index, device.color, device.group < 0 ? "" : fmt::format("group: {{int: {}}}", device.group), device.shareable,
        device.tainted ? "{key: t, effect: NoSchedule}" : "", kShareLimit,
        device.draw == 0
            ? ""
            : fmt::format("{{counterSet: s, counters: {{c{}: {{value: {}}}}}}}", device.counter, device.draw));
  }

  static std::string Spell(const SmallChoice& choice) {
    return fmt::format(
        "deviceClassName: gpu, {}, capacity: {{requests: {{lanes: {}}}}}, tolerations: [{}], {}",
        choice.count == 0 ? "allocationMode: All" : fmt::format("count: {}", choice.count), choice.share,
        choice.tolerates ? "{operator: Exists}" : "",
        choice.color < 0 ? "" : Where(fmt::format("device.attributes[device.driver].color == {}", choice.color)));
  }

  static std::string Spell(const std::string& name, const SmallClaim& claim) {
    std::string requests;
    for (size_t i = 0; i < claim.requests.size(); ++i) {
      const std::vector<SmallChoice>& choices = claim.requests[i];
      requests += choices.size() == 1
                      ? fmt::format("{{name: r{}, exactly: {{{}}}}},", i, Spell(choices[0]))
                      : fmt::format("{{name: r{}, firstAvailable: [{{name: c0, {}}}, {{name: c1, {}}}]}},", i,
                                    Spell(choices[0]), Spell(choices[1]));
    }
    std::string constraints;
    for (const SmallConstraint& constraint : claim.constraints) {
      std::string names;
      for (size_t i = 0; i < claim.requests.size(); ++i)
        names += (constraint.requests >> i & 1U) != 0 ? fmt::format("r{},", i) : "";
      constraints += fmt::format("{{{}Attribute: gpu.example.com/group, requests: [{}]}},",
                                 constraint.distinct ? "distinct" : "match", names);
    }
    return TemplateFor(name, requests, "constraints: [" + constraints + "]");
  }

  std::mt19937_64 random_;
  std::vector<SmallDevice> devices_;
};

TEST(Allocator, FindsWhatBruteForceFindsFirst) {
  constexpr uint64_t kSeeds = 1000;
  size_t placed = 0;
  for (uint64_t seed = 0; seed < kSeeds; ++seed) {
    SmallWorld world(seed);
    TestCluster cluster(world.Manifests());
    for (size_t i = 0; i < world.claims.size(); ++i) {
      const SmallClaim& claim = world.claims.at(i);
      SmallPicks picks;
      const bool fits = world.Solve(claim, picks);
      Names expected;
      for (const SmallPick& pick : picks) {
        const std::string choice = claim.requests[pick.request].size() > 1 ? fmt::format("/c{}", pick.choice) : "";
        expected.push_back(fmt::format("r{}{}=d{}", pick.request, choice, pick.device));
        world.held.push_back(pick);
      }
      const PodId pod = cluster.PodNamed(fmt::format("p{}", i));
      const Decision decision = cluster.scheduler().Decide(pod);
      ASSERT_EQ(decision.kind == Decision::Kind::kFits, fits) << "seed " << seed << ", p" << i << world.Manifests();
      if (!fits) continue;
      Names given;
      for (const AllocatedDevice& each :
           PartOf<dra::ClaimAllocations>(decision.allocation)->claims.at(0).allocation->devices)
        given.push_back(each.request + "=" + each.device);
      ASSERT_EQ(given, expected) << "seed " << seed << ", p" << i << world.Manifests();
      cluster.cluster().Place(pod, decision.node, decision.allocation);
      ++placed;
    }
  }
  // Both answers must be common.
  EXPECT_GT(placed, kSeeds / 2);
  EXPECT_LT(placed, kSeeds * 2);
}

}  // namespace
}  // namespace stowage::test
