#include "rebalance/policy/search_args.h"

#include "rebalance/policy/prices.h"

namespace stowage {
namespace {

void DecodeSearchArgs(Field field, SearchArgs& args) {
  args.time_limit = field["timeLimit"].AsDuration().value_or(args.time_limit);
  if (args.time_limit <= Duration::zero() || args.time_limit > std::chrono::hours(24))
    field["timeLimit"].Reject("must be above 0 and at most 24h; write one like 10s");
  args.iterations = field["iterations"].Int(1);
  if (args.iterations && field["timeLimit"]) field["iterations"].Reject("takes the place of timeLimit; keep one");
  args.max_moves = field["maxMoves"].Int(0);
  args.pool_label = field["poolLabel"].String();
}

}  // namespace

ShrinkArgs DecodeShrink(Field args) {
  ShrinkArgs shrink;
  DecodeSearchArgs(args, shrink);
  shrink.prices = DecodePrices(args["prices"]);
  shrink.nodes = DecodeSelectorText(args["nodeSelector"]);
  shrink.headroom = args["headroomPercent"].Int32(0, ShrinkArgs::kMostHeadroom).value_or(0);
  for (const Field pool : args["minNodes"].Members()) shrink.min_nodes.emplace(pool.key(), pool.Int(0).value_or(0));
  shrink.survive = args["survive"].String();
  return shrink;
}

MakeRoomArgs DecodeMakeRoom(Field args) {
  MakeRoomArgs room;
  DecodeSearchArgs(args, room);
  room.scope = DecodePodScope(args);
  return room;
}

}  // namespace stowage
