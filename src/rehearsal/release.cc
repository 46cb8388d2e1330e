#include "rehearsal/release.h"

#include "base/flat_map.h"
#include "controllers/workload_template.h"
#include "decode/caveats.h"
#include "decode/disabled_fields.h"
#include "decode/kinds.h"
#include "rehearsal/validation.h"
#include "syntax/limits.h"

namespace stowage {
namespace {

Object DecodeCronJob(Field object, ObjectMeta meta, const Schema& schema) {
  object["spec"]["jobTemplate"]["spec"]["template"].Required();
  return DecodeWorkload(object, std::move(meta), schema, "CronJob");
}

constexpr KindInfo kCronJob = {"batch/v1", "CronJob", "cronjobs", true, DecodeCronJob};

Release::Turn TurnOfHooks(std::string_view hooks) {
  if (hooks.empty()) return Release::Turn::kWithTheRest;
  const bool is_early =
      hooks.find("pre-install") != std::string_view::npos || hooks.find("pre-upgrade") != std::string_view::npos;
  return is_early ? Release::Turn::kBefore : Release::Turn::kAfter;
}

Release::Turn TurnOf(std::string_view kind, std::string_view hooks) {
  if (kind == "CronJob") return Release::Turn::kAfter;
  return kind == "Job" || kind == "Pod" ? TurnOfHooks(hooks) : Release::Turn::kWithTheRest;
}

class ReleaseReader {
 public:
  ReleaseReader(Schema schema, const std::string& default_namespace)
      : decoder_(WithCronJobs(std::move(schema)), /*may_be_edited=*/true), default_namespace_(default_namespace) {
    decoder_.set_default_namespace(default_namespace);
    decoder_.KeepDisabledFields();
  }

  Result<> Read(const std::string& path) {
    return ReadPath(path, [&](Field object, TypeName type) { return Add(object, type); }, release_.warnings);
  }

  Result<> Read(std::unique_ptr<ByteSource> bytes, std::string_view origin) {
    return ReadObjects(std::move(bytes), origin, [&](Field object, TypeName type) { return Add(object, type); });
  }

  Release Take() && {
    for (std::string& warning : decoder_.TakeWarnings()) release_.warnings.push_back(std::move(warning));
    return std::move(release_);
  }

 private:
  static Schema WithCronJobs(Schema schema) {
    schema.Add(kCronJob);
    return schema;
  }

  Result<> Add(Field object, TypeName type) {
    STOWAGE_ASSIGN(const KindInfo* kind, FindKindOf(object, type, decoder_.schema()));
    const std::string_view hooks = HelmHooksOf(object);
    if (!RunsInRelease(hooks)) return {};
    std::optional<std::string> fault = WhyManifestIsInvalid(object, type, kind);
    if (!kind && fault) release_.invalid.push_back({std::string(type.kind), MetaOf(object).Key(), *fault});
    if (!kind) return AddUnknown(object, type.kind);
    STOWAGE_ASSIGN(Object decoded, decoder_.Decode(object, *kind));
    if (const auto* pod = decoded.As<Pod>()) decoded = WorkloadOfPod(*pod, decoder_.schema());
    const auto* workload = decoded.As<Workload>();
    if (!workload) {
      if (fault) {
        release_.invalid.push_back({std::string(kind->kind), decoded.meta().Key(), std::move(*fault)});
      } else {
        release_.objects.push_back({std::move(decoded), std::string(kind->kind), TurnOfHooks(hooks)});
      }
      return {};
    }
    if (!workload->HasTemplate())
      return Fail("{}: has no containers; give it a template with at least one", object["spec"].Where());
    replicas_ += static_cast<size_t>(workload->replicas);
    if (replicas_ > limits::kReplicas)
      return Fail("{}: the release asks for over {} pods, which is the limit", object["spec"].Where(),
                  limits::kReplicas);
    AddItem({.workload = *workload, .turn = TurnOf(workload->kind, hooks), .fault = std::move(fault)});
    return {};
  }

  ObjectMeta MetaOf(Field object) const {
    const Field metadata = object["metadata"];
    return {.ns = metadata["namespace"].String(default_namespace_),
            .name = metadata["name"].String(metadata["generateName"].Text())};
  }

  Result<> AddUnknown(Field object, std::string_view kind) {
    const Field spec = object["spec"];
    const ObjectMeta meta = MetaOf(object);
    if (HoldsPodTemplate(object)) {
      AddItem({.workload = {.meta = meta, .kind = std::string(kind), .replicas = 0}, .is_modelled = false});
    } else if (spec.Is(Document::Type::kObject) && (spec["replicas"] || spec["instances"] || spec["chart"])) {
      release_.warnings.push_back(
          fmt::format("{}: {} {} may make pods, which are not judged", object.Where(), kind, meta.Key()));
    }
    return object.Status();
  }

  void AddItem(Release::Item item) {
    const auto [entry, is_new] = positions_.try_emplace(item.workload.StoreKey(), release_.workloads.size());
    if (is_new) release_.workloads.emplace_back();
    release_.workloads[entry->second] = std::move(item);
  }

  ObjectDecoder decoder_;
  std::string default_namespace_;
  Release release_;
  FlatMap<std::string, size_t> positions_;
  size_t replicas_ = 0;
};

}  // namespace

void Release::DropDisabledFields(const Features& features) {
  for (Item& item : workloads) {
    if (!item.is_modelled) continue;
    const size_t tolerations = item.workload.pod_template.spec->tolerations->size();
    stowage::DropDisabledFields(item.workload, features);
    // The API server drops the other fields of a gate that is off, but refuses these.
    if (!item.fault && item.workload.pod_template.spec->tolerations->size() < tolerations)
      item.fault = "the toleration operators Gt and Lt need the gate TaintTolerationComparisonOperators";
  }
  for (Other& other : objects) stowage::DropDisabledFields(other.object, features);
}

Result<Release> ReadRelease(const std::vector<std::string>& paths, const std::string& default_namespace,
                            const Schema& schema) {
  ReleaseReader reader(schema, default_namespace);
  for (const std::string& path : paths) STOWAGE_TRY(reader.Read(path));
  return std::move(reader).Take();
}

Result<Release> ReadRelease(std::unique_ptr<ByteSource> bytes, std::string_view origin, const Schema& schema) {
  ReleaseReader reader(schema, "default");
  STOWAGE_TRY(reader.Read(std::move(bytes), origin));
  return std::move(reader).Take();
}

}  // namespace stowage
