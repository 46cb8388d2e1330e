#include "dra/demand.h"

#include <algorithm>

namespace stowage::dra {

SegmentSelector::Answers SegmentSelector::Judge(const Segment& segment, DeviceMask among) {
  if (segment.id >= by_segment_.size()) by_segment_.resize(segment.id + 1);
  Known& known = by_segment_[segment.id];
  if (known.serial != segment.serial) known = {segment.serial};
  ForEachIn(among & ~known.judged, [&](size_t position) {
    const DeviceSelector::Answer& answer = selector_.Judge(segment.pool->driver(), segment.devices[position]);
    if (answer.selects) known.answers.selected |= MaskOf(position);
    if (!answer.error.empty()) known.answers.failed |= MaskOf(position);
  });
  known.judged |= among;
  return {known.answers.selected & among, known.answers.failed & among};
}

std::string SegmentSelector::ErrorFor(const Segment& segment, size_t position) {
  return selector_.Judge(segment.pool->driver(), segment.devices[position]).error;
}

size_t SegmentSelector::bytes() const {
  constexpr size_t kForEachAnswer = 160;
  constexpr size_t kForEachCharacter = 100;
  return by_segment_.size() * sizeof(Known) + selector_.evaluations() * kForEachAnswer +
         source_.size() * kForEachCharacter;
}

std::shared_ptr<SegmentSelector> SelectorTable::For(const std::string& source) {
  std::shared_ptr<SegmentSelector>& selector = selectors_[source];
  if (!selector) selector = std::make_shared<SegmentSelector>(source);
  return selector;
}

size_t SelectorTable::bytes() const {
  size_t bytes = 0;
  for (const auto& [source, selector] : selectors_) bytes += selector->bytes();
  return bytes;
}

SegmentSelector::Answers Demand::Choice::Select(const Segment& segment, DeviceMask among) const {
  SegmentSelector::Answers all{.selected = among};
  for (const std::shared_ptr<SegmentSelector>& selector : selectors) {
    if (all.selected == 0) break;
    const SegmentSelector::Answers own = selector->Judge(segment, all.selected);
    all = {own.selected, all.failed | own.failed};
  }
  return all;
}

DeviceMask Demand::Choice::Tolerated(const Segment& segment, DeviceMask among) const {
  if ((among & segment.tainted) == 0) return among;
  ForEachIn(among & segment.tainted, [&](size_t position) {
    for (const Taint& taint : segment.devices[position].taints) {
      if (!Tolerates(spec->tolerations, taint)) among &= ~MaskOf(position);
    }
  });
  for (const auto& [position, taint] : segment.rule_taints) {
    if (!Tolerates(spec->tolerations, taint)) among &= ~MaskOf(position);
  }
  return among;
}

DeviceMask Demand::Choice::LargeEnough(const Segment& segment, DeviceMask among) const {
  for (const ResourceList::Entry& asked : spec->capacity) {
    ForEachIn(among, [&](size_t position) {
      const std::vector<Capacity>& own = segment.devices[position].capacity;
      const auto found = std::ranges::find(own, asked.name, &Capacity::name);
      if (found == own.end() || found->value < asked.quantity) among &= ~MaskOf(position);
    });
  }
  return among;
}

Fault Demand::Choice::FaultOn(const Segment& segment, size_t position, size_t claim) const {
  size_t failed = 0;
  while (selectors[failed]->Judge(segment, MaskOf(position)).failed == 0) ++failed;
  const std::string error = selectors[failed]->ErrorFor(segment, position);
  const size_t of_class = device_class->selectors.size();
  if (failed >= of_class) return {claim, fmt::format(": selector #{}: {}", failed - of_class, error)};
  return {.text = fmt::format("class {}: selector #{}: {}", device_class->meta.name, failed, error)};
}

Demand::Demand(std::vector<Shared<ResourceClaimSpec>> specs, const ObjectStore& objects, SelectorTable& selectors)
    : claims(std::move(specs)) {
  for (size_t claim = 0; claim < claims.size(); ++claim) {
    const size_t first_constraint = constraints.size();
    for (const DeviceConstraint& constraint : claims[claim]->constraints) constraints.push_back({claim, &constraint});
    for (const DeviceRequest& request : claims[claim]->requests) {
      requests.push_back({claim, &request});
      for (const DeviceChoice& spec : request.choices) {
        const auto* device_class = objects.Find<DeviceClass>(spec.device_class);
        if (!device_class || !device_class->fault.empty()) {
          obstacle = fmt::format("request {}: device class {} {}", spec.name, spec.device_class,
                                 device_class ? "cannot be read: " + device_class->fault : "does not exist");
          return;
        }
        Choice& choice = requests.back().choices.emplace_back(Choice{&spec, device_class});
        for (const auto* sources : {&device_class->selectors, &spec.selectors}) {
          for (const std::string& source : *sources) choice.selectors.push_back(selectors.For(source));
        }
        for (size_t i = first_constraint; i < constraints.size(); ++i) {
          if (spec.IsAmong(constraints[i].spec->requests)) choice.constraints.push_back(i);
        }
      }
    }
  }
}

}  // namespace stowage::dra
