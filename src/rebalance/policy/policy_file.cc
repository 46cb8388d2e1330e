#include "rebalance/policy/policy_file.h"

#include <algorithm>
#include <vector>

#include "syntax/config_file.h"

namespace stowage {
namespace {

using PolicyForm = PolicyDocument::Form;

// Whether a member is YAML text that may hold a policy: a ConfigMap's file, or values as Argo CD and k3s take them.
bool MayEmbedPolicy(Field member) {
  if (!member.Is(Document::Type::kString)) return false;
  if (member.Parent().key() != "data" && member.key() != "values" && member.key() != "valuesContent") return false;
  const auto mentions = [&](std::string_view word) { return member.Text().find(word) != std::string_view::npos; };
  return mentions("DeschedulerPolicy") || mentions("DeschedulerConfiguration") || mentions("deschedulerPolicy");
}

// The chart writes an option with no value as a bare flag, which is true.
bool SetsDryRun(Field values) {
  for (const Field option : values["cmdOptions"].Peek()) {
    if (option.key() == "dry-run") return option.Bool(true);
  }
  return false;
}

Result<> CollectPolicies(Field value, int depth, std::vector<PolicyDocument>& found) {
  constexpr int kDeepest = 12;
  const auto keep = [&](PolicyForm form) {
    found.push_back({form, value.Copy(), form == PolicyForm::kChartValues && SetsDryRun(value.Parent())});
    return Result<>();
  };
  if (value.Is(Document::Type::kObject)) {
    if (value.key() == "deschedulerPolicy") {
      const Field options = value.Parent()["cmdOptions"];
      if (options.IsContainer() || options.Text().empty()) return keep(PolicyForm::kChartValues);
      return Fail(
          "{}: cmdOptions is a single value, so it may hide a dry run; write each option as \"name: value\", "
          "with an ordinary space",
          value.document().origin());
    }
    const std::string_view kind = value["kind"].IsContainer() ? "" : value["kind"].Text();
    if (kind == "DeschedulerPolicy") return keep(PolicyForm::kPolicy);
    if (kind == "DeschedulerConfiguration") return keep(PolicyForm::kKoordinator);
  }
  if (depth == kDeepest) return {};
  for (const Field member : value.Peek()) {
    if (member.key() == "metadata" || member.key() == "status") continue;  // They may repeat the spec.
    if (member.IsContainer()) STOWAGE_TRY(CollectPolicies(member, depth + 1, found));
    if (!MayEmbedPolicy(member)) continue;
    const std::string origin = fmt::format("{} ({}.{})", value.document().origin(), value.key(), member.key());
    STOWAGE_ASSIGN(const std::vector<Document> inner, ReadDocuments(OpenMemory(member.Text()), origin));
    for (const Document& document : inner) STOWAGE_TRY(CollectPolicies(Field(document), depth + 1, found));
  }
  return {};
}

}  // namespace

Result<PolicyDocument> FindPolicyDocument(std::unique_ptr<ByteSource> bytes, std::string_view origin) {
  STOWAGE_ASSIGN(const std::vector<Document> documents, ReadDocuments(std::move(bytes), origin));
  std::vector<PolicyDocument> found;
  for (const Document& document : documents) STOWAGE_TRY(CollectPolicies(Field(document), 0, found));
  if (found.empty()) {
    const std::string_view other = documents.empty() ? "" : Field(documents[0])["kind"].Text();
    return Fail(R"({}: expected "kind: DeschedulerPolicy", found {}; give a policy, its ConfigMap, Helm values with )"
                "deschedulerPolicy, or Koordinator's DeschedulerConfiguration",
                origin, other.empty() ? "no kind" : other);
  }
  const auto best = std::ranges::min_element(found, {}, &PolicyDocument::form);
  if (const auto count = std::ranges::count(found, best->form, &PolicyDocument::form); count > 1)
    return Fail("{}: holds {} policies; keep one", origin, count);
  return std::move(*best);
}

}  // namespace stowage
