#include "plugins/devices/groups/group_allocator.h"

#include <random>

#include "devices/five_rules.h"
#include "devices/vectors.h"
#include "syntax/json_writer.h"

namespace stowage::test {
namespace {

struct Outcome {
  GroupFit fit = GroupFit::kDoesNotFit;
  double score = 0;
  std::vector<ContainerDeviceInfo> containers;
};

// Also checks that the annotation that is written obeys the five rules, and reads back as the same use.
Outcome AllocateChecked(const NodeDeviceInfo& node, const PodDeviceInfo& pod) {
  const auto request_of = [](const PodDeviceInfo& info) {
    const std::string text = WritePodDeviceInfo(info);
    return Unwrap(GroupRequest::Of(&text, {}));
  };
  const GroupLayout layout(node);
  GroupAllocator allocator(request_of(pod));
  const GroupAllocation allocation = allocator.Allocate(layout, layout.used_by_others);
  if (allocation.fit != GroupFit::kFits) return {allocation.fit};

  const GroupRequest bound = request_of(allocator.Describe(allocation, layout, "n"));
  EXPECT_EQ(BrokenRule(node, bound.info.containers), "");
  for (const ContainerDeviceInfo& container : bound.info.containers) {
    EXPECT_EQ(container.allocate_from.size(), container.Mapped().size());
  }
  std::vector<int64_t> used = layout.used_by_others;
  EXPECT_THAT(ChargeAllocated(bound, layout, used), testing::IsEmpty());
  for (size_t leaf = 0; leaf < used.size(); ++leaf) EXPECT_EQ(used[leaf], allocation.use[leaf].on_node);
  return {allocation.fit, allocation.score, bound.info.containers};
}

std::string Resource(std::string_view path) { return fmt::format("resource/group/{}", path); }

DeviceAmounts Resources(std::initializer_list<std::pair<std::string_view, int64_t>> amounts) {
  DeviceAmounts named;
  for (const auto& [path, amount] : amounts) named[Resource(path)] = amount;
  return named;
}

PodDeviceInfo PodAsking(DeviceAmounts requests) {
  return {.containers = {{.name = "main", .requests = std::move(requests)}}};
}

// Two halves, each of `boards` boards of two GPUs, named a, b, c and so on.
NodeDeviceInfo NodeOfBoards(int boards, std::string_view taken = "") {
  NodeDeviceInfo node;
  for (int gpu = 0; gpu < 4 * boards; ++gpu) {
    const char id = static_cast<char>('a' + gpu);
    const std::string name =
        Resource(fmt::format("gpugrp1/{}/gpugrp0/{}/gpu/{}/cards", gpu / (2 * boards), gpu / 2, id));
    node.allocatable[name] = 1;
    node.used[name] = std::ranges::count(taken, id);
  }
  return node;
}

// The one-letter ids of the GPUs that a container got, sorted.
std::string GpuIds(const ContainerDeviceInfo& container) {
  std::string ids;
  for (const auto& [request, resource] : container.allocate_from) ids += resource[resource.rfind('/') - 1];
  std::ranges::sort(ids);
  return ids;
}

TEST(GroupAllocator, FitsExactlyTheRecordedCasesThatHaveAMapping) {
  const int lines = ForEachVector("device-groups.jsonl", [](Field input, Field expected) {
    const NodeDeviceInfo node = Unwrap(ReadNodeDeviceInfo(JsonWriter().Value(input["node"]).Take()));
    const PodDeviceInfo pod = Unwrap(ReadPodDeviceInfo(JsonWriter().Value(input["pod"]).Take()));
    EXPECT_EQ(AllocateChecked(node, pod).fit, expected["fits"].Bool() ? GroupFit::kFits : GroupFit::kDoesNotFit);
  });
  EXPECT_EQ(lines, 150);
}

class RandomGroups {
 public:
  explicit RandomGroups(uint64_t seed) : random_(seed), depth_(Below(3)) {}

  NodeDeviceInfo Node() {
    NodeDeviceInfo node;
    for (int gpu = 2 + Below(4); gpu-- > 0;) {
      const std::string path = PathOf(gpu);
      node.allocatable[path + "cards"] = 1;
      node.allocatable[path + "memory"] = int64_t{8} << Below(2);
      node.allocatable[path + "enumType"] = 1 + Below(3);
      node.used[path + "cards"] = Below(5) == 0 ? 1 + Below(2) : 0;
      node.used[path + "memory"] = Below(3) == 0 ? Below(8) : 0;
    }
    return node;
  }

