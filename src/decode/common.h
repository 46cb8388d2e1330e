#pragma once

#include "decode/schema.h"
#include "model/pod_spec.h"
#include "syntax/field.h"

// Decoders for the parts that many kinds and config files share. Faults go to the Field's document.
namespace stowage {

Labels DecodeLabels(Field labels);
// Keeps only the annotations that the schema has.
Labels DecodeAnnotations(Field annotations, const Schema& schema);
// The namespace is left as it was written.
ObjectMeta DecodeMeta(Field metadata, const Schema& schema);

// The `entries` of a list of resources, or none if they are past the limit.
Field::Children ResourceEntries(Field resources, Field::Children entries);
// Any names, exactly as written.
ResourceList DecodeQuantities(Field resources);
// A container's or a node's resources, as the API server would store them.
ResourceList DecodeResources(Field resources);

// An absent selector selects nothing.
Selector DecodeSelector(Field selector);
// A v1.NodeSelector.
std::optional<NodeSelectorTerms> DecodeNodeSelectorTerms(Field selector);
// A v1.NodeAffinity.
NodeConstraints DecodeNodeAffinity(Field affinity);
SpreadConstraint DecodeSpreadConstraint(Field constraint);

// Whether a status condition is True.
bool DecodeConditionStatus(Field condition);

std::optional<TaintEffect> DecodeTaintEffect(Field effect);
Tolerations DecodeTolerations(Field tolerations);

}  // namespace stowage
