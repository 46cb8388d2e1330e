#include "plugins/cpus/node_cores.h"

#include <random>
#include <set>

#include "base/text.h"
#include "plugins/cpus/cpu_set.h"
#include "support/test_cluster.h"
#include "syntax/config_file.h"

namespace stowage::test {
namespace {

NodeCores CoresWith(const std::vector<int64_t>& free, CoreSharing sharing = {}) {
  NodeCores node{.sharing = sharing};
  for (const int64_t pieces : free) {
    const auto id = static_cast<int32_t>(node.cores.size());
    node.cores.push_back({.id = id, .physical = id, .shared = pieces % sharing.base != 0, .free = pieces});
  }
  return node;
}

// Two NUMA nodes of four threads. As on Linux, a thread's sibling is half the machine away.
NodeCores TwoSockets(NumaPolicy policy = NumaPolicy::kNone) {
  NodeCores node = CoresWith(std::vector<int64_t>(8, 100));
  for (Core& core : node.cores) {
    core.physical = core.id % 4;
    core.zone = core.physical / 2;
  }
  node.zones = {{0}, {1}};
  node.policy = policy;
  return node;
}

std::string TakeNext(NodeCores& node, int64_t millicores, int64_t memory = 0) {
  const std::optional<PinnedCores> pin = node.Choose(*CoreRequest::Of(millicores, node.sharing.base), memory);
  if (!pin) return "none";
  node.Take(*pin, memory);
  Names parts;
  for (const auto& [core, pieces] : *pin) parts.push_back(fmt::format("{}:{}", core, pieces));
  return Join(parts, " ");
}

// Takes replicas until none fits, checking each against the rules. Returns how many.
int64_t TakeAll(NodeCores node, const CoreRequest& request) {
  std::multiset<int64_t> shape;
  for (int64_t i = 0; i < request.whole; ++i) shape.insert(request.base);
  if (request.part > 0) shape.insert(request.part);
  const int64_t shared_before = std::ranges::count_if(node.cores, &Core::shared);
  int64_t count = 0;
  for (; const std::optional<PinnedCores> pin = node.Choose(request, 0); ++count) {
    std::multiset<int64_t> given;
    std::set<int32_t> distinct;
    for (const auto& [core, pieces] : *pin) {
      EXPECT_LE(pieces, std::ranges::find(node.cores, core, &Core::id)->free);
      given.insert(pieces);
      distinct.insert(core);
    }
    EXPECT_EQ(given, shape);
    EXPECT_EQ(distinct.size(), shape.size());
    node.Take(*pin, 0);
  }
  if (node.sharing.max_shared >= 0) {
    EXPECT_LE(std::ranges::count_if(node.cores, &Core::shared), std::max(shared_before, node.sharing.max_shared));
  }
  return count;
}

// Tries every choice of cores for every replica.
class BruteForce {
 public:
  using State = std::vector<std::pair<int64_t, bool>>;  // Each core's free pieces, and whether it is shared.

  BruteForce(const CoreRequest& request, int64_t max_shared) : request_(request), max_shared_(max_shared) {}

  int64_t Most(State cores) {
    std::ranges::sort(cores);
    if (const int64_t* known = FindOrNull(most_, cores)) return *known;
    int64_t most = 0;
    for (unsigned wholes = 0; wholes < 1U << cores.size(); ++wholes) {
      if (std::popcount(wholes) != request_.whole) continue;
      State after = cores;
      for (size_t i = 0; i < cores.size(); ++i) after[i].first -= (wholes >> i & 1U) * request_.base;
      if (std::ranges::any_of(after, [](const auto& core) { return core.first < 0; })) continue;
      most = std::max(most, request_.part == 0 ? 1 + Most(after) : MostWithPart(after, wholes));
    }
    return most_[cores] = most;
  }

