#pragma once

#include <functional>
#include <string>

#include "kube/client.h"

namespace stowage {

// A list in pages must end before etcd compacts the moment that it is of. One that cannot is asked for whole.
enum class Paging { kPages, kWhole };

struct ListOutcome {
  std::string resource_version;
  std::optional<Response> failure;
  const KindInfo* served = nullptr;  // After a success: the kind, or the older version of it that the server has.

  bool expired() const { return failure && failure->status == Response::kGone; }
};

// Hands over each object of a kind, a page at a time, as of one moment that is no older than the call.
// After a failure, the objects so far are not the whole list. An error from `on_item` is a failure with no status.
// No object is handed over until its page has come. Meanwhile `on_progress` hears how much of the page has.
ListOutcome ListObjects(Client& client, const KindInfo& kind, std::string_view field_selector,
                        const std::function<Result<>(Field)>& on_item, Paging paging = Paging::kPages,
                        const std::function<void(size_t bytes)>& on_progress = {});

using ClusterHandler = std::function<Result<>(Field object, const KindInfo& kind)>;

// Lists every kind of the schema. Nodes and pods must be readable. For any other kind that is not, a warning is
// returned, unless it is an add-on that the server does not have. When a list expires, all starts again, after a call
// to `forget_all`.
[[nodiscard]] Result<std::vector<std::string>> ListCluster(ApiServer& server, const Schema& schema,
                                                           const ClusterHandler& handler,
                                                           const std::function<void()>& forget_all);

}  // namespace stowage
