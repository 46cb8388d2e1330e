#pragma once

#include "decode/schema.h"
#include "model/object_store.h"

// One decoder for each row of the table in kinds.cc.
namespace stowage {

Object DecodeNode(Field object, ObjectMeta meta, const Schema& schema);
Object DecodePod(Field object, ObjectMeta meta, const Schema& schema);

Object DecodeWorkload(Field object, ObjectMeta meta, const Schema& schema, std::string_view kind);
Object DecodeControllerRevision(Field object, ObjectMeta meta, const Schema& schema);

Object DecodeNamespace(Field object, ObjectMeta meta, const Schema& schema);
Object DecodeService(Field object, ObjectMeta meta, const Schema& schema);
Object DecodeDisruptionBudget(Field object, ObjectMeta meta, const Schema& schema);
Object DecodeAutoscaler(Field object, ObjectMeta meta, const Schema& schema);
Object DecodePriorityClass(Field object, ObjectMeta meta, const Schema& schema);
Object DecodeRuntimeClass(Field object, ObjectMeta meta, const Schema& schema);
Object DecodeLimitRange(Field object, ObjectMeta meta, const Schema& schema);
Object DecodeResourceQuota(Field object, ObjectMeta meta, const Schema& schema);

Object DecodeClaim(Field object, ObjectMeta meta, const Schema& schema);
Object DecodeVolume(Field object, ObjectMeta meta, const Schema& schema);
Object DecodeStorageClass(Field object, ObjectMeta meta, const Schema& schema);
Object DecodeCsiNode(Field object, ObjectMeta meta, const Schema& schema);
Object DecodeCsiDriver(Field object, ObjectMeta meta, const Schema& schema);
Object DecodeStorageCapacity(Field object, ObjectMeta meta, const Schema& schema);
Object DecodeVolumeAttachment(Field object, ObjectMeta meta, const Schema& schema);

Object DecodeNodeMetrics(Field object, ObjectMeta meta, const Schema& schema);
Object DecodePodMetrics(Field object, ObjectMeta meta, const Schema& schema);
Object DecodeKoordNodeMetric(Field object, ObjectMeta meta, const Schema& schema);

// Parts that kinds share.
// Where claim templates replace volumes, a volume need not name its claim.
PodSpec DecodePodSpec(Field spec, std::string_view ns, bool has_claim_templates = false);
// The API server lets every new pod stay on a node that is not ready or unreachable for a while.
void AddDefaultTolerations(PodSpec& spec);
// `most_percent` is the highest percentage that the field takes.
std::optional<CountOrPercent> DecodeCountOrPercent(Field field, int32_t most_percent = 100);
JobDetails DecodeJobDetails(Field spec, Field status);
// `holder` is a claim or a claim template: something with a spec and perhaps metadata.
ClaimSpec DecodeClaimSpec(Field holder);
// `source` is a pod's volume or a PersistentVolume's spec.
std::optional<Disk> DecodeDisk(Field source);

}  // namespace stowage
