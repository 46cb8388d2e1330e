#pragma once

#include <memory>
#include <string>
#include <vector>

#include "controllers/snapshot_builder.h"

namespace stowage {

// What a workload's replicas are made from. A Pod stands for a workload of one replica.
struct WorkloadTemplate {
  Workload workload;
  std::shared_ptr<const Document>
      manifest;  // As it was written, with all that scheduling does not read. Null for a stored one.

  bool IsPod() const { return workload.kind == "Pod"; }
  std::string Title() const { return workload.Title(); }
};

// A workload of the kind "Pod", whose template is the pod.
Workload WorkloadOfPod(const Pod& pod, const Schema& schema);

// The pods and workloads of a stream. Its other objects, such as the claims that they name, go into `cluster`.
[[nodiscard]] Result<std::vector<WorkloadTemplate>> ReadWorkloadTemplates(std::unique_ptr<ByteSource> bytes,
                                                                          std::string_view origin,
                                                                          SnapshotBuilder& cluster,
                                                                          std::vector<std::string>& warnings);

// Gives the template what the API server would, and the snapshot the controller that replicas are spread by.
[[nodiscard]] Result<> AdmitWorkloadTemplate(WorkloadTemplate& workload_template, Snapshot& snapshot);

}  // namespace stowage
