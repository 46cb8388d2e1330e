#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/flat_map.h"
#include "base/result.h"
#include "decode/extender_config.h"
#include "model/meta.h"

// What is sent to an extender, and what its replies mean. Any thread may call these.
namespace stowage::extender {

// An object's JSON, as the API server has it.
using Json = std::shared_ptr<const std::string>;

// A node by its name, or a pod by its UID. Only an extender that caches no nodes needs the JSON.
struct Item {
  std::string id;
  Json json;
};

struct Refusal {
  std::string node;
  std::string reason;  // Empty where it gave none.
  bool is_unresolvable = false;
};

struct Filtered {
  std::vector<Item> passed;
  std::vector<Refusal> refused;
};

struct Candidate {
  std::string node;
  std::vector<Item> victims;
  int32_t broken_budgets = 0;
};

// Already weighted, by node.
using Scores = FlatMap<std::string, int64_t>;

// For filter and prioritize.
std::string NodesRequest(const Extender& extender, const Json& pod, const std::vector<Item>& nodes);
std::string PreemptRequest(const Extender& extender, const Json& pod, const std::vector<Candidate>& candidates);
std::string BindRequest(const ObjectMeta& pod, std::string_view node);

[[nodiscard]] Result<Filtered> ReadFilterReply(const Extender& extender, std::string_view reply,
                                               const std::vector<Item>& offered);
[[nodiscard]] Result<Scores> ReadPrioritizeReply(const Extender& extender, std::string_view reply);
// The victims have no JSON.
[[nodiscard]] Result<std::vector<Candidate>> ReadPreemptReply(std::string_view reply);
[[nodiscard]] Result<> ReadBindReply(std::string_view reply);

// Adds without overflow, since an extender's scores are taken as given.
int64_t SaturatedSum(int64_t total, __int128_t more);

}  // namespace stowage::extender
