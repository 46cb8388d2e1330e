#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "decode/schema.h"
#include "model/workload.h"

namespace stowage {

// An object of a release, other than a workload, that the API server does not take.
struct RefusedObject {
  std::string kind;
  std::string name;
  std::string reason;
  bool is_certain = true;  // Otherwise Stowage cannot tell, and plays on as if it were taken.
};

// The objects that a release applies, whether or not a dry run has given them uids.
struct Release {
  // Helm runs its hooks one at a time, before or after the rest. A CronJob's next Job also comes after.
  enum class Turn { kBefore, kWithTheRest, kAfter };

  struct Item {
    Workload workload;  // Of an unknown kind, only the kind and the name.
    Turn turn = Turn::kWithTheRest;
    bool is_modelled = true;
    std::optional<std::string> fault;  // Why no API server would take it.
  };

  struct Other {
    Object object;
    std::string kind;
    Turn turn = Turn::kWithTheRest;
  };

  std::vector<Item> workloads;
  std::vector<Other> objects;  // All the others that Stowage reads.
  std::vector<RefusedObject> invalid;
  std::vector<std::string> warnings;

  // A release is read before the cluster, and so with the fields of every version.
  void DropDisabledFields(const Features& features);
};

// Each path is a file, a folder or "-". A later object replaces an earlier one of its kind and name.
[[nodiscard]] Result<Release> ReadRelease(const std::vector<std::string>& paths, const std::string& default_namespace,
                                          const Schema& schema);
[[nodiscard]] Result<Release> ReadRelease(std::unique_ptr<ByteSource> bytes, std::string_view origin,
                                          const Schema& schema);

}  // namespace stowage
