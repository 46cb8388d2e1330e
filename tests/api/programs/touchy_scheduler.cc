// The program with a plugin that prefers the node "n1", and throws where a pod's label "throws" says.

#include <stowage/stowage.h>

namespace {

namespace api = stowage::v1;

class Touchy final : public api::Plugin {
  std::optional<std::string> Filter(const api::PodView& pod, const api::NodeView& /*node*/) override {
    if (pod.Label("throws") == "filter") throw std::runtime_error("no filter today");
    return std::nullopt;
  }
  int Score(const api::PodView& pod, const api::NodeView& node) override {
    if (pod.Label("throws") == "score") throw std::runtime_error("no score today");
    return node.Name() == "n1" ? 100 : 0;
  }
};

}  // namespace

int main(int argc, char** argv) {
  return api::Main(argc, argv, {{"Touchy", [](std::string_view /*args_json*/) { return std::make_unique<Touchy>(); }}});
}
