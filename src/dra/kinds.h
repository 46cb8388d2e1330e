#pragma once

#include "decode/schema.h"

// The kinds of resource.k8s.io. Each reads v1, and the beta versions before it.
namespace stowage::dra {

extern const KindInfo kResourceClaimKind;
extern const KindInfo kResourceClaimTemplateKind;
extern const KindInfo kResourceSliceKind;
extern const KindInfo kDeviceClassKind;
extern const KindInfo kDeviceTaintRuleKind;

}  // namespace stowage::dra
