#include "plugins/resources/score_shape.h"

#include <algorithm>
#include <vector>

namespace stowage {
namespace {

struct ShapePoint {
  int64_t percent;
  int64_t score;
};

std::vector<ShapePoint> DecodeShape(Field list) {
  constexpr int64_t kHighestShapeScore = 10;
  std::vector<ShapePoint> shape;
  for (const Field point : list.Items()) {
    const int64_t percent = point["utilization"].Int(0, 100).value_or(0);
    const int64_t score = point["score"].Int(0, kHighestShapeScore).value_or(0);
    if (!shape.empty() && percent <= shape.back().percent) {
      point["utilization"].Reject("must be above the point before it ({}); list the points in rising order",
                                  shape.back().percent);
      break;
    }
    shape.push_back({percent, score * (kMaxScore / kHighestShapeScore)});
  }
  return shape;
}

int64_t Interpolate(const std::vector<ShapePoint>& shape, int64_t percent) {
  const auto right = std::ranges::lower_bound(shape, percent, {}, &ShapePoint::percent);
  if (right == shape.end()) return shape.back().score;
  if (right == shape.begin()) return right->score;
  const ShapePoint& left = *std::prev(right);
  return left.score + (right->score - left.score) * (percent - left.percent) / (right->percent - left.percent);
}

}  // namespace

std::optional<ScoreShape> DecodeScoreShape(Field points) {
  const std::vector<ShapePoint> corners = DecodeShape(points);
  if (corners.empty()) return std::nullopt;
  ScoreShape shape{};
  for (int64_t percent = 0; percent <= kMaxScore; ++percent)
    shape.at(percent) = static_cast<double>(Interpolate(corners, percent));
  return shape;
}

}  // namespace stowage