  PodDeviceInfo Pod() {
    PodDeviceInfo pod;
    for (int gpus = 1 + Below(4), number = 0; gpus > 0; ++number) {
      ContainerDeviceInfo& container = pod.containers.emplace_back(
          ContainerDeviceInfo{.name = std::to_string(number), .init = number > 0 && Below(3) == 0});
      for (int own = 1 + Below(gpus); own-- > 0; --gpus) {
        const std::string path = PathOf(own);
        if (Below(2) == 0) container.requests[path + "cards"] = 1;
        if (Below(4) != 0) container.requests[path + "memory"] = 2 + Below(10);
        if (Below(5) == 0) container.requests[path + "enumType"] = 1 + Below(2);
      }
    }
    return pod;
  }

 private:
  int Below(int bound) { return static_cast<int>(random_() % bound); }
  std::string PathOf(int gpu) {
    std::string path;
    for (int level = depth_; level-- > 0;) path += fmt::format("gpugrp{}/{}/", level, Below(2));
    return Resource(fmt::format("{}gpu/{}/", path, gpu));
  }

  std::mt19937_64 random_;
  int depth_;
};

TEST(GroupAllocator, FindsALawfulMappingWheneverThereIsOne) {
  constexpr int kCases = 400;
  int fitting = 0;
  for (int seed = 0; seed < kCases; ++seed) {
    SCOPED_TRACE(seed);
    RandomGroups random(seed);
    const NodeDeviceInfo node = random.Node();
    const PodDeviceInfo pod = random.Pod();
    const bool fits = SomeMappingFits(node, pod.containers);
    ASSERT_EQ(AllocateChecked(node, pod).fit, fits ? GroupFit::kFits : GroupFit::kDoesNotFit);
    fitting += fits ? 1 : 0;
  }
  EXPECT_GT(fitting, kCases / 4);
  EXPECT_LT(fitting, kCases * 9 / 10);
}

TEST(GroupAllocator, PrefersTheFullestGroup) {
  const Outcome outcome = AllocateChecked(NodeOfBoards(1, "a"), PodAsking(Resources({{"gpu/0/cards", 1}})));
  EXPECT_EQ(GpuIds(outcome.containers.at(0)), "b");
  EXPECT_EQ(outcome.score, 0.5);
}

TEST(GroupAllocator, BacktracksFromTheFullestGpu) {
  const NodeDeviceInfo node{.allocatable = Resources({{"gpu/a/memory", 10}, {"gpu/b/memory", 7}})};
  const auto asked = Resources({{"gpu/0/memory", 6}, {"gpu/1/memory", 4}, {"gpu/2/memory", 4}, {"gpu/3/memory", 3}});
  EXPECT_EQ(GpuIds(AllocateChecked(node, PodAsking(asked)).containers.at(0)), "aabb");
}

TEST(GroupAllocator, GivesACountTheClosestCardsThatTheNodeHas) {
  const struct {
    std::string_view name, taken;
    int64_t count;
    std::string_view gpus;
  } cases[] = {
      {"one fills a broken board", "c", 1, "d"},
      {"two share a board", "a", 2, "cd"},
      {"two share a half where no board is whole", "acefg", 2, "bd"},
      {"three leave the whole half alone", "h", 3, "efg"},
      {"four take the whole half", "h", 4, "abcd"},
      {"five span the halves", "efg", 5, "abcdh"},
      {"an overdrawn card blocks only itself", "aacdefgh", 1, "b"},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.name);
    const Outcome outcome = AllocateChecked(NodeOfBoards(2, c.taken), PodAsking({{"nvidia.com/gpu", c.count}}));
    EXPECT_EQ(GpuIds(outcome.containers.at(0)), c.gpus);
  }
}

TEST(GroupAllocator, TranslatesACountWithTiesOrWithout) {
  PodDeviceInfo pod = PodAsking({{"nvidia.com/gpu", 3}});
  EXPECT_EQ(AllocateChecked(NodeOfBoards(2), pod).containers.at(0).translated,
            Resources({{"gpugrp1/0/gpugrp0/0/gpu/0/cards", 1},
                       {"gpugrp1/0/gpugrp0/0/gpu/1/cards", 1},
                       {"gpugrp1/0/gpugrp0/1/gpu/2/cards", 1}}));
  pod.requests[std::string(kGenerateTopology)] = 0;
  EXPECT_EQ(AllocateChecked(NodeOfBoards(2), pod).containers.at(0).translated,
            Resources({{"gpugrp1/0/gpugrp0/0/gpu/0/cards", 1},
                       {"gpugrp1/1/gpugrp0/1/gpu/1/cards", 1},
                       {"gpugrp1/2/gpugrp0/2/gpu/2/cards", 1}}));
}

TEST(GroupAllocator, ACountReplacesExplicitGpusUnlessTopologyIsOff) {
  PodDeviceInfo pod = PodAsking(Resources({{"gpugrp0/0/gpu/0/cards", 1}, {"gpugrp0/0/gpu/1/cards", 1}}));
  pod.containers[0].requests["nvidia.com/gpu"] = 3;
  EXPECT_EQ(AllocateChecked(NodeOfBoards(2, "aceg"), pod).fit, GroupFit::kFits);
  pod.requests[std::string(kGenerateTopology)] = 0;
  EXPECT_EQ(AllocateChecked(NodeOfBoards(2, "aceg"), pod).fit, GroupFit::kDoesNotFit);
  EXPECT_EQ(GpuIds(AllocateChecked(NodeOfBoards(2, "acdef"), pod).containers.at(0)), "bgh");
}

TEST(GroupAllocator, ACountYieldsTheClosestCardsToARequestThatNeedsThem) {
  PodDeviceInfo pod = PodAsking({{"nvidia.com/gpu", 2}});
  pod.containers.push_back({"pair", false, Resources({{"gpugrp0/0/gpu/0/cards", 1}, {"gpugrp0/0/gpu/1/cards", 1}})});
  const Outcome outcome = AllocateChecked(NodeOfBoards(2, "cdeg"), pod);
  EXPECT_EQ(GpuIds(outcome.containers.at(0)), "fh");
  EXPECT_EQ(GpuIds(outcome.containers.at(1)), "ab");
}

TEST(GroupAllocator, AnInitContainerReusesThePodsCardsAndAnIdleOneChangesNothing) {
  PodDeviceInfo pod = PodAsking({{"nvidia.com/gpu", 2}});
  pod.containers.push_back({.name = "zz-idle"});
  pod.containers.push_back({.name = "setup", .init = true, .requests = {{"nvidia.com/gpu", 2}}});
  const Outcome outcome = AllocateChecked(NodeOfBoards(2), pod);
  EXPECT_EQ(GpuIds(outcome.containers.at(2)), GpuIds(outcome.containers.at(0)));
  EXPECT_EQ(outcome.score, 0.25);
}

TEST(GroupAllocator, OnlyChecksAContainerThatHasItsDevices) {
  PodDeviceInfo pod = PodAsking(Resources({{"gpugrp1/0/gpugrp0/0/gpu/0/cards", 1}}));
  pod.containers[0].allocate_from[Resource("gpugrp1/0/gpugrp0/0/gpu/0/cards")] =
      Resource("gpugrp1/1/gpugrp0/1/gpu/c/cards");
  EXPECT_EQ(GpuIds(AllocateChecked(NodeOfBoards(1, "a"), pod).containers.at(0)), "c");
  EXPECT_EQ(AllocateChecked(NodeOfBoards(1, "c"), pod).fit, GroupFit::kDoesNotFit);
}

TEST(GroupAllocator, ScorerTypesOverrideTheName) {
  NodeDeviceInfo node{.allocatable = Resources({{"gpu/a/model", 6}}), .scorer_types = Resources({{"gpu/a/model", 2}})};
  const auto fit = [&](int64_t amount, int64_t type) {
    const GroupLayout layout(node);
    GroupRequest request{.info = PodAsking(Resources({{"gpu/0/model", amount}})), .members = {{}}};
    request.info.containers[0].scorer_types = Resources({{"gpu/0/model", type}});
    return GroupAllocator(request).Allocate(layout, layout.used_by_others).fit;
  };
  EXPECT_EQ(fit(12, 0), GroupFit::kFits);
  EXPECT_EQ(fit(1, 0), GroupFit::kDoesNotFit);
  EXPECT_EQ(fit(12, 1), GroupFit::kDoesNotFit);
  EXPECT_EQ(fit(1, 1), GroupFit::kFits);
}

TEST(GroupAllocator, RefusesLargeHopelessRequestsWithinTheBound) {
  EXPECT_EQ(AllocateChecked(NodeOfBoards(4), PodAsking({{"nvidia.com/gpu", INT64_MAX}})).fit, GroupFit::kDoesNotFit);
  // Sixteen GPUs hold sixteen amounts of more than half, and these are seventeen, all different.
  NodeDeviceInfo node;
  DeviceAmounts asked{{Resource("gpu/16/memory"), 517}};
  for (int gpu = 0; gpu < 16; ++gpu) {
    node.allocatable[Resource(fmt::format("gpu/{}/memory", gpu))] = 1000;
    asked[Resource(fmt::format("gpu/{}/memory", gpu))] = 501 + gpu;
  }
  EXPECT_EQ(AllocateChecked(node, PodAsking(asked)).fit, GroupFit::kDoesNotFit);
}

}  // namespace
}  // namespace stowage::test
