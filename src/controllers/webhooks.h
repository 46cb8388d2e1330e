#pragma once

#include "controllers/templates.h"

// Mutating webhooks cannot be called, so a new pod is taken to get what an earlier pod got beyond its template.
// Where both speak, the template wins.
namespace stowage {

// For `pod`, a copy of the template of `target`, before admission: sidecars, tolerations, rules, claims and the like.
void KeepWebhookAdditions(const Precedent& precedent, const Workload& target, const Schema& schema, Pod& pod);

// After admission, whose defaults may have changed since: the requests and limits that are still missing.
void KeepWebhookDefaults(const Precedent& precedent, Pod& pod);

}  // namespace stowage
