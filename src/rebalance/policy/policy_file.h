#pragma once

#include <memory>
#include <string_view>

#include "syntax/byte_source.h"
#include "syntax/field.h"

namespace stowage {

struct PolicyDocument {
  // Where a file holds several forms, the first of these is the one that is read.
  enum class Form {
    kPolicy,       // A DeschedulerPolicy.
    kKoordinator,  // koord-descheduler's DeschedulerConfiguration.
    kChartValues,  // The descheduler chart's deschedulerPolicy, which has no apiVersion or kind.
  };

  Form form = Form::kPolicy;
  Document document;
  bool dry_run = false;  // The chart's cmdOptions, beside the policy, say so.
};

// Finds the one policy in a file: bare, in a ConfigMap, in Helm values, or in an object that holds such values.
[[nodiscard]] Result<PolicyDocument> FindPolicyDocument(std::unique_ptr<ByteSource> bytes, std::string_view origin);

}  // namespace stowage
