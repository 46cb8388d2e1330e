#include "schedule/engine.h"

namespace stowage {

Engine::Engine(EngineCopy copy)
    : config_(std::move(copy.config)),
      options_(std::move(copy.options)),
      schema_(SchemaOf(options_.registry, options_.features)),
      cluster_(std::move(copy.cluster), options_.fast_paths, options_.features),
      scheduler_(cluster_, profiles_, schema_, config_.extenders, options_.scheduling) {}

Result<std::unique_ptr<Engine>> Engine::Make(Snapshot snapshot, const SchedulerConfig& config,
                                             const EngineOptions& options) {
  return Make({{.snapshot = std::move(snapshot)}, config, options});
}

Result<std::unique_ptr<Engine>> Engine::Make(EngineCopy copy) {
  std::unique_ptr<Engine> engine(new Engine(std::move(copy)));
  const EngineOptions& options = engine->options_;
  STOWAGE_ASSIGN(engine->profiles_,
                 Profiles::Make(engine->config_, FrameworksFrom(options.registry, engine->cluster_, options.features),
                                options.make_recorder));
  return engine;
}

EngineCopy Engine::Copy() const {
  EngineCopy copy{cluster_.Copy(), config_, options_};
  copy.options.make_recorder = nullptr;
  return copy;
}

std::vector<std::string> Engine::TakeWarnings() {
  std::vector<std::string> warnings;
  FlatSet<std::string> seen;
  for (const Profile& profile : profiles_.all()) {
    for (std::string& warning : profile.framework->TakeWarnings()) {
      if (seen.insert(warning).second) warnings.push_back(std::move(warning));
    }
  }
  return warnings;
}

}  // namespace stowage