 private:
  int64_t MostWithPart(const State& cores, unsigned wholes) {
    const bool may_share = max_shared_ < 0 || std::ranges::count(cores, true, &State::value_type::second) < max_shared_;
    int64_t most = 0;
    for (size_t i = 0; i < cores.size(); ++i) {
      if ((wholes >> i & 1U) != 0 || cores[i].first < request_.part || !(cores[i].second || may_share)) continue;
      State after = cores;
      after[i] = {cores[i].first - request_.part, true};
      most = std::max(most, 1 + Most(after));
    }
    return most;
  }

  CoreRequest request_;
  int64_t max_shared_;
  std::map<State, int64_t> most_;
};

TEST(NodeCores, CountsAndGivesTheOptimumOfEveryVector) {
  const std::vector<Document> vectors = Unwrap(ReadDocuments("tests/cpus/vectors/cpu-plans.jsonl"));
  ASSERT_EQ(vectors.size(), 180);
  for (const Document& vector : vectors) {
    const Field input = Field(vector)["input"];
    const CoreSharing sharing{*input["shareBase"].Int(), *input["maxShare"].Int()};
    const CoreRequest request = *CoreRequest::Of(input["cpu"].AsQuantity()->Millis(), sharing.base);
    for (const Field given : input["nodes"].Items()) {
      SCOPED_TRACE(given.Where());
      std::vector<int64_t> free;
      for (const Field core : given["cores"].Members()) free.push_back(*core.Int());
      const NodeCores node = CoresWith(free, sharing);
      EXPECT_EQ(node.Count(request, 0, *given["memory"].Int() / *input["memory"].Int()),
                Field(vector)["expected"]["optimum"][given["name"].Text()].Int());
      EXPECT_EQ(TakeAll(node, request), node.Count(request, 0));
    }
  }
}

TEST(NodeCores, MatchesBruteForceOnSmallNodes) {
  std::mt19937_64 random(1);
  const auto below = [&](int64_t bound) { return static_cast<int64_t>(random() % bound); };
  for (int round = 0; round < 400; ++round) {
    const CoreSharing sharing{10, below(4) - 1};
    const int64_t oversell = 1 + below(3);
    std::vector<int64_t> free(1 + below(4));
    for (int64_t& pieces : free) pieces = below(3) == 0 ? below(10 * oversell) : 10 * (1 + below(oversell));
    const CoreRequest request = *CoreRequest::Of(100 * (4 + below(24)), 10);
    SCOPED_TRACE(testing::PrintToString(std::tuple(free, request.whole, request.part, sharing.max_shared)));
    const NodeCores node = CoresWith(free, sharing);
    BruteForce::State state;
    for (const Core& core : node.cores) state.emplace_back(core.free, core.shared);
    EXPECT_EQ(node.Count(request, 0), BruteForce(request, sharing.max_shared).Most(state));
  }
}

TEST(NodeCores, GivesExactlyWhatItCountsAndNoCoreBeyondItsPieces) {
  std::mt19937_64 random(2);
  const auto below = [&](int64_t bound) { return static_cast<int64_t>(random() % bound); };
  for (int round = 0; round < 300; ++round) {
    SCOPED_TRACE(round);
    const int64_t oversell = 1 + below(6);
    std::vector<int64_t> free(1 + below(12));
    for (int64_t& pieces : free) pieces = below(3) == 0 ? below(100 * oversell) : 100 * (1 + below(oversell));
    NodeCores node = CoresWith(free, {100, below(6) - 1});
    if (round % 3 == 0) {
      for (Core& core : node.cores) core.zone = core.id % 2;
      node.zones = {{0}, {1}};
      node.policy = round % 2 == 0 ? NumaPolicy::kNone : NumaPolicy::kWholePod;
    }
    const CoreRequest request = *CoreRequest::Of(10 * (15 + below(400)), 100);
    EXPECT_EQ(TakeAll(node, request), node.Count(request, 0));
    EXPECT_EQ(node.Fits(request, 0), node.Count(request, 0) > 0);
  }
}

TEST(NodeCores, CountsTheAwkwardCases) {
  const struct {
    std::string_view name;
    std::vector<int64_t> free;
    int64_t millicores, max_shared, count;
  } cases[] = {
      {"a whole core is opened for parts", {100, 100, 100, 100, 40}, 1300, -1, 3},
      {"an oversold core serves every replica", {100, 100, 200}, 2000, -1, 2},
      {"a split core still gives a whole", {150, 150}, 1000, -1, 2},
      {"one replica never takes a core twice", {400}, 2000, -1, 0},
      {"more are split than max share allows", {50, 50, 100}, 500, 1, 2},
      {"an exhausted core is not split", {0, 100, 100}, 500, 1, 2},
      {"the small core is the one to share", {100, 300}, 1300, 1, 3},
      {"the large core is the one to share", {100, 300}, 300, 1, 10},
      {"no cores", {}, 1000, -1, 0},
      {"an absurd request", {200, 200}, INT64_MAX / 1000 * 1000, -1, 0},
  };
  for (const auto& c : cases) {
    EXPECT_EQ(CoresWith(c.free, {100, c.max_shared}).Count(*CoreRequest::Of(c.millicores, 100), 0), c.count) << c.name;
  }
}

TEST(CoreRequest, IsExactOrNothing) {
  EXPECT_EQ(CoreRequest::Of(290, 100)->part, 29);
  EXPECT_EQ(CoreRequest::Of(1150, 100)->part, 15);
  EXPECT_EQ(CoreRequest::Of(5, 1000)->part, 5);
  for (const int64_t millicores : {5, 1005, 0, -1000}) EXPECT_FALSE(CoreRequest::Of(millicores, 100)) << millicores;
}

TEST(NodeCores, LeavesEmptyCoresEmptyWhileItCan) {
  NodeCores node = CoresWith({100, 100, 70, 40});
  EXPECT_EQ(TakeNext(node, 300), "3:30");
  EXPECT_EQ(TakeNext(node, 1300), "0:100 2:30");
}

TEST(NodeCores, KeepsAReplicaOnSiblingThreads) {
  NodeCores node = TwoSockets();
  EXPECT_EQ(TakeNext(node, 1000), "0:100");
  EXPECT_EQ(TakeNext(node, 2000), "1:100 5:100");
  EXPECT_EQ(TakeNext(node, 1000), "4:100");
  EXPECT_EQ(TakeNext(node, 1500), "2:100 6:50");
}

TEST(NodeCores, StraddlesNumaNodesOnlyAsALastResortAndWhereAllowed) {
  for (const NumaPolicy policy : {NumaPolicy::kNone, NumaPolicy::kWholePod}) {
    NodeCores node = TwoSockets(policy);
    EXPECT_EQ(TakeNext(node, 3000), "0:100 1:100 4:100");
    EXPECT_EQ(TakeNext(node, 3000), "2:100 3:100 6:100");
    EXPECT_EQ(TakeNext(node, 2000), policy == NumaPolicy::kNone ? "5:100 7:100" : "none");
  }
}

TEST(NodeCores, MindsEachNumaNodesMemory) {
  NodeCores node = TwoSockets(NumaPolicy::kWholePod);
  node.zones = {{0, 5}, {1, 25}};
  EXPECT_EQ(node.Count(*CoreRequest::Of(1000, 100), 10), 2);
  EXPECT_EQ(TakeNext(node, 1000, 10), "2:100");
}

TEST(CpuSet, ReadsAndWritesLinuxLists) {
  EXPECT_EQ(FormatCpuSet(*ParseCpuSet("8, 2-3,0-2,10-11")), "0-3,8,10-11");
  EXPECT_EQ(ParseCpuSet(""), std::vector<int32_t>());
  for (const char* text : {"3-1", "a", "1,", "-1", "0-99999999999", "1-2-3"}) EXPECT_FALSE(ParseCpuSet(text)) << text;
}

}  // namespace
}  // namespace stowage::test
