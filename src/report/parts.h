#pragma once

#include <span>
#include <string>
#include <vector>

#include "cluster/cluster.h"
#include "report/output.h"
#include "syntax/json_writer.h"

// Pieces that several reports share.
namespace stowage {

std::vector<std::string> SortedKeys(const Cluster& cluster, std::span<const PodId> pods);

// "a, b and 3 more".
std::string JoinSome(const std::vector<std::string>& names, size_t shown);

// Breaks the text between words, so that no line is over `width`. Each starts with `indent`.
void PrintWrapped(std::string_view text, size_t width, Output& out, std::string_view indent = {},
                  Tone tone = Tone::kPlain);

// The members that its parts add to a placement, such as `gpus`, `cpus` and `volumes`.
void WriteAllocation(const ObjectMeta& pod, const Allocation* allocation, JsonWriter& json);
// The same for people: "GPU 2; cores 4:100,5:30".
std::string DescribeAllocation(const Allocation* allocation);

}  // namespace stowage
