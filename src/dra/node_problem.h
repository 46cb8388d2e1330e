#pragma once

#include <optional>
#include <span>
#include <vector>

#include "dra/demand.h"
#include "dra/search/problem.h"
#include "model/features.h"

namespace stowage::dra {

// Whether to take the devices as they are, or as they would be if no claim held any.
enum class Holds { kRespected, kIgnored };

// The devices of a segment that the choice's selectors are asked about.
DeviceMask Offered(const Segment& segment, const DeviceChoice& choice, Holds holds, const Features& features);

// A demand on one node as a Problem, and the way back from a Solution.
class NodeProblem {
 public:
  struct DeviceRef {
    const Segment* segment = nullptr;
    size_t position = 0;

    const SliceDevice& device() const { return segment->devices[position]; }
  };

  NodeProblem(const Demand& demand, std::span<const Segment* const> segments, Holds holds, const Features& features);

  // An error that comes before any search. The problem is then unfinished.
  const std::optional<Fault>& fault() const { return fault_; }
  const Problem& problem() const { return problem_; }
  // Puts first the devices that are the least loss: small ones, and those beside others that are taken.
  void OrderForPacking();

  // Nothing unless the search ended in an error.
  std::optional<Fault> FaultOf(const Solution& solution) const;
  // One for each of the demand's claims.
  std::vector<DeviceAllocation> AllocationsOf(const Solution& solution, const ObjectMeta& node) const;

 private:
  void AddRequest(const Demand::Request& request);
  void AddCandidates(const Demand::Choice& choice, size_t claim, const Segment& segment, Problem::Choice& added);
  // Nothing if the device's policy refuses what the choice requests.
  std::optional<std::vector<Problem::Draw>> DrawsOf(const DeviceChoice& choice, DeviceRef ref);
  std::vector<Problem::Draw> CounterDraws(DeviceRef ref);
  size_t FirstDeviceOf(const Segment& segment);
  size_t FirstCounterOf(const Pool& pool);
  void AddConstraints();
  DeviceRef DeviceOf(Pick pick) const;

  const Demand& demand_;
  std::span<const Segment* const> segments_;
  Holds holds_;
  const Features& features_;
  Problem problem_;
  std::optional<Fault> fault_;
  std::vector<DeviceRef> devices_;
  // Only the segments and pools that some choice can use are in the problem.
  FlatMap<const Segment*, size_t> first_devices_;
  FlatMap<const Pool*, size_t> first_counters_;
};

// The largest of its capacities, which for an accelerator is its memory. 0 if it has none.
double SizeOf(const SliceDevice& device);

}  // namespace stowage::dra
