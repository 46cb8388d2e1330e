#pragma once

#include "formats/field.h"
#include "model/catalog.h"

// One decoder for each kind. `meta` is the object's own, already decoded.
namespace stowage {

Object DecodeNode(Field object, Meta meta);
Object DecodePod(Field object, Meta meta);

Object DecodeWorkload(Field object, Meta meta, std::string_view kind);
Object DecodeNamespace(Field object, Meta meta);
Object DecodeService(Field object, Meta meta);
Object DecodeDisruptionBudget(Field object, Meta meta);
Object DecodePriorityClass(Field object, Meta meta);
Object DecodeRuntimeClass(Field object, Meta meta);
Object DecodeLimitRange(Field object, Meta meta);

Object DecodeClaim(Field object, Meta meta);
Object DecodeVolume(Field object, Meta meta);
Object DecodeStorageClass(Field object, Meta meta);
Object DecodeCsiNode(Field object, Meta meta);
Object DecodeCsiDriver(Field object, Meta meta);
Object DecodeStorageCapacity(Field object, Meta meta);
Object DecodeVolumeAttachment(Field object, Meta meta);

Object DecodeNodeMetrics(Field object, Meta meta);
Object DecodePodMetrics(Field object, Meta meta);
Object DecodeKoordNodeMetric(Field object, Meta meta);
Object DecodeNodeDevices(Field object, Meta meta);
Object DecodeNodeTopology(Field object, Meta meta);

// Parts that kinds share.
PodSpec DecodePodSpec(Field spec, std::string_view ns);
// The API server lets every new pod stay on a node that is not ready or unreachable for a while.
void AddDefaultTolerations(PodSpec& spec);
// `holder` is a claim or a claim template: something with a spec and perhaps metadata.
ClaimSpec DecodeClaimSpec(Field holder);
// `source` is a pod's volume or a PersistentVolume's spec.
std::optional<Disk> DecodeDisk(Field source);

}  // namespace stowage
