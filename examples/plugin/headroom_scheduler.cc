// The stowage program with one more plugin. `headroom_scheduler run` schedules a live cluster with it.

#include "keep_headroom.h"

int main(int argc, char** argv) {
  const auto make = [](std::string_view /*args_json*/) { return std::make_unique<KeepHeadroom>(); };
  return stowage::v1::Main(argc, argv, {{"KeepHeadroom", make}});
}
