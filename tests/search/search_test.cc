#include "search/search.h"

#include <gtest/gtest.h>

#include "search/random.h"

namespace stowage::search {
namespace {

// Four nodes with two resources, up to six pods that can move, and two that are pending.
Problem TinyProblem(uint64_t seed) {
  Random random(seed);
  Problem problem;
  problem.nodes.resize(4);
  problem.node_sets.emplace_back(4);
  for (size_t i = 0; i < 4; ++i) problem.node_sets[0].Add(IdAt<NodeId>(i));
  IdVector<NodeId, Amounts> free;
  for (Problem::Node& node : problem.nodes) {
    for (size_t resource = 0; resource < 2; ++resource)
      node.room.Set(resource, static_cast<float>(8 + random.Below(5)));
    free.push_back(node.room);
  }
  for (size_t i = 0; i < 8; ++i) {
    Shape& shape = problem.shapes.emplace_back(Shape{.is_pending = i >= 6});
    for (size_t resource = 0; resource < 2; ++resource)
      shape.need.Set(resource, static_cast<float>((shape.is_pending ? 5 : 1) + random.Below(6)));
    const auto node = IdAt<NodeId>(i % 4);
    if (shape.is_pending || (free[node] - shape.need).IsShort()) continue;
    free[node] -= shape.need;
    problem.nodes[node].movable.push_back({IdAt<ShapeId>(i), 1});
  }
  return problem;
}

// Tries every order of moves, in which no pod moves twice.
class Exhaustive {
 public:
  Exhaustive(const Problem& problem, bool frees) : problem_(problem), frees_(frees) {
    for (const Problem::Node& node : problem.nodes) {
      free_.push_back(node.room);
      for (const Replicas& each : node.movable) {
        pods_.push_back({each.shape, IdAt<NodeId>(free_.size() - 1)});
        free_.back() -= problem.shapes[each.shape].need;
      }
    }
  }

  // NOLINTNEXTLINE(misc-no-recursion): at most as deep as there are pods.
  Score Best(int32_t moves = 0) {
    Score best{frees_ ? FreedValue() : Admitted(), moves};
    for (Resident& pod : pods_) {
      for (size_t i = 0; i < free_.size() && !pod.has_moved && moves < problem_.max_moves; ++i) {
        const Resident before = pod;
        if (!Make({pod.shape, pod.node, IdAt<NodeId>(i)})) continue;
        if (const Score score = Best(moves + 1); score.Beats(best)) best = score;
        free_[pod.node] += problem_.shapes[pod.shape].need;
        free_[before.node] -= problem_.shapes[pod.shape].need;
        pod = before;
      }
    }
    return best;
  }

  bool Make(const Step& step) {
    const Amounts& need = problem_.shapes[step.shape].need;
    if (step.to == step.from || (free_[step.to] - need).IsShort()) return false;
    if (step.from != kNowhere) {
      Resident& pod = *std::ranges::find(pods_, step.shape, &Resident::shape);
      if (pod.node != step.from || pod.has_moved) return false;
      pod = {step.shape, step.to, true};
      free_[step.from] += need;
    }
    free_[step.to] -= need;
    return true;
  }

  // A node is worth its number and 1.
  int64_t FreedValue() const {
    int64_t value = 0;
    for (size_t i = 0; i < free_.size(); ++i)
      value += std::ranges::count(pods_, IdAt<NodeId>(i), &Resident::node) == 0 ? static_cast<int64_t>(i) + 1 : 0;
    return value;
  }

 private:
  struct Resident {
    ShapeId shape{};
    NodeId node{};
    bool has_moved = false;
  };

  int64_t Admitted() const {
    const Amounts& first = problem_.shapes[IdAt<ShapeId>(6)].need;
    const Amounts& second = problem_.shapes[IdAt<ShapeId>(7)].need;
    int64_t most = 0;
    for (const Amounts& a : free_) {
      for (const Amounts& b : free_) {
        const bool first_fits = !(a - first).IsShort();
        const bool second_fits = !((&a == &b && first_fits ? b - first : b) - second).IsShort();
        most = std::max<int64_t>(most, (first_fits ? 1 : 0) + (second_fits ? 1 : 0));
      }
    }
    return most;
  }

  const Problem& problem_;
  bool frees_;
  IdVector<NodeId, Amounts> free_;
  std::vector<Resident> pods_;
};

TEST(Search, KeepsToItsBoundAndNearlyAlwaysFindsWhatTryingEverythingDoes) {
  int optimal = 0;
  int with_moves = 0;
  constexpr int kSeeds = 40;
  for (int seed = 0; seed < kSeeds; ++seed) {
    SCOPED_TRACE(seed);
    Problem problem = TinyProblem(seed);
    problem.max_moves = 3;
    const bool frees = seed % 2 == 0;
    std::vector<NodePrize> nodes(4);
    for (size_t i = 0; i < nodes.size(); ++i) nodes[i] = {IdAt<NodeId>(i), static_cast<int64_t>(i) + 1};
    const auto objective =
        frees ? FreeNodes(problem, nodes, {}) : AdmitPods(problem, {{{IdAt<ShapeId>(6)}, 1}, {{IdAt<ShapeId>(7)}, 1}});
    Search search(problem, *objective, 2, seed);
    for (int slice = 0; slice < 10 && !search.IsOver(); ++slice)
      search.Run({.progress = slice / 10.0, .iterations = 600});

    const Score best = Exhaustive(problem, frees).Best();
    const Score found = search.best().score;
    EXPECT_GE(search.relaxation().bound, best.value);
    EXPECT_FALSE(found.Beats(best));
    EXPECT_FALSE(search.IsOptimal() && best.Beats(found));
    Exhaustive replay(problem, frees);
    for (const Step& step : search.best().steps) EXPECT_TRUE(replay.Make(step));
    EXPECT_LE(found.value, frees ? replay.FreedValue() : std::ssize(search.best().steps) - found.moves);
    optimal += best.Beats(found) ? 0 : 1;
    with_moves += best.moves > 0 ? 1 : 0;
  }
  EXPECT_GE(optimal, kSeeds - 2);
  EXPECT_GE(with_moves, kSeeds / 2);
}

}  // namespace
}  // namespace stowage::search
