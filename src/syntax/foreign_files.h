#pragma once

#include <span>
#include <string>

#include "syntax/object_stream.h"

// A folder may hold files that are not Kubernetes objects, as a support bundle and a must-gather do.
namespace stowage {

// Whether the folder is a troubleshoot support bundle or an OpenShift must-gather, or holds one.
bool HoldsBundle(std::span<const std::string> files);

// What a support bundle keeps in this file, going by its path. Older bundles do not write the kind. Empty if unknown.
TypeName TypeKeptIn(const std::string& file);

// Whether it is a bundle's record of objects that it could not collect.
bool RecordsCollectionErrors(const std::string& file);

// Whether a file of a folder that gave no object can be left out without making the cluster smaller. Where a bundle
// keeps other things, any JSON file can. Elsewhere it must be well formed, and nothing in it may look like an object.
bool IsForeignFile(const std::string& file, bool in_bundle);

}  // namespace stowage
