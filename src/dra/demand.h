#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "dra/pool.h"
#include "dra/selector.h"
#include "model/object_store.h"

namespace stowage::dra {

// A selector, with its answers for whole segments as masks.
class SegmentSelector {
 public:
  struct Answers {
    DeviceMask selected = 0;
    DeviceMask failed = 0;
  };

  explicit SegmentSelector(std::string_view source) : source_(source), selector_(source) {}

  const std::string& source() const { return source_; }
  // It looks at no device outside `among`.
  Answers Judge(const Segment& segment, DeviceMask among);
  std::string ErrorFor(const Segment& segment, size_t position);
  size_t bytes() const;

 private:
  struct Known {
    uint64_t serial = 0;
    DeviceMask judged = 0;
    Answers answers;
  };

  std::string source_;
  DeviceSelector selector_;
  std::vector<Known> by_segment_;
};

// Compiles each text once.
class SelectorTable {
 public:
  std::shared_ptr<SegmentSelector> For(const std::string& source);
  size_t bytes() const;
  size_t size() const { return selectors_.size(); }

 private:
  FlatMap<std::string, std::shared_ptr<SegmentSelector>> selectors_;
};

// An error that fails a pod on every node. Pods with equal claims share it, so it has the claim by position.
struct Fault {
  std::optional<size_t> claim;
  std::string text;  // With a claim, what follows "claim NAMESPACE/NAME".
};

// The claims that a pod has yet to be allocated, with their classes looked up. It lasts until a class changes.
struct Demand {
  struct Choice {
    const DeviceChoice* spec = nullptr;
    const DeviceClass* device_class = nullptr;
    std::vector<std::shared_ptr<SegmentSelector>> selectors;  // The class's, and then its own.
    std::vector<size_t> constraints;

    // Runs the selectors in order, each on the devices that those before it selected.
    SegmentSelector::Answers Select(const Segment& segment, DeviceMask among) const;
    // The devices among these whose taints it tolerates, and those that have the capacity that it requests.
    DeviceMask Tolerated(const Segment& segment, DeviceMask among) const;
    DeviceMask LargeEnough(const Segment& segment, DeviceMask among) const;
    // Why Select failed on this device.
    Fault FaultOn(const Segment& segment, size_t position, size_t claim) const;
  };
  struct Request {
    size_t claim = 0;
    const DeviceRequest* spec = nullptr;
    std::vector<Choice> choices;
  };
  struct Constraint {
    size_t claim = 0;
    const DeviceConstraint* spec = nullptr;
  };

  Demand(std::vector<Shared<ResourceClaimSpec>> specs, const ObjectStore& objects, SelectorTable& selectors);

  std::vector<Shared<ResourceClaimSpec>> claims;
  std::vector<Request> requests;
  std::vector<Constraint> constraints;
  std::optional<std::string> obstacle;  // A class is missing or unreadable, so nothing else here may be used.
};

}  // namespace stowage::dra
