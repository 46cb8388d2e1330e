#pragma once

#include <optional>

#include "model/object.h"
#include "model/workload.h"
#include "syntax/field.h"

// Two facts about a workload that come from fields which a snapshot must not keep, as they may hold secrets.
// A snapshot keeps each as an annotation, and these read either form.
namespace stowage {

// Templates get one digest if the API server would store them alike: after defaults, and with quantities by value.
TemplateDigest DecodeTemplateDigest(Field object, Field pod_template);

// Whether the last-applied-configuration annotation has spec.replicas.
bool DecodeAppliedReplicas(Field object);

// A copy of `object` with those annotations, if `decoded` is of a kind that needs them.
std::optional<Document> WithDigestAnnotations(Field object, const Object& decoded);

}  // namespace stowage
