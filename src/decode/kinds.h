#pragma once

#include "model/object_store.h"
#include "syntax/field.h"

// One decoder for each kind. `meta` is the object's own, already decoded.
namespace stowage {

Object DecodeNode(Field object, ObjectMeta meta);
Object DecodePod(Field object, ObjectMeta meta);

Object DecodeWorkload(Field object, ObjectMeta meta, std::string_view kind);
Object DecodeNamespace(Field object, ObjectMeta meta);
Object DecodeService(Field object, ObjectMeta meta);
Object DecodeDisruptionBudget(Field object, ObjectMeta meta);
Object DecodePriorityClass(Field object, ObjectMeta meta);
Object DecodeRuntimeClass(Field object, ObjectMeta meta);
Object DecodeLimitRange(Field object, ObjectMeta meta);

Object DecodeClaim(Field object, ObjectMeta meta);
Object DecodeVolume(Field object, ObjectMeta meta);
Object DecodeStorageClass(Field object, ObjectMeta meta);
Object DecodeCsiNode(Field object, ObjectMeta meta);
Object DecodeCsiDriver(Field object, ObjectMeta meta);
Object DecodeStorageCapacity(Field object, ObjectMeta meta);
Object DecodeVolumeAttachment(Field object, ObjectMeta meta);

Object DecodeNodeMetrics(Field object, ObjectMeta meta);
Object DecodePodMetrics(Field object, ObjectMeta meta);
Object DecodeKoordNodeMetric(Field object, ObjectMeta meta);
Object DecodeNodeDevices(Field object, ObjectMeta meta);
Object DecodeNodeTopology(Field object, ObjectMeta meta);

// Parts that kinds share.
PodSpec DecodePodSpec(Field spec, std::string_view ns);
// The API server lets every new pod stay on a node that is not ready or unreachable for a while.
void AddDefaultTolerations(PodSpec& spec);
// `holder` is a claim or a claim template: something with a spec and perhaps metadata.
ClaimSpec DecodeClaimSpec(Field holder);
// `source` is a pod's volume or a PersistentVolume's spec.
std::optional<Disk> DecodeDisk(Field source);

}  // namespace stowage
