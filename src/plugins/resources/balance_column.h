#pragma once

#include <array>
#include <optional>

#include "cluster/change_cursor.h"
#include "plugins/resources/resource_math.h"

namespace stowage {

// Each node's exact balance score as it stands, with no pod added. Only the nodes that changed are scored again.
class BalanceColumn {
 public:
  explicit BalanceColumn(const Cluster& cluster) : cluster_(cluster) {}

  // Over the resources of two terms. Valid until the next call.
  const ScoreColumn& Of(ResourceTerms terms) {
    if (terms[0].column != idle_[0].column || terms[1].column != idle_[1].column) {
      idle_ = {ResourceTerm{terms[0].column}, ResourceTerm{terms[1].column}};
      cursor_.emplace(cluster_);
    }
    scores_.resize(cluster_.nodes().capacity());
    cursor_->CatchUp([&](NodeId node) { scores_[Index(node)] = static_cast<int16_t>(BalanceScore(idle_, node)); });
    return scores_;
  }

 private:
  const Cluster& cluster_;
  std::array<ResourceTerm, 2> idle_;
  std::optional<ChangeCursor> cursor_;
  ScoreColumn scores_;
};

}  // namespace stowage
