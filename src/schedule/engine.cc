#include "schedule/engine.h"

namespace stowage {

Engine::Engine(Snapshot snapshot, const SchedulerConfig& config, const EngineOptions& options)
    : options_(options),
      schema_(SchemaOf(options.registry, options.features)),
      cluster_(std::move(snapshot), options.fast_paths),
      scheduler_(cluster_, profiles_, schema_, config.extenders, options.scheduling) {}

Result<std::unique_ptr<Engine>> Engine::Make(Snapshot snapshot, const SchedulerConfig& config,
                                             const EngineOptions& options) {
  std::unique_ptr<Engine> engine(new Engine(std::move(snapshot), config, options));
  STOWAGE_ASSIGN(engine->profiles_,
                 Profiles::Make(config, FrameworksFrom(options.registry, engine->cluster_, options.features),
                                options.make_recorder));
  return engine;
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
