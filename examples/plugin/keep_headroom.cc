// Schedules the files named on the command line with one more plugin.

#include "keep_headroom.h"

#include <iostream>

namespace api = stowage::v1;

class PrintingRecorder final : public api::EventRecorder {
 public:
  void Scheduled(std::string_view pod, std::string_view node) override { std::cout << pod << " -> " << node << '\n'; }
  void FailedScheduling(std::string_view pod, std::string_view message) override {
    std::cout << pod << ": " << message << '\n';
  }
};

int main(int argc, char** argv) {
  api::SchedulerOptions options;
  options.plugins["KeepHeadroom"] = [](std::string_view /*args_json*/) { return std::make_unique<KeepHeadroom>(); };
  options.make_recorder = [](std::string_view /*scheduler_name*/) { return std::make_unique<PrintingRecorder>(); };
  try {
    api::Scheduler(api::Cluster::Load({argv + 1, argv + argc}), options).Schedule();
  } catch (const api::Error& error) {
    std::cerr << error.what() << '\n';
    return 2;
  }
}
