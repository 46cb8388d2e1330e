#pragma once

#include <string>
#include <vector>

#include "support/test_cluster.h"

// Manifests and questions for tests of GPUs.
namespace stowage::test {

using Gpus = std::vector<int32_t>;

// Has 64 CPUs unless told otherwise.
MakeNode GpuNode(std::string_view name, int cards, int cpus = 64);
// Asks for koordinator.sh/gpu.
MakePod SharePod(std::string_view name, int percent, int cpus = 0);
// Asks for nvidia.com/gpu.
MakePod WholePod(std::string_view name, int cards, int cpus = 0);
// A running pod that Koordinator's annotation puts on one card.
MakePod ShareOnCard(std::string_view name, int percent, std::string_view node, int card);
// Metadata with one annotation.
std::string Annotation(std::string_view key, std::string_view json);

// How much of each of the node's cards is in use.
Gpus UseOfCards(TestCluster& cluster, std::string_view node);
// The cards of a pod that has been scheduled.
Gpus GrantedCards(TestCluster& cluster, std::string_view pod);
// An annotation as the bind would leave it. Empty if there is none.
std::string AnnotationOn(TestCluster& cluster, std::string_view pod, std::string_view key);
// What `explain` says of the node that comes nearest to fitting the pod.
Names NearestShortfalls(TestCluster& cluster, std::string_view pod);

}  // namespace stowage::test
