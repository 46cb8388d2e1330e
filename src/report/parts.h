#pragma once

#include <set>
#include <span>
#include <string>
#include <vector>

#include "cluster/cluster.h"
#include "report/output.h"
#include "syntax/json_writer.h"

// Pieces that several reports share.
namespace stowage {

std::vector<std::string> KeysOf(const Cluster& cluster, std::span<const PodId> pods);
std::vector<std::string> SortedKeys(const Cluster& cluster, std::span<const PodId> pods);

// "a, b and 3 more".
std::string JoinSome(const std::vector<std::string>& names, size_t shown);

// As Suggest, but it also offers a name of which `name` is a part, as "nodegroup" is of a provider's label.
std::string SuggestPart(std::string_view name, const std::set<std::string_view>& known, std::string otherwise = "");

// A pod that is the only one of its workload goes by its own name, and several go as "shop/web (3 pods)".
std::vector<std::string> NamesByWorkload(const Cluster& cluster, std::span<const PodId> pods);

std::string PoolTitle(std::string_view pool);
// "13%". A half rounds up, as it does on a page.
std::string FormatShare(double percent);
// Always in hundredths, so that a column of costs lines up.
std::string FormatCost(double cost);

// The members that its parts add to a placement, such as `gpus`, `cpus` and `volumes`.
void WriteAllocation(const ObjectMeta& pod, const Allocation* allocation, JsonWriter& json);
// The same for people: "GPU 2; cores 4:100,5:30".
std::string DescribeAllocation(const Allocation* allocation);

}  // namespace stowage
