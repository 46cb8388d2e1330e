#include "framework/registry.h"

namespace stowage {

Schema SchemaOf(const Registry& registry, const Features& features) {
  Schema schema(features);
  for (const PluginRegistration& plugin : registry) {
    for (const Watch& watch : plugin.inputs.watches) schema.Add(*watch.kind);
    for (const AnnotationInfo& annotation : plugin.inputs.annotations) schema.Add(annotation);
  }
  return schema;
}

}  // namespace stowage
