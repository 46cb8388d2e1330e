#include "model/pod.h"

namespace stowage {

bool Pod::IsStatic() const {
  const std::string* source = meta.annotations.Find(kPodSourceAnnotation);
  return meta.annotations.Has(kMirrorPodAnnotation) || (source && *source != "api");
}

}  // namespace stowage
